package llm

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/goagent/go-agent/internal/retry"
)

const (
	maxRetries = 3
	maxStalls  = 3 // each one costs a whole idle time-out
)

// Stream implements [Model]. It sends the request again after a passing failure,
// and in another form if the provider refuses a part of it.
func (c *Client) Stream(ctx context.Context, req Request) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		listening := true
		t := &turn{Client: c, req: req, changes: c.memory.recall(), emit: func(ev Event) {
			if listening && !yield(ev, nil) {
				listening = false
				cancel()
			}
		}}
		if t.asksAboutImage() {
			t.changes = t.changes.without(noImages)
		}
		err := retry.Do(ctx, maxRetries, t.announce, func() error { return t.advise(t.ask(ctx)) })
		if err != nil && listening {
			yield(nil, cmp.Or(ctx.Err(), err))
		}
	}
}

// A turn is the work of getting one reply, over as many tries as it takes.
type turn struct {
	*Client
	req  Request
	emit func(Event)

	changes  changes // how the request departs from its plain form
	relearnt bool    // the remembered changes were put aside
	spoke    bool    // text was yielded
	stalls   int
}

// ask gets a reply, changing the request for as long as a refusal says how.
func (t *turn) ask(ctx context.Context) error {
	d, err := t.draft(t.changes)
	if err != nil {
		return retry.Stop(err)
	}
	for {
		accepted := false
		r := newReply(t, func(ev Event) {
			if !accepted {
				accepted = true
				t.accept(d)
			}
			if _, ok := ev.(Text); ok {
				t.spoke = true
			}
			t.emit(ev)
		})
		err := t.exchange(ctx, d, r)
		refusal, ok := errors.AsType[*Error](err)
		if !ok || accepted {
			return err
		}
		if d, ok = t.adapt(d, refusal); !ok {
			return t.explain(refusal)
		}
	}
}

// accept notes that the provider took d. Only now are its changes known to be
// the right ones, and so worth remembering and mentioning.
func (t *turn) accept(d draft) {
	t.memory.keep(slices.DeleteFunc(slices.Clone(t.changes), change.passing))
	for _, notice := range d.notices {
		if _, given := t.noticed.LoadOrStore(notice, true); !given {
			t.emit(Notice{notice})
		}
	}
}

// announce counts only the retries that would follow if the same fault came again.
func (t *turn) announce(w retry.Wait) {
	of := maxRetries
	if errors.Is(w.Cause, errStalled) {
		of = min(of, w.Retry+maxStalls-1-t.stalls)
	}
	t.emit(Retry{w.Retry, of, w.For, w.Cause})
}

// advise tells the retry policy what err allows.
func (t *turn) advise(err error) error {
	if errors.Is(err, errStalled) {
		t.stalls++
	}
	refusal, refused := errors.AsType[*Error](err)
	switch {
	case t.spoke && !t.req.Buffered, t.stalls >= maxStalls, refused && !refusal.transient():
		return retry.Stop(err)
	case refused:
		return retry.After(err, refusal.wait)
	}
	return err
}
