package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

// Text past these limits is folded into a label.
const (
	maxPasteLines = 10
	maxPasteBytes = 2000
)

const promptMark = "\x1b[1;35m❯\x1b[m "

// An input is the draft of the next message.
type input struct {
	textarea.Model
	history history
	// folds are pairs of a label and the text that it stands for. The text area
	// would be slow with a long paste, and would turn tabs into spaces.
	folds []string
}

func newInput() input {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers = "", false
	area.DynamicHeight, area.MaxWidth, area.MaxContentHeight = true, 0, 10_000
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	area.KeyMap.Paste.Unbind()
	area.KeyMap.CopySelection.Unbind()
	var styles textarea.Styles
	styles.Focused.Selection = styles.Focused.Selection.Reverse(true)
	area.SetStyles(styles)
	area.SetVirtualCursor(false) // an input method opens at the real one
	area.Focus()
	return input{Model: area}
}

func (in *input) resize(width, maxHeight int) {
	in.MaxHeight = maxHeight
	in.SetWidth(width - styled.Width(promptMark))
	in.update(nil)
}

// update also scrolls to the caret, which the text area's setters do not.
func (in *input) update(msg tea.Msg) { in.Model, _ = in.Update(msg) }

func (in *input) view() (rows []string, caret image.Point) {
	mark := promptMark
	for row := range strings.SplitSeq(in.View(), "\n") {
		if !in.HasSelection() {
			row = strings.TrimRight(ansi.Strip(row), " ") // padding would wrap in a narrower window
		}
		rows, mark = append(rows, mark+row), "  "
	}
	cursor := in.Cursor()
	return rows, image.Pt(cursor.X+styled.Width(promptMark), min(max(cursor.Y, 0), len(rows)-1))
}

func (in *input) press(key tea.KeyPressMsg) {
	at := in.LineInfo()
	switch key.String() {
	case "up", "ctrl+p":
		if in.Line() == 0 && at.RowOffset == 0 {
			in.recall(-1)
			return
		}
	case "down", "ctrl+n":
		if in.Line() == in.LineCount()-1 && at.RowOffset == at.Height-1 {
			in.recall(+1)
			return
		}
	case "backspace", "ctrl+h":
		for fold := range slices.Chunk(in.folds, 2) {
			if strings.HasSuffix(in.beforeCaret(), fold[0]) {
				in.erase(fold[0])
				return
			}
		}
	}
	in.update(key)
}

func (in *input) recall(by int) {
	if draft, ok := in.history.move(by, in.Value()); ok {
		in.set(draft)
	}
}

func (in *input) beforeCaret() string {
	return string([]rune(strings.Split(in.Value(), "\n")[in.Line()])[:in.Column()])
}

// erase removes s, which is just before the caret.
func (in *input) erase(s string) {
	for keep := len(in.beforeCaret()) - len(s); len(in.beforeCaret()) > keep; {
		in.update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
}

// continueLine turns a backslash before the caret into a new line, for terminals
// that cannot tell Shift-Enter from Enter.
func (in *input) continueLine() bool {
	if !strings.HasSuffix(in.beforeCaret(), `\`) {
		return false
	}
	in.erase(`\`)
	in.insert("\n")
	return true
}

func (in *input) insert(s string) {
	s = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s)
	if lines := strings.Count(strings.TrimSuffix(s, "\n"), "\n") + 1; lines > maxPasteLines || len(s) > maxPasteBytes || strings.Contains(s, "\t") {
		s = in.fold(s, lines)
	}
	in.update(tea.PasteMsg{Content: text.Clean(s)})
}

func (in *input) fold(s string, lines int) (label string) {
	for fold := range slices.Chunk(in.folds, 2) {
		if fold[1] == s {
			return fold[0]
		}
	}
	size := text.Size(len(s))
	if lines > 1 {
		size = fmt.Sprint(lines, " lines")
	}
	label = fmt.Sprintf("[#%d: %s, %s]", len(in.folds)/2+1, strings.ReplaceAll(text.Line(s, 30), "@", ""), size)
	in.folds = append(in.folds, label, s)
	return label
}

// expand returns a draft as it is sent.
func (in *input) expand(draft string) string {
	if len(in.folds) == 0 {
		return draft
	}
	return strings.NewReplacer(in.folds...).Replace(draft)
}

func (in *input) set(draft string) {
	in.Reset()
	if lines := strings.Count(draft, "\n"); lines < 10*maxPasteLines && len(draft) < 2*maxPasteBytes && !strings.ContainsAny(draft, "\t\r") {
		in.update(tea.PasteMsg{Content: text.Clean(draft)}) // what the user wrote stays in view
	} else {
		in.insert(in.expand(draft))
	}
}

// restore puts text back, before whatever has been typed since.
func (in *input) restore(draft string) {
	if draft != "" {
		in.set(strings.TrimSuffix(draft+"\n"+in.Value(), "\n"))
	}
}

// take empties the input into the history.
func (in *input) take() {
	in.history.add(in.Value())
	in.set("")
}
