package tui

import (
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/draw"
	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

// frames paces the drawing: at once after a pause, and otherwise at a steady rate.
type frames struct {
	width, height int
	resting       bool // a frame was just drawn
	stale         bool // something changed during the rest
	spinning      bool
}

func (m *model) paintSoon() {
	f := &m.frames
	if f.resting {
		f.stale = true
		return
	}
	m.paint()
	f.resting, f.stale = true, false
	m.do(tea.Tick(draw.FrameEvery, func(time.Time) tea.Msg { return rested{} }))
	if m.job != nil && !f.spinning {
		f.spinning = true
		m.after(draw.SpinEvery, func(m *model) { m.frames.spinning = false })
	}
}

// rested is the message that ends a rest.
type rested struct{}

func (m *model) measure() {
	m.frames.width, m.frames.height = m.term.Size()
	m.transcript.Width, m.input.width = m.frames.width, m.frames.width-styled.Width(promptMark())
}

func (m *model) paint() {
	if m.term.taken() {
		m.measure()
		m.fail(m.term.Draw(m.transcript.Take(), m.frame()))
	}
}

// frame lays out the live rows: the turn, the queue, the input, then the status.
func (m *model) frame() draw.Frame {
	width, height := m.frames.width, m.frames.height
	if m.picker != nil {
		rows, caret := m.picker.view(width, height-2)
		return draw.Frame{Rows: append([]string{""}, rows...), Cursor: image.Pt(caret, 1)}
	}
	above := m.transcript.Live(height)
	if m.job != nil && m.job.label != "" {
		above = []string{"", draw.Waiting(m.job.label, m.job.since)}
	}
	if m.approval != nil {
		above = m.approval.view(width, time.Since(m.typed) < afterTyping)
	}
	above = append(above, "")
	for _, queued := range m.queue[max(0, len(m.queue)-3):] {
		above = append(above, styled.Faint.Render("queued: "+text.Line(queued, 4*width)))
	}
	rows, caret := m.input.view(max(1, height/3))
	f := draw.Frame{Rows: slices.Concat(above, rows, m.footer(width, height)), Cursor: caret.Add(image.Pt(0, len(above)))}

	// From the frame's top the cursor is safe from a resize, which re-wraps the
	// reply above the caret. It waits there unless someone may be typing.
	if m.job != nil && m.input.text == "" && (!m.ime || !m.term.Reflows) {
		f.Cursor, f.HideCursor = image.Point{}, true
	}
	return f
}

func (m *model) footer(width, height int) []string {
	if m.hint != "" {
		return []string{"  " + styled.Faint.Render(m.hint)}
	}
	if menu := commandsFor(m.input.text); len(menu) > 0 {
		rows := make([]string, min(len(menu), max(1, height-4)))
		for i := range rows {
			rows[i] = helpName(menu[i].usage()) + styled.Faint.Render(menu[i].summary)
		}
		return rows
	}
	keys := ""
	if m.job != nil {
		keys = "Esc stops"
	}
	return []string{statusLine(m.status, keys, width)}
}
