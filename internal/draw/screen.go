// Package draw shows an agent's events on a terminal, for the chat and for
// one-shot mode alike: a [Transcript] turns them into rows, and a [Screen] puts
// rows on the terminal.
package draw

import (
	"image"
	"io"
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/goagent/go-agent/internal/styled"
)

// A Screen prints finished rows once, into the terminal's own scrollback, and
// keeps a few live rows under them. Both change in one write, so that printing
// cannot race with a frame that grows or shrinks.
type Screen struct {
	// Reflows says that the terminal is known to re-wrap its rows on a resize.
	Reflows bool

	out   io.Writer
	fd    int
	shown Frame
	width int // when shown was drawn
}

// A Frame is the live rows.
type Frame struct {
	Rows []string
	// Cursor is within Rows. At the zero point, no resize can make the frame
	// lose track of where it starts.
	Cursor     image.Point
	HideCursor bool
}

// NewScreen draws on a terminal, without colour if NO_COLOR is set.
func NewScreen(f *os.File, getenv func(string) string) *Screen {
	lipgloss.EnableLegacyWindowsANSI(f)
	s := &Screen{out: f, fd: int(f.Fd()), Reflows: reflows(getenv)}
	if getenv("TERM") == "dumb" {
		s.out = &colorprofile.Writer{Forward: f, Profile: colorprofile.NoTTY}
	} else if getenv("NO_COLOR") != "" {
		s.out = &colorprofile.Writer{Forward: f, Profile: colorprofile.ASCII}
	}
	return s
}

// reflows errs towards no: a wrong no leaves a stale row, where a wrong yes
// would erase a finished one.
func reflows(getenv func(string) string) bool {
	isSet := func(name string) bool { return getenv(name) != "" }
	isNamed := func(name string) bool { return strings.Contains(getenv("TERM"), name) }
	return slices.ContainsFunc([]string{"TMUX", "TERM_PROGRAM", "LC_TERMINAL", "VTE_VERSION", "KONSOLE_VERSION", "WT_SESSION"}, isSet) ||
		slices.ContainsFunc([]string{"tmux", "screen", "kitty", "alacritty", "foot", "ghostty", "wezterm"}, isNamed)
}

// Size asks the terminal each time, as a signal would come too late for the next frame.
func (s *Screen) Size() (width, height int) {
	width, height, err := term.GetSize(s.fd)
	if err != nil || width < 1 || height < 1 {
		return 80, 24
	}
	return width, height
}

// Draw prints finished rows and replaces the live ones with f.
func (s *Screen) Draw(finished []string, f Frame) error {
	width, height := s.Size()
	f = f.fit(width, height)
	if len(finished) == 0 && width == s.width && slices.Equal(f.Rows, s.shown.Rows) && f.Cursor == s.shown.Cursor && f.HideCursor == s.shown.HideCursor {
		return nil
	}
	var b strings.Builder
	b.WriteString(ansi.SetModeSynchronizedOutput)
	if len(s.shown.Rows) > 0 {
		b.WriteString(ansi.HideCursor + up(s.rowsAboveCursor(width)))
		// Erasing from the top left corner would make tmux keep the frame in its history.
		b.WriteString(ansi.EraseLineRight + ansi.CursorForward(1) + ansi.EraseScreenBelow + "\r")
	}
	for _, row := range finished {
		b.WriteString(row + "\r\n")
	}
	if len(f.Rows) > 0 {
		// Without wrapping, a row is one row even if the terminal has just narrowed.
		b.WriteString(ansi.ResetModeAutoWrap + strings.Join(f.Rows, "\r\n") + ansi.SetModeAutoWrap)
		b.WriteString(up(len(f.Rows) - 1 - f.Cursor.Y))
		if f.Cursor.X > 0 {
			b.WriteString(ansi.CursorForward(f.Cursor.X))
		}
	}
	if !f.HideCursor {
		b.WriteString(ansi.ShowCursor)
	}
	b.WriteString(ansi.ResetModeSynchronizedOutput)
	s.shown, s.width = f, width
	_, err := io.WriteString(s.out, b.String())
	return err
}

// Clear empties the window. The next frame starts at its top.
func (s *Screen) Clear() error {
	err := s.Draw(nil, Frame{})
	if err == nil {
		_, err = io.WriteString(s.out, ansi.CursorHomePosition+ansi.EraseEntireScreen)
	}
	return err
}

// fit keeps a frame within the window: a row that scrolled out could never be erased.
func (f Frame) fit(width, height int) Frame {
	first := min(max(0, len(f.Rows)-height), f.Cursor.Y)
	if f.Cursor == (image.Point{}) {
		first = max(0, len(f.Rows)-height)
	}
	f.Rows = slices.Clone(f.Rows[first:min(len(f.Rows), first+height)])
	for i, row := range f.Rows {
		f.Rows[i] = styled.Cut(row, width)
	}
	f.Cursor = image.Pt(min(f.Cursor.X, width-1), max(0, f.Cursor.Y-first))
	return f
}

func (s *Screen) rowsAboveCursor(width int) int {
	cursor := s.shown.Cursor
	if !s.Reflows || width >= s.width {
		return cursor.Y
	}
	n := 0
	for _, row := range append(slices.Clone(s.shown.Rows[:cursor.Y]), ansi.Truncate(s.shown.Rows[cursor.Y], cursor.X+1, "")) {
		n += 1 + strings.Count(ansi.Hardwrap(row, width, true), "\n")
	}
	return n - 1
}

// up moves to the start of the row that is n above.
func up(n int) string {
	if n <= 0 {
		return "\r"
	}
	return "\r" + ansi.CursorUp(n)
}
