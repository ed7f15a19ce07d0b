// Package session is a conversation in progress: an agent, what has been said,
// and the file that keeps it. The chat and one-shot mode both drive one.
package session

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// ErrEmpty is returned where there is no question to undo or ask again.
var ErrEmpty = errors.New("nothing has been asked yet")

// A Session is used by one goroutine at a time. Its fields may change between turns.
type Session struct {
	// Agent runs each turn. Its System applies unless [Session.SetSystem] was called.
	Agent agent.Agent
	// ModelName is stored with each answer.
	ModelName string
	Store     *history.Store
	// NoHistory keeps the conversation in memory alone.
	NoHistory bool

	conversation history.Conversation
	unsaved      []history.Record
	failing      bool
}

// ID is empty until something has been asked.
func (s *Session) ID() string { return s.conversation.ID }

// Messages returns the conversation so far.
func (s *Session) Messages() []llm.Message { return s.conversation.Messages() }

// Usage returns the tokens of the whole conversation, undone turns included.
func (s *Session) Usage() llm.Usage { return s.conversation.Usage }

// Settings returns what the user chose for this conversation.
func (s *Session) Settings() history.Settings { return s.conversation.Settings }

// SetSystem gives the conversation a system prompt. Empty restores the default.
func (s *Session) SetSystem(prompt string) {
	s.configure(history.Settings{System: prompt, Model: s.Settings().Model})
}

// KeepModel notes that the user chose a model, so that it is used on resuming.
func (s *Session) KeepModel(name string) {
	s.configure(history.Settings{System: s.Settings().System, Model: name})
}

// configure leaves saving to the next question, so that no empty conversation is stored.
func (s *Session) configure(settings history.Settings) {
	if settings != s.Settings() {
		s.record(history.Record{Settings: &settings})
	}
}

// New starts another conversation, with the same settings.
func (s *Session) New() {
	settings := s.Settings()
	s.conversation, s.unsaved = history.Conversation{}, nil
	s.configure(settings)
}

// Resume goes on with a stored conversation.
func (s *Session) Resume(id string) error {
	c, err := s.Store.Load(id)
	if err == nil {
		s.conversation, s.unsaved = *c, nil
	}
	return err
}

// Send asks a question. It and each later message are saved before the caller
// hears of them. A failure to save is a notice, and the turn goes on. typed is
// the part of the question, if any, that the user typed and may want to recall.
func (s *Session) Send(ctx context.Context, question llm.Message, typed string) iter.Seq2[agent.Event, error] {
	const longest = 16 << 10 // more than this was pasted, and is not worth storing twice
	if len(typed) > longest {
		typed = ""
	}
	return s.turn(ctx, &history.Record{Message: &question, Typed: typed}, (*agent.Agent).Run)
}

// Retry asks the last question again, in place of its turn.
func (s *Session) Retry(ctx context.Context) iter.Seq2[agent.Event, error] {
	return func(yield func(agent.Event, error) bool) {
		question, err := s.undo()
		if err != nil {
			yield(nil, err)
			return
		}
		s.Send(ctx, question, "")(yield)
	}
}

// Compact has the model summarise the conversation, for later turns to send.
func (s *Session) Compact(ctx context.Context) iter.Seq2[agent.Event, error] {
	return s.turn(ctx, nil, (*agent.Agent).Compact)
}

// Undo takes back the last question and all that followed, and returns it.
func (s *Session) Undo() (llm.Message, error) {
	question, err := s.undo()
	if err != nil {
		return question, err
	}
	return question, s.save()
}

func (s *Session) undo() (llm.Message, error) {
	for i, turn := range slices.Backward(s.conversation.Turns) {
		if first := turn.Messages[0]; first.Role == llm.RoleUser && !first.Notes.Generated {
			for len(s.conversation.Turns) > i {
				s.record(history.Record{Turn: s.conversation.Turns[i].ID, Undo: true})
			}
			return first, nil
		}
	}
	return llm.Message{}, ErrEmpty
}

type work func(*agent.Agent, context.Context, []llm.Message) iter.Seq2[agent.Event, error]

func (s *Session) turn(ctx context.Context, question *history.Record, run work) iter.Seq2[agent.Event, error] {
	return func(yield func(agent.Event, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// If the caller leaves, the run is followed to its end, to save what it still says.
		listening := true
		pass := func(ev agent.Event, err error) {
			if listening && !yield(ev, err) {
				listening = false
				cancel()
			}
		}
		turn := history.RandomName()
		keep := func(r history.Record) {
			if r.Turn = turn; r.Message.Role == llm.RoleAssistant {
				r.Model = s.ModelName
			}
			s.record(r)
			if err := s.save(); err != nil {
				pass(agent.Notice{Text: err.Error()}, nil)
			}
		}
		if question != nil {
			if s.conversation.ID == "" {
				s.conversation.ID = history.NewID()
				s.conversation.Title = text.Line(s.Store.Mask(text.Head(question.Message.Text, 1000)), 120)
			}
			keep(*question)
			if !s.NoHistory && !s.failing {
				_ = s.Store.MarkLatest(s.ID()) // without the mark, the latest is found by a search
			}
		}
		a := s.Agent
		if system := s.Settings().System; system != "" {
			a.System = system
		}
		for ev, err := range run(&a, ctx, s.Messages()) {
			switch ev := ev.(type) {
			case agent.ToolEnd: // at once, as an earlier call may never return
				keep(history.Record{Message: new(ev.Message())})
			case agent.Message:
				if ev.Message.Role != llm.RoleTool {
					keep(history.Record{Message: &ev.Message, Usage: ev.Usage})
				}
			}
			pass(ev, err)
		}
	}
}

func (s *Session) record(r history.Record) {
	r.Time = time.Now().Truncate(time.Second)
	s.conversation.Apply(r)
	if !s.NoHistory {
		s.unsaved = append(s.unsaved, r)
	}
}

// save keeps what it cannot write for the next try, and reports a run of
// failures once.
func (s *Session) save() error {
	for len(s.unsaved) > 0 {
		if err := s.Store.Append(s.conversation.Summary, s.unsaved[0]); err != nil {
			if s.failing {
				return nil
			}
			s.failing = true
			return fmt.Errorf("the conversation is not being saved: %w; free some space or mend the folder, or use --no-history", err)
		}
		s.unsaved = s.unsaved[1:]
	}
	s.failing = false
	return nil
}
