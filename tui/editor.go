package tui

import (
	"image"
	"iter"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

const tab = "    "

// An editor is text with a caret, and readline's keys. The text area of bubbles
// hides a wide character at the end of a row, turns tabs into spaces, and
// searches the PATH whenever the program starts.
type editor struct {
	text   string
	caret  int // in bytes
	width  int
	killed string
}

func (e *editor) beforeCaret() string { return e.text[:e.caret] }

func (e *editor) replace(from, to int, s string) {
	e.text, e.caret = e.text[:from]+s+e.text[to:], from+len(s)
}

func (e *editor) write(s string) { e.replace(e.caret, e.caret, text.Clean(s)) }

// erase removes s if it is just before the caret.
func (e *editor) erase(s string) bool {
	found := strings.HasSuffix(e.beforeCaret(), s)
	if found {
		e.replace(e.caret-len(s), e.caret, "")
	}
	return found
}

func (e *editor) kill(from, to int) {
	if from < to {
		e.killed = e.text[from:to]
		e.replace(from, to, "")
	}
}

func (e *editor) press(key tea.KeyPressMsg) {
	switch key.String() {
	case "left", "ctrl+b":
		e.caret = e.previous()
	case "right", "ctrl+f":
		e.caret = e.next()
	case "alt+left", "ctrl+left", "alt+b":
		e.caret = e.wordStart(isInWord)
	case "alt+right", "ctrl+right", "alt+f":
		e.caret = e.wordEnd()
	case "home", "ctrl+a":
		e.caret = e.lineStart()
	case "end", "ctrl+e":
		e.caret = e.lineEnd()
	case "backspace", "shift+backspace", "ctrl+h":
		e.replace(e.previous(), e.caret, "")
	case "delete", "ctrl+d":
		e.replace(e.caret, e.next(), "")
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordStart(isInWord), e.caret)
	case "ctrl+w":
		e.kill(e.wordStart(not(unicode.IsSpace)), e.caret)
	case "alt+d", "ctrl+delete":
		e.kill(e.caret, e.wordEnd())
	case "ctrl+u":
		e.kill(min(e.lineStart(), e.previous()), e.caret)
	case "ctrl+k":
		e.kill(e.caret, max(e.lineEnd(), e.next()))
	case "ctrl+y":
		e.write(e.killed)
	default:
		e.write(key.Text)
	}
}

func (e *editor) previous() (at int) {
	start := strings.LastIndexByte(e.text[:max(0, e.caret-1)], '\n') + 1
	for i := range characters(e.text[start:e.caret]) {
		at = start + i
	}
	return at
}

func (e *editor) next() int {
	char, _ := ansi.FirstGraphemeCluster(e.text[e.caret:], ansi.GraphemeWidth)
	return e.caret + len(char)
}

func (e *editor) lineStart() int { return strings.LastIndexByte(e.beforeCaret(), '\n') + 1 }

func (e *editor) lineEnd() int {
	line, _, _ := strings.Cut(e.text[e.caret:], "\n")
	return e.caret + len(line)
}

func (e *editor) wordStart(inWord func(rune) bool) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.beforeCaret(), not(inWord)), inWord))
}

func (e *editor) wordEnd() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.caret:], not(isInWord)), isInWord))
}

func isInWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func not(is func(rune) bool) func(rune) bool { return func(r rune) bool { return !is(r) } }

// characters yields each character as a reader counts them: its offset and its cells.
func characters(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; at < len(s); {
			char, cells := ansi.FirstGraphemeCluster(s[at:], ansi.GraphemeWidth)
			if char == "\t" {
				cells = len(tab)
			}
			if !yield(at, cells) {
				return
			}
			at += len(char)
		}
	}
}

// layout returns where each row starts, and the caret's place among the rows.
// Unlike a reply's wrapping it drops no space, as the caret may be at any.
func (e *editor) layout() (starts []int, caret image.Point) {
	starts = []int{0}
	used, word, wordCells := 0, 0, 0 // word is where the row may break
	for at, cells := range characters(e.text) {
		if cells == 2 {
			word, wordCells = at, 0
		}
		if used > 0 && used+cells >= e.width { // the last cell is the caret's
			if word == starts[len(starts)-1] || wordCells+cells >= e.width {
				word, wordCells = at, 0
			}
			starts, used = append(starts, word), wordCells
		}
		used, wordCells = used+cells, wordCells+cells
		switch e.text[at] {
		case '\n':
			starts, used = append(starts, at+1), 0
			fallthrough
		case ' ':
			word, wordCells = at+1, 0
		}
	}
	for caret.Y+1 < len(starts) && starts[caret.Y+1] <= e.caret {
		caret.Y++
	}
	caret.X = styled.Width(shown(e.text[starts[caret.Y]:e.caret]))
	return append(starts, len(e.text)), caret
}

func shown(s string) string { return strings.ReplaceAll(strings.TrimSuffix(s, "\n"), "\t", tab) }

// moveRow moves the caret up or down, and reports whether there was a row there.
func (e *editor) moveRow(by int) bool {
	starts, caret := e.layout()
	y := caret.Y + by
	if y < 0 || y >= len(starts)-1 {
		return false
	}
	row, x := e.text[starts[y]:starts[y+1]], 0
	if y == len(starts)-2 {
		row += "\n" // a place for the caret after the end
	}
	for at, cells := range characters(row) {
		if x <= caret.X {
			e.caret = starts[y] + at
		}
		x += cells
	}
	return true
}

// view returns up to height rows, among them the caret's.
func (e *editor) view(height int) (rows []string, caret image.Point) {
	starts, caret := e.layout()
	first := max(0, caret.Y-height+1)
	for y := first; y < min(first+height, len(starts)-1); y++ {
		rows = append(rows, shown(e.text[starts[y]:starts[y+1]]))
	}
	return rows, caret.Sub(image.Pt(0, first))
}
