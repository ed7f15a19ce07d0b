package draw

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"
)

// Prints and frames of any height, in any order, leave each finished row once and
// only the last frame.
func TestScreenLeavesNothingStale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := vt.NewEmulator(80, 24)
		s := &Screen{out: e, fd: -1}
		var want []string
		for range rapid.IntRange(1, 6).Draw(t, "frames") {
			var finished []string
			for range rapid.IntRange(0, 40).Draw(t, "printed") {
				finished = append(finished, fmt.Sprint("row ", len(want)+len(finished)))
			}
			want = append(want, finished...)
			var f Frame
			for range rapid.IntRange(1, 40).Draw(t, "height") {
				f.Rows = append(f.Rows, strings.Repeat("live", 30))
			}
			f.Cursor = image.Pt(3, rapid.IntRange(0, len(f.Rows)-1).Draw(t, "cursor"))
			if err := s.Draw(finished, f); err != nil {
				t.Fatal(err)
			}
		}
		if err := s.Draw(nil, Frame{Rows: []string{"last"}}); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, line := range e.Scrollback().Lines() {
			got = append(got, line.String())
		}
		got = append(got, strings.Split(strings.TrimSpace(e.String()), "\n")...)
		for i, row := range append(want, "last") {
			if i >= len(got) || strings.TrimSpace(got[i]) != row || len(got) != len(want)+1 {
				t.Fatalf("row %d of %q is not %q", i, got, row)
			}
		}
	})
}

func TestRowsAboveCursorAfterNarrowing(t *testing.T) {
	s := Screen{width: 100, shown: Frame{Rows: []string{strings.Repeat("汉", 45), "", strings.Repeat("x", 90)}, Cursor: image.Pt(50, 2)}}
	if got := s.rowsAboveCursor(40); got != 2 {
		t.Errorf("got %d rows where the terminal cuts them, want 2", got)
	}
	s.Reflows = true
	if got := s.rowsAboveCursor(40); got != 5 {
		t.Errorf("got %d rows where the terminal wraps them, want 5", got)
	}
}
