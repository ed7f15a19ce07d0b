package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

// grace is how long a cancelled tool gets to tidy up before it is left behind.
const grace = time.Second

// Run puts one call through the pipeline, with no model and no approval.
func (r *Registry) Run(ctx context.Context, name string, args json.RawMessage) Result {
	job, err := r.Prepare(Call{Name: name, Args: args})
	if err != nil {
		return Failure(err)
	}
	return job.Run(ctx)
}

// A Job is a valid call that has not run yet.
type Job struct {
	// Call holds the arguments as the tool will get them.
	Call Call
	// NeedsApproval says that a person must agree before Run is called.
	NeedsApproval bool
	// Overlaps says that the job may run beside others.
	Overlaps bool

	tool     *Tool
	registry *Registry
}

// Prepare is the pipeline up to approval. Its error says how to mend the call.
func (r *Registry) Prepare(call Call) (job *Job, err error) {
	defer recoverAs(&err, call.Name)
	e, err := r.entry(call.Name)
	if err != nil {
		return nil, err
	}
	if e.Unavailable != "" {
		return nil, fmt.Errorf("%s cannot be used: %s", e.Name, e.Unavailable)
	}
	checker, err := e.checker()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used: %w", e.Name, err)
	}
	switch args := bytes.TrimSpace(call.Args); {
	case len(args) > MaxArguments:
		return nil, fmt.Errorf("the arguments for %s pass the limit of %s; send less", e.Name, text.Size(MaxArguments))
	case len(args) == 0 || string(args) == "null":
		call.Args = json.RawMessage("{}")
	}
	if call.Args, err = checker.Fit(call.Args); err == nil && e.Check != nil {
		err = e.Check(call.Args)
	}
	if err != nil {
		return nil, fmt.Errorf("wrong arguments for %s: %w\nCorrect them and call %[1]s again", e.Name, err)
	}
	ask := e.NeedsApproval != nil && !r.Allowed(e.Name) && e.NeedsApproval(call)
	return &Job{Call: call, NeedsApproval: ask, Overlaps: e.ReadOnly && !ask, tool: &e.Tool, registry: r}, nil
}

// Run is the pipeline after approval.
func (j *Job) Run(ctx context.Context) Result {
	start := time.Now()
	out, err := j.cached(ctx)
	result := Result{Output: out}
	if err != nil {
		result = Failure(err)
	}
	result.Took = time.Since(start)
	return result
}

func (j *Job) cached(ctx context.Context) (Output, error) {
	if j.tool.CacheFor <= 0 {
		return j.retried(ctx)
	}
	key := strings.Join([]string{j.tool.Name, j.tool.Source, j.tool.Revision, string(j.Call.Args)}, "\x00")
	var out Output
	data, err := j.registry.results.Do(ctx, key, j.tool.CacheFor, func() ([]byte, error) {
		out, err := j.retried(ctx)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	})
	if err == nil {
		err = json.Unmarshal(data, &out)
	}
	return out, err
}

func (j *Job) retried(ctx context.Context) (out Output, err error) {
	err = retry.Do(ctx, j.tool.Retries, nil, func() error {
		out, err = j.attempt(ctx)
		return err
	})
	out.Text = capText(out.Text)
	return out, err
}

// attempt runs the function on a goroutine of its own, so that the deadline
// holds even if the function ignores it.
func (j *Job) attempt(ctx context.Context) (Output, error) {
	if ctx.Err() != nil {
		return Output{}, fmt.Errorf("%s was not run: %w", j.tool.Name, ctx.Err())
	}
	limit := cmp.Or(j.tool.Timeout, DefaultTimeout)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	done := make(chan Result, 1)
	go func() {
		r := Result{Err: errors.New("the tool's goroutine exited")}
		defer func() { done <- r }()
		defer recoverAs(&r.Err, j.tool.Name)
		r.Output, r.Err = j.tool.Func(timed, j.Call.Args)
	}()
	r := Result{Err: context.Canceled}
	select {
	case r = <-done:
	case <-timed.Done():
		select {
		case r = <-done:
		case <-time.After(grace):
		}
	}
	switch {
	case r.Err == nil || timed.Err() == nil:
		return r.Output, r.Err
	case ctx.Err() != nil:
		return Output{}, fmt.Errorf("%s was stopped before it finished: %w", j.tool.Name, ctx.Err())
	}
	return Output{}, fmt.Errorf("%s did not finish within %v: %w", j.tool.Name, limit, context.DeadlineExceeded)
}

func recoverAs(err *error, tool string) {
	if cause := recover(); cause != nil {
		*err = Permanent(fmt.Errorf("%s crashed: %v", tool, cause))
	}
}

// capText also sees to it that there is text, as providers refuse an empty result.
func capText(s string) string {
	if strings.TrimSpace(s) == "" {
		return "(no output)"
	}
	if len(s) > MaxResult {
		s = fmt.Sprintf("%s\n[Cut: this is the first %s of a longer result. Ask for less to see the rest.]", text.Head(s, MaxResult), text.Size(MaxResult))
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}
