package draw

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/markdown"
	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// How often a screen is drawn: at most, and while a spinner turns.
const (
	FrameEvery = 16 * time.Millisecond
	SpinEvery  = 100 * time.Millisecond
)

// A Transcript turns events into rows. It holds only the turn in progress, so
// its cost does not depend on what came before.
type Transcript struct {
	// Width is the terminal's. It may change between calls.
	Width int
	// Safe masks secrets in errors, arguments and results.
	Safe func(string) string

	rows []string // finished, and not taken yet
	last section

	since      time.Time // when the present wait for the model began; zero if there is none
	answer     markdown.Renderer
	speaking   bool
	afterwards []string // notes that wait for the end of the answer
	thought    thought
	retry      agent.Retry
	retryAt    time.Time
	running    []running
	unanswered int // calls of the last reply that have not ended

	folded []func() // each prints a detail of this turn
	open   bool
}

// A section is a kind of row. A blank row goes between two kinds.
type section int

const (
	nothing section = iota
	block           // stands apart even from its like
	prose
	steps
	musing
	notes
)

func (t *Transcript) add(s section, rows ...string) {
	if len(rows) > 0 {
		t.rows = append(append(t.rows, t.gapBefore(s)...), rows...)
		t.last = s
	}
}

func (t *Transcript) gapBefore(s section) []string {
	if t.last == nothing || t.last == s && s != block {
		return nil
	}
	return []string{""}
}

// Take returns the rows finished since the last call.
func (t *Transcript) Take() []string {
	rows := t.rows
	t.rows = nil
	return rows
}

// Print adds rows that are already rendered, as a block of their own.
func (t *Transcript) Print(rows ...string) { t.add(block, rows...) }

// Note adds a remark. It waits for the end of an answer, so as not to split it.
func (t *Transcript) Note(s string) { t.note(styled.Faint.Render("· "), styled.Faint, s) }

// Error is Note for a failure.
func (t *Transcript) Error(s string) { t.note(styled.Red.Render("✗ "), styled.Red, s) }

func (t *Transcript) note(mark string, style styled.Style, s string) {
	rows := style.Text(t.Safe(s)).Hang(mark, t.Width)
	if t.speaking {
		t.afterwards = append(t.afterwards, rows...)
	} else {
		t.add(notes, rows...)
	}
}

// Begin starts a turn.
func (t *Transcript) Begin() { t.since, t.folded, t.open = time.Now(), nil, false }

// End finishes whatever the turn left open.
func (t *Transcript) End() {
	t.endReply()
	t.since, t.running, t.unanswered = time.Time{}, nil, 0
}

// Event adds one event of a turn.
func (t *Transcript) Event(ev agent.Event) {
	t.answer.Width, t.retryAt = t.Width, time.Time{}
	switch ev := ev.(type) {
	case agent.Thinking:
		t.think(ev.Delta)
	case agent.Text:
		t.endThought()
		t.speaking = true
		t.add(prose, t.answer.Write(ev.Delta)...)
	case agent.Notice:
		t.Note(ev.Text)
	case agent.Retry:
		if t.speaking {
			t.Note("The reply above broke off, and is asked for again.")
		}
		t.endReply()
		t.retry, t.retryAt = ev, time.Now().Add(ev.Wait)
	case agent.ToolStart:
		t.running = append(t.running, running{ev.Call, t.summarise(ev.Call), time.Now()})
	case agent.ToolEnd:
		t.endCall(ev)
		t.unanswered, t.since = max(0, t.unanswered-1), time.Now()
	case agent.Message:
		if m := ev.Message; m.Role == llm.RoleAssistant {
			if !t.speaking { // it was not streamed
				t.endThought()
				t.add(prose, t.answer.Write(m.Text)...)
			}
			t.endReply()
			t.unanswered, t.since = len(m.Calls), time.Time{}
		}
	}
}

func (t *Transcript) endReply() {
	t.endThought()
	t.answer.Width = t.Width
	t.add(prose, t.answer.Close()...)
	if t.last == prose {
		t.last = block
	}
	t.add(notes, t.afterwards...)
	t.speaking, t.afterwards, t.retryAt = false, nil, time.Time{}
}

// Live returns the unfinished rows, for a window of the given height. There are
// none between a reply and its first call, or between two calls.
func (t *Transcript) Live(height int) []string {
	limit := max(2, height/4) // so that they still fit if the window narrows and they wrap
	var rows []string
	kind := steps
	t.answer.Width = t.Width
	switch {
	case !t.retryAt.IsZero() && time.Until(t.retryAt) > 0:
		wait := math.Ceil(time.Until(t.retryAt).Seconds())
		rows = []string{spinner() + styled.Yellow.Render(fmt.Sprintf("Retry %d of %d in %.0fs", t.retry.Attempt, t.retry.Of, wait)) +
			styled.Faint.Render(" · "+text.Line(t.Safe(fmt.Sprint(t.retry.Cause)), 400))}
	case t.thought.active():
		kind, rows = t.liveThought()
	case t.speaking:
		kind, rows = prose, t.answer.Live()
	case len(t.running) > 0:
		for _, r := range t.running {
			rows = append(rows, t.callRow(spinner(), r.call, r.summary, styled.Faint.Render(elapsed(r.since))))
		}
	case !t.since.IsZero() && t.unanswered == 0:
		rows = []string{Waiting("", t.since)}
	}
	if len(rows) == 0 {
		return nil
	}
	live := t.gapBefore(kind)
	for _, row := range rows[max(0, len(rows)-limit):] {
		if kind == prose { // code is not wrapped until the terminal gets it
			row = ansi.Hardwrap(strings.ReplaceAll(row, "\t", "        "), t.Width, true)
		}
		live = append(live, strings.Split(row, "\n")...)
	}
	return live[max(0, len(live)-limit):]
}

// Unfold prints this turn's thinking, arguments and results in full, and goes on
// doing so until it is called again or another turn begins. It reports whether
// there was anything to print.
func (t *Transcript) Unfold() bool {
	t.open = !t.open || len(t.folded) > 0
	if !t.open {
		return true
	}
	printed := len(t.folded) > 0 || t.thought.active()
	for _, show := range t.folded {
		show()
	}
	t.folded = nil
	t.showThought()
	return printed
}

// Waiting returns a row with a spinner, for work that began at since.
func Waiting(label string, since time.Time) string {
	return spinner() + styled.Faint.Render(strings.TrimSpace(label+" "+elapsed(since)))
}

func spinner() string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := time.Now().UnixMilli() / SpinEvery.Milliseconds() % int64(len(frames))
	return styled.Magenta.Render(string(frames[frame])) + " "
}

func elapsed(since time.Time) string {
	if d := time.Since(since); d >= time.Second {
		return d.Truncate(time.Second).String()
	}
	return ""
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%dms", d.Milliseconds())
	}
	return d.Round(100 * time.Millisecond).String()
}
