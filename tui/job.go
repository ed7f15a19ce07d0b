package tui

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/llm"
)

// A job is work with the backend. There is one at a time, and Esc stops it.
type job struct {
	label  string // shown while it runs; a turn shows its events instead
	since  time.Time
	cancel context.CancelFunc
}

// start runs work on a goroutine of its own, and then applies what it returns.
func (m *model) start(label string, work func(context.Context) (update, error)) {
	ctx, cancel := context.WithCancel(m.ctx)
	m.job = &job{label, time.Now(), cancel}
	m.jobs.Go(func() {
		defer cancel()
		then, err := work(ctx)
		if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
		status := m.Backend.Status()
		m.send(update(func(m *model) {
			m.job, m.approval, m.status = nil, nil, status
			m.transcript.End()
			if then != nil {
				then(m)
			}
			m.finish(err)
		}))
	})
}

// finish goes on with the queue. After a failure, what was queued may no longer
// make sense, so it returns to the input.
func (m *model) finish(err error) {
	if err == nil {
		for m.job == nil && m.picker == nil && len(m.queue) > 0 {
			next := m.queue[0]
			m.queue = m.queue[1:]
			m.run(next)
		}
		return
	}
	if errors.Is(err, context.Canceled) {
		m.transcript.Note("Stopped.")
	} else {
		m.transcript.Error(err.Error())
	}
	m.input.restore(strings.Join(m.queue, "\n"))
	m.queue = nil
}

// ask sends a draft as a question.
func (m *model) ask(draft string) {
	m.echo(draft)
	prompt := m.input.expand(draft)
	m.play("", func(ctx context.Context) Turn { return m.Backend.Send(ctx, prompt, mentions(draft), m.approve) }, draft)
}

// play shows a turn. If it never begins, draft returns to the input.
func (m *model) play(label string, turn func(context.Context) Turn, draft string) {
	m.transcript.Begin()
	m.start(label, func(ctx context.Context) (update, error) {
		for ev, err := range turn(ctx) {
			if errors.Is(err, ErrNotSent) {
				return func(m *model) { m.input.restore(draft) }, err
			} else if err != nil {
				return nil, err
			}
			m.send(update(func(m *model) { m.transcript.Event(ev) }))
			if ev, ok := ev.(agent.Message); ok && ev.Usage != (llm.Usage{}) {
				status := m.Backend.Status()
				m.send(update(func(m *model) { m.status = status }))
			}
		}
		return nil, nil
	})
}

// echo prints a question.
func (m *model) echo(question string) {
	m.transcript.Print(styled.Bold.Text(question).Hang(promptMark(), m.frames.width)...)
}
