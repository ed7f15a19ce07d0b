package tui

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/draw"
	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

// A model is the chat's whole state. It keeps nothing of finished turns, so a key
// or a chunk costs the same in a long conversation as in a new one.
type model struct {
	Chat
	ctx  context.Context
	term *terminal
	send func(tea.Msg)
	cmds []tea.Cmd // for Update to return
	err  error     // why the chat had to end

	transcript draw.Transcript
	status     Status
	input      input
	picker     *picker
	approval   *approval
	hint       string // replaces the status line until the next key

	job     *job
	jobs    sync.WaitGroup
	queue   []string        // drafts that were sent during the job
	allowed map[string]bool // tools approved for this conversation

	typed  time.Time // the last key that went to the input
	warmed time.Time
	ime    bool // wide characters have been typed
	frames frames
}

// An update is a message that carries its own effect. Work that was done on
// another goroutine sends one back.
type update func(*model)

func newModel(ctx context.Context, c Chat, t *terminal) *model {
	if c.Safe == nil {
		c.Safe = text.Clean
	}
	m := &model{Chat: c, ctx: ctx, term: t, allowed: map[string]bool{}, status: c.Backend.Status()}
	m.transcript.Safe = c.Safe
	m.measure()
	m.transcript.Print(styled.Bold.And(styled.Magenta).Render("agent") + styled.Faint.Render(" · /help lists commands and keys"))
	m.replay(c.Backend.Messages())
	return m
}

func (m *model) Init() tea.Cmd {
	m.paint()
	return func() tea.Msg {
		earlier := m.Desktop.Prompts()
		return update(func(m *model) { m.input.history.prepend(earlier) })
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case update:
		msg(m)
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.ResumeMsg:
		m.fail(m.term.take())
	case rested:
		if m.frames.resting = false; !m.frames.stale {
			return m, nil
		}
	}
	m.paintSoon()
	cmd := tea.Batch(m.cmds...)
	m.cmds = nil
	return m, cmd
}

// View is empty, as Bubble Tea asks for it after every message. [model.frame] is
// the view, and is built only when it is drawn.
func (m *model) View() tea.View { return tea.View{} }

func (m *model) do(cmd tea.Cmd) { m.cmds = append(m.cmds, cmd) }

func (m *model) after(d time.Duration, f update) {
	m.do(tea.Tick(d, func(time.Time) tea.Msg { return f }))
}

func (m *model) fail(err error) {
	if err != nil && m.err == nil {
		m.err = err
		m.do(tea.Quit)
	}
}

// close waits for the cancelled job, and leaves only finished rows on the screen.
func (m *model) close() error {
	m.jobs.Wait()
	m.transcript.End()
	for _, unsent := range slices.Concat(m.queue, []string{m.input.text}) {
		if unsent != "" {
			m.transcript.Note("Not sent: " + text.Head(m.input.expand(unsent), 64<<10))
		}
	}
	_ = m.term.Draw(m.transcript.Take(), draw.Frame{}) // the terminal may have gone
	return m.err
}
