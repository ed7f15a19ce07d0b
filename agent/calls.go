package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

// maxOverlap bounds how many calls of one reply run at once.
const maxOverlap = 16

// ErrDenied is the [tools.Result.Err] of a call that was not approved.
var ErrDenied = errors.New("the user did not allow this call; do not repeat it, and go on without it")

// A round is the calls of one reply.
type round struct {
	*run
	calls    []llm.Call
	results  []*llm.Message
	added    int // results already in the history
	running  int
	finished chan outcome
}

type outcome struct {
	index  int
	result tools.Result
}

// call answers every call. Read-only neighbours overlap; any other call waits
// for those before it and runs alone.
func (r *run) call(ctx context.Context, calls []llm.Call) {
	round := &round{run: r, calls: calls, results: make([]*llm.Message, len(calls)), finished: make(chan outcome, len(calls))}
	for i, call := range calls {
		args := call.Args
		if call.Malformed != "" {
			args = json.RawMessage(call.Malformed)
		}
		job, err := r.Tools.Prepare(tools.Call{ID: call.ID, Name: call.Name, Args: args, Given: given(r.history)})
		if err == nil {
			if !job.Overlaps {
				round.waitUntil(0)
			}
			err = r.permit(ctx, job)
		}
		if err != nil {
			round.end(outcome{i, tools.Failure(err)})
			continue
		}
		r.emit(ToolStart{call})
		round.running++
		go func() { round.finished <- outcome{i, job.Run(ctx)} }()
		if job.Overlaps {
			round.waitUntil(maxOverlap - 1)
		} else {
			round.waitUntil(0)
		}
	}
	round.waitUntil(0)
}

func (r *run) permit(ctx context.Context, job *tools.Job) error {
	approved := !job.NeedsApproval || ctx.Err() == nil && r.Approve != nil && r.Approve(ctx, job.Call)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%s was not run: %w", job.Call.Name, ctx.Err())
	case !approved:
		return ErrDenied
	}
	return nil
}

// waitUntil takes results until at most n calls are running.
func (r *round) waitUntil(n int) {
	for ; r.running > n; r.running-- {
		r.end(<-r.finished)
	}
}

// end reports an outcome at once, but adds results to the history in call order.
func (r *round) end(o outcome) {
	ev := ToolEnd{r.calls[o.index], o.result}
	r.emit(ev)
	r.results[o.index] = new(ev.Message())
	for ; r.added < len(r.results) && r.results[r.added] != nil; r.added++ {
		r.add(*r.results[r.added], llm.Usage{})
	}
}

// refuse answers calls that will not run, so that the history stays valid.
func (r *run) refuse(calls []llm.Call, why error) {
	for _, call := range calls {
		ev := ToolEnd{call, tools.Failure(fmt.Errorf("%s was not run: %w", call.Name, why))}
		r.emit(ev)
		r.add(ev.Message(), llm.Usage{})
	}
}
