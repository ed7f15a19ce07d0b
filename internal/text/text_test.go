package text

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{"é中", "\uFEFFé中", "\xff\xfe\xe9\x00\x2d\x4e", "\xfe\xff\x00\xe9\x4e\x2d"} {
		if got, err := Decode([]byte(saved)); got != "é中" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", saved, got, err)
		}
	}
	for _, other := range []string{"\xd6\xd0\xce\xc4", "a\x00b\x00"} {
		if _, err := Decode([]byte(other)); !errors.Is(err, ErrNotText) {
			t.Errorf("Decode(%q) gave %v", other, err)
		}
	}
}

func TestHelpers(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Clean("a\x1b]52;c;eA==\a\r\u009b2J\u202e\tb\n"), "a]52;c;eA==2J\tb\n"},
		{Clean("\x9b2J"), "\uFFFD2J"},
		{Head("中文", 5), "中"},
		{Line(" one\n\ttwo \x1b", 20), "one two "},
		{Line("一二三四五", 10), "一二…"},
		{Size(1536), "1.5 KiB"},
		{Size(int64(32 << 20)), "32 MiB"},
		{Redact(`a/b c a%2Fb+c a%2Fb%20c a\/b c k`, "a/b c", "k"), "[redacted] [redacted] [redacted] [redacted] k"},
		{Redact("abcd-efgh", "abcd", "abcd-efgh"), "[redacted]"},
		{Fence("go", "````\n"), "`````go\n````\n`````"},
		{Suggest("wether", []string{"get_time", "weather"}), `did you mean "weather"?`},
		{Suggest("zzz", []string{"city", "days"}), "use one of city, days"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func FuzzSafeToPrint(f *testing.F) {
	f.Add("<b>\x1b[2J\u009b\x7f\u202e中")
	f.Fuzz(func(t *testing.T, s string) {
		line, _ := JSON(s)
		var back string
		if err := json.Unmarshal(line, &back); err != nil || utf8.ValidString(s) && back != s {
			t.Errorf("%q came back as %q, %v", s, back, err)
		}
		if shown := Clean(s) + Line(s, 9) + string(line); strings.ContainsFunc(shown, isUnsafe) {
			t.Errorf("%q is shown as %q", s, shown)
		}
	})
}
