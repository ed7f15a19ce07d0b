package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

// A paste past these limits is folded into a label. So is a draft from the
// history or the user's editor that is past ten times as much.
const (
	maxPasteLines = 10
	maxPasteBytes = 2000
)

func promptMark() string { return styled.Bold.And(styled.Magenta).Render("❯") + " " }

// An input is the draft of the next message.
type input struct {
	editor
	history history
	folds   []string // pairs of a label and the text that it stands for
}

func (in *input) view(height int) (rows []string, caret image.Point) {
	rows, caret = in.editor.view(height)
	mark := promptMark()
	for i, row := range rows {
		rows[i], mark = mark+row, "  "
	}
	return rows, caret.Add(image.Pt(len(mark), 0))
}

func (in *input) press(key tea.KeyPressMsg) {
	switch key.String() {
	case "shift+enter", "alt+enter", "ctrl+j":
		in.write("\n")
	case "up", "ctrl+p":
		in.move(-1)
	case "down", "ctrl+n":
		in.move(+1)
	case "backspace", "ctrl+h":
		for fold := range slices.Chunk(in.folds, 2) {
			if in.erase(fold[0]) {
				return
			}
		}
		fallthrough
	default:
		in.editor.press(key)
	}
}

// move goes through the draft's rows, and past them through the history.
func (in *input) move(by int) {
	if in.moveRow(by) {
		return
	}
	if draft, ok := in.history.move(by, in.text); ok {
		in.set(draft)
	}
}

func (in *input) paste(s string) { in.write(in.folded(s, 1)) }

func (in *input) set(draft string) { in.replace(0, len(in.text), text.Clean(in.folded(draft, 10))) }

// folded returns s, or a label for it if it passes scale times the limits.
func (in *input) folded(s string, scale int) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	lines := strings.Count(strings.TrimSuffix(s, "\n"), "\n") + 1
	if lines <= scale*maxPasteLines && len(s) <= scale*maxPasteBytes {
		return s
	}
	if i := slices.Index(in.folds, s); i > 0 {
		return in.folds[i-1]
	}
	size := text.Size(len(s))
	if lines > 1 {
		size = fmt.Sprint(lines, " lines")
	}
	label := fmt.Sprintf("[#%d: %s, %s]", len(in.folds)/2+1, strings.ReplaceAll(text.Line(s, 30), "@", ""), size)
	in.folds = append(in.folds, label, in.expand(s))
	return label
}

// expand returns a draft as it is sent.
func (in *input) expand(draft string) string {
	if len(in.folds) == 0 {
		return draft
	}
	return strings.NewReplacer(in.folds...).Replace(draft)
}

// restore puts text back, before whatever has been typed since.
func (in *input) restore(draft string) {
	if draft != "" {
		in.set(strings.TrimSuffix(draft+"\n"+in.text, "\n"))
	}
}

// take empties the input into the history.
func (in *input) take() {
	in.history.add(in.text)
	in.set("")
}
