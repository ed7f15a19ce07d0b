package agent

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

// A run is the state of one range over an agent's events.
type run struct {
	Agent
	history []llm.Message
	emit    func(Event)
}

func (a *Agent) start(ctx context.Context, history []llm.Message, work func(*run, context.Context) error) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if a.Model == nil {
			yield(nil, errors.New("the agent has no Model; set one, such as llm.New's"))
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// A caller that leaves is a cancellation, so the work has one way to end.
		listening := true
		r := &run{Agent: *a, history: llm.Repair(history), emit: func(ev Event) {
			if listening && !yield(ev, nil) {
				listening = false
				cancel()
			}
		}}
		if r.Tools == nil {
			r.Tools = new(tools.Registry)
		}
		if r.System == "" {
			r.System = DefaultSystem(time.Now())
		}
		if err := work(r, ctx); err != nil && listening {
			yield(nil, err)
		}
	}
}

func (r *run) add(m llm.Message, usage llm.Usage) {
	r.history = append(r.history, m)
	r.emit(Message{m, usage})
}

func (r *run) request() llm.Request {
	var found []string
	for _, m := range r.history {
		found = append(found, m.Notes.Tools...)
	}
	req := llm.Request{System: r.System, Messages: compacted(r.history), Buffered: r.Buffered}
	for _, t := range r.Tools.Offer(found) {
		req.Tools = append(req.Tools, llm.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return req
}

// given is [tools.Call.Given] for a conversation.
func given(history []llm.Message) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, m := range history {
			if m.Role == llm.RoleUser && !m.Notes.Generated && !yield(m.Text) {
				return
			}
			for _, link := range m.Notes.Links {
				if !yield(link) {
					return
				}
			}
		}
	}
}
