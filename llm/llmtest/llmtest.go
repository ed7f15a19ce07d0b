// Package llmtest is a scripted model, for testing code that uses a real one.
package llmtest

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/llm"
)

// A Reply is one scripted answer. Its parts are played in the order of its fields.
type Reply struct {
	Thinking string
	Text     string // streamed word by word
	Hang     bool   // wait until the request is cancelled
	Err      error
	Calls    []llm.Call // ids are filled in
	Usage    llm.Usage
}

// Say answers with text.
func Say(text string) Reply { return Reply{Text: text} }

// Call asks for one tool, with arguments in JSON.
func Call(name, args string) Reply { return Reply{}.And(name, args) }

// And adds another call to the reply.
func (r Reply) And(name, args string) Reply {
	r.Calls = append(slices.Clip(r.Calls), llm.Call{Name: name, Args: json.RawMessage(args)})
	return r
}

// Fail ends the request with err.
func Fail(err error) Reply { return Reply{Err: err} }

// A Model plays its replies in order, one to a request, and fails after the last.
type Model struct {
	mu       sync.Mutex
	replies  []Reply
	requests []llm.Request
}

// New returns a model with the given script.
func New(replies ...Reply) *Model { return &Model{replies: replies} }

// Requests returns what the model has been asked so far.
func (m *Model) Requests() []llm.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Stream implements [llm.Model].
func (m *Model) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		r := m.next(req)
		if r.Thinking != "" && !yield(llm.Thinking{Delta: r.Thinking}, nil) {
			return
		}
		for word := range strings.SplitAfterSeq(r.Text, " ") {
			if word != "" && ctx.Err() == nil && !yield(llm.Text{Delta: word}, nil) {
				return
			}
		}
		if r.Hang {
			<-ctx.Done()
		}
		switch {
		case ctx.Err() != nil:
			yield(nil, ctx.Err())
		case r.Err != nil:
			yield(nil, r.Err)
		default:
			yield(llm.Done{Message: llm.Message{Role: llm.RoleAssistant, Text: r.Text, Thinking: r.Thinking, Calls: r.Calls}, Usage: r.Usage}, nil)
		}
	}
}

func (m *Model) next(req llm.Request) Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	req.Messages = slices.Clone(req.Messages)
	m.requests = append(m.requests, req)
	n := len(m.requests)
	if n > len(m.replies) {
		return Fail(fmt.Errorf("llmtest: request %d, but the script has %d replies", n, len(m.replies)))
	}
	r := m.replies[n-1]
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		if r.Calls[i].ID == "" {
			r.Calls[i].ID = fmt.Sprintf("call_%d_%d", n, i+1)
		}
	}
	return r
}
