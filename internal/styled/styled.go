// Package styled is text with colours, measured and wrapped in terminal cells.
// It is the only source of colour codes, and it cleans all that it renders.
package styled

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/goagent/go-agent/internal/text"
)

// A Style is the parameters of an SGR sequence.
type Style string

// The colours are the terminal's own, which its theme has already fitted to its
// background, so nothing needs to ask whether that is light or dark.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Faint     Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Struck    Style = "9"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Blue      Style = "34"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

// And returns s with t laid over it.
func (s Style) And(t Style) Style {
	if s == Plain || t == Plain {
		return s + t
	}
	return s + ";" + t
}

// Render returns str in this style, without any control character of its own.
func (s Style) Render(str string) string {
	if str = text.Clean(str); s == Plain || str == "" {
		return str
	}
	return "\x1b[" + string(s) + "m" + str + "\x1b[m"
}

// Text returns str as a text in this style.
func (s Style) Text(str string) Text { return Text(nil).Add(s, str) }

// A Text is a run of spans.
type Text []Span

// A Span is a string in one style.
type Span struct {
	Style Style
	Text  string
}

// Add appends s, with tabs as spaces so that its width is known.
func (t Text) Add(style Style, s string) Text {
	if s == "" {
		return t
	}
	return append(t, Span{style, strings.ReplaceAll(text.Clean(s), "\t", "    ")})
}

// String renders t for a terminal.
func (t Text) String() string {
	var b strings.Builder
	for len(t) > 0 {
		n := 1
		for n < len(t) && t[n].Style == t[0].Style {
			n++
		}
		b.WriteString(t[0].Style.Render(t[:n].Plain()))
		t = t[n:]
	}
	return b.String()
}

// Plain returns t without its styles.
func (t Text) Plain() string {
	if len(t) == 1 {
		return t[0].Text
	}
	var b strings.Builder
	for _, span := range t {
		b.WriteString(span.Text)
	}
	return b.String()
}

// Width returns the cells that t's widest line takes.
func (t Text) Width() (width int) {
	for line := range strings.SplitSeq(t.Plain(), "\n") {
		width = max(width, Width(line))
	}
	return width
}

// Width returns the cells that a rendered row takes.
func Width(row string) int { return ansi.StringWidth(row) }

// Cut shortens a rendered row to width cells, with "…" if anything was lost.
func Cut(row string, width int) string { return ansi.Truncate(row, max(width, 0), "…") }

// Pad fills a rendered row to width cells. before is the share of the spaces
// that go in front: 0 aligns left, 1 right.
func Pad(row string, width int, before float64) string {
	spare := max(0, width-Width(row))
	left := int(float64(spare) * before)
	return strings.Repeat(" ", left) + row + strings.Repeat(" ", spare-left)
}
