package draw

import (
	"bytes"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/goagent/go-agent/internal/markdown"
	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

// A thought is the reasoning that is arriving: one live row, until it is unfolded.
type thought struct {
	text     []byte
	since    time.Time
	shown    int // bytes of text given to renderer
	renderer markdown.Renderer
}

func (th *thought) active() bool { return len(th.text) > 0 }

func (t *Transcript) think(delta string) {
	if !t.thought.active() {
		delta, t.thought.since = strings.TrimLeft(delta, " \n"), time.Now()
	}
	t.thought.text = append(t.thought.text, delta...)
	if t.open {
		t.showThought()
	}
}

func (t *Transcript) showThought() {
	th := &t.thought
	th.renderer.Width = t.Width - 2
	t.add(musing, dimmed(th.renderer.Write(string(th.text[th.shown:])))...)
	th.shown = len(th.text)
}

func (t *Transcript) endThought() {
	th := t.thought
	if !th.active() {
		return
	}
	t.thought = thought{}
	showRest := func() {
		th.renderer.Width = t.Width - 2
		t.add(musing, dimmed(append(th.renderer.Write(string(th.text[th.shown:])), th.renderer.Close()...))...)
	}
	if t.open {
		showRest()
	} else {
		t.folded = append(t.folded, showRest)
	}
	t.add(steps, styled.Faint.Render("∴ Thought for "+duration(time.Since(th.since))))
}

func (t *Transcript) liveThought() (section, []string) {
	th := &t.thought
	if t.open {
		return musing, dimmed(th.renderer.Live())
	}
	const label = "Thinking · "
	room := t.Width - len(label) - 2
	end := th.text[max(0, len(th.text)-4*t.Width):]
	line := text.Line(string(bytes.ToValidUTF8(end, nil)), len(end))
	if over := styled.Width(line) - room; over > 0 {
		line = ansi.TruncateLeft(line, over+1, "…")
	}
	return steps, []string{spinner() + styled.Faint.Render(label+line)}
}

func dimmed(rows []string) []string {
	for i, row := range rows {
		rows[i] = styled.Faint.Render("┆ " + ansi.Strip(row))
	}
	return rows
}
