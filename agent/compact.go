package agent

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

const (
	shortResult = 400 // bytes left of an old tool result
	summaryTask = "Summarise the conversation below for an assistant that must carry it on without the original. " +
		"Keep the user's goals and preferences, decisions, names, numbers, links and open questions. " +
		"Write in the conversation's language, in at most 300 words. Reply with the summary alone."
)

// ErrNothingToCompact is returned by [Agent.Compact] for a conversation that is
// already as short as it gets.
var ErrNothingToCompact = errors.New("there is nothing to shorten yet")

// Compact has the model summarise history now. It yields one [Message] to append,
// after which runs send the summary in place of all that came before.
func (a *Agent) Compact(ctx context.Context, history []llm.Message) iter.Seq2[Event, error] {
	return a.start(ctx, history, func(r *run, ctx context.Context) error {
		if n := len(r.history); n == 0 || r.history[n-1].Notes.Compaction != nil {
			return ErrNothingToCompact
		}
		return r.summarise(ctx, len(r.history))
	})
}

// askWithinContext is ask, after making room when the request is near the
// model's context size or the provider says that it is past it.
func (r *run) askWithinContext(ctx context.Context) (llm.Message, error) {
	var overflow error
	for {
		req := r.request()
		if overflow != nil || r.ContextSize > 0 && tokens(req) > r.ContextSize*85/100 {
			switch err := r.makeRoom(ctx, overflow != nil); {
			case err == nil:
				overflow = nil
				continue
			case !errors.Is(err, ErrNothingToCompact):
				return llm.Message{}, err
			case overflow != nil:
				return llm.Message{}, overflow
			}
		}
		reply, err := r.ask(ctx, req)
		if !errors.Is(err, llm.ErrOverflow) {
			return reply, err
		}
		overflow = err
	}
}

// makeRoom takes the next step that loses least: shorten results that the model
// has already used, then summarise earlier turns, and only when the provider has
// refused, shorten the results that it has yet to read.
func (r *run) makeRoom(ctx context.Context, refused bool) error {
	_, done := lastCompaction(r.history)
	question, reply := 0, 0
	for i, m := range r.history {
		switch {
		case m.Role == llm.RoleUser && !m.Notes.Generated:
			question, reply = i, i
		case m.Role == llm.RoleAssistant:
			reply = i
		}
	}
	longResultBefore := func(end int) bool {
		return slices.ContainsFunc(r.history[min(done.Shortened, end):end], isLongResult)
	}
	switch {
	case longResultBefore(reply):
		r.shorten(reply, "older tool results were shortened")
	case slices.ContainsFunc(r.history[min(done.Summarised, question):question], func(m llm.Message) bool { return m.Notes.Compaction == nil }):
		return r.summarise(ctx, question)
	case refused && longResultBefore(len(r.history)):
		r.shorten(len(r.history), "the latest tool results were cut short")
	default:
		return ErrNothingToCompact
	}
	return nil
}

func (r *run) shorten(end int, what string) {
	summary, c := lastCompaction(r.history)
	c.Shortened = end
	r.compact(summary, c, llm.Usage{}, what)
}

// summarise replaces the messages before end. They may not fit the context
// themselves, so it reads them in parts, each with the summary so far.
func (r *run) summarise(ctx context.Context, end int) error {
	summary, c := lastCompaction(r.history)
	rest := transcript(r.history[c.Summarised:end])
	size := len(rest)
	if r.ContextSize > 0 {
		size = max(r.ContextSize*3/2, shortResult) // bytes: about half of the context
	}
	var usage llm.Usage
	for rest != "" {
		part := text.Head(rest, size)
		done, err := r.complete(ctx, summaryTask, strings.TrimSpace(summary+"\n\n"+part))
		switch {
		case errors.Is(err, llm.ErrOverflow) && len(part) > shortResult:
			size = len(part)/2 + utf8.UTFMax
		case err != nil:
			return fmt.Errorf("summarising the conversation: %w", err)
		default:
			summary, rest, usage = done.Message.Text, rest[len(part):], usage.Add(done.Usage)
		}
	}
	r.compact(summary, llm.Compaction{Summarised: end, Shortened: max(c.Shortened, end)}, usage, "earlier turns were summarised")
	return nil
}

// complete asks a side question, whose answer the user does not see.
func (r *run) complete(ctx context.Context, system, question string) (llm.Done, error) {
	for ev, err := range r.Model.Stream(ctx, llm.Request{System: system, Messages: []llm.Message{llm.User(question)}, Buffered: true}) {
		if err != nil {
			return llm.Done{}, err
		}
		switch ev := ev.(type) {
		case llm.Retry:
			r.emit(Retry(ev))
		case llm.Done:
			if strings.TrimSpace(ev.Message.Text) != "" {
				return ev, nil
			}
		}
	}
	return llm.Done{}, llm.ErrIncomplete
}

func (r *run) compact(summary string, c llm.Compaction, usage llm.Usage, what string) {
	r.add(llm.Message{Role: llm.RoleUser, Text: summary, Notes: llm.Notes{Generated: true, Compaction: &c}}, usage)
	r.emit(Notice{"To fit the model's context, " + what + ". The saved conversation is whole."})
}
