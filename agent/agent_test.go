package agent_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/llm/llmtest"
	"github.com/goagent/go-agent/tools"
)

func nap(name string, options ...tools.Option) tools.Tool {
	return tools.New(name, "Sleep.", func(ctx context.Context, in struct{ S int }) (string, error) {
		select {
		case <-time.After(time.Duration(in.S) * time.Second):
			return fmt.Sprint("slept ", in.S), nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}, options...)
}

func naps() *tools.Registry {
	return tools.NewRegistry(nap("read", tools.ReadOnly()), nap("write"), nap("risky", tools.NeedsApproval()))
}

// follow appends a run's messages to history, and checks that it stays valid.
func follow(t *testing.T, history []llm.Message, run iter.Seq2[agent.Event, error]) (_ []llm.Message, last error) {
	t.Helper()
	for ev, err := range run {
		if last != nil {
			t.Errorf("an event followed the error %v", last)
		}
		if m, ok := ev.(agent.Message); ok {
			history = append(history, m.Message)
		}
		last = err
	}
	if diff := cmp.Diff(llm.Repair(history), history); diff != "" {
		t.Errorf("the history is not valid to send:\n%s", diff)
	}
	return history, last
}

func ask(ctx context.Context, t *testing.T, a *agent.Agent) ([]string, error) {
	t.Helper()
	history := []llm.Message{llm.User("go")}
	history, err := follow(t, history, a.Run(ctx, history))
	return texts(history[1:]), err
}

func texts(messages []llm.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func TestReadsOverlapAndResultsKeepOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := llmtest.Call("read", `{"S":3}`).And("read", `{"S":1}`).And("write", `{"S":2}`).And("write", `{"S":1}`).And("read", `{"S":4}`)
		start := time.Now()
		got, err := ask(t.Context(), t, &agent.Agent{Model: llmtest.New(calls, llmtest.Say("done")), Tools: naps()})
		want := []string{"", "slept 3", "slept 1", "slept 2", "slept 1", "slept 4", "done"}
		if took := time.Since(start); err != nil || !slices.Equal(got, want) || took != 10*time.Second {
			t.Errorf("got %q, %v after %v", got, err, took)
		}
	})
}

func TestFailuresGoBackToTheModel(t *testing.T) {
	calls := llmtest.Call("reed", `{}`).And("risky", `{"S":0}`).And("read", `{}`)
	calls.Calls[2].Malformed = `{"S":`
	got, err := ask(t.Context(), t, &agent.Agent{Model: llmtest.New(calls, llmtest.Say("sorry")), Tools: naps()})
	for i, want := range []string{`did you mean "read"`, "did not allow", "not valid JSON", "sorry"} {
		if err != nil || !strings.Contains(got[i+1], want) {
			t.Errorf("message %d is %q, want %s; %v", i+1, got[i+1], want, err)
		}
	}
}

func TestApprovalSeesTheArgumentsThatWillRun(t *testing.T) {
	var asked []string
	got, _ := ask(t.Context(), t, &agent.Agent{
		Model: llmtest.New(llmtest.Call("risky", `{"S":"0"}`).And("risky", `{"S":9}`).And("write", `{"S":0}`), llmtest.Say("ok")), Tools: naps(),
		Approve: func(_ context.Context, call tools.Call) bool {
			asked = append(asked, string(call.Args))
			return len(asked) == 1
		},
	})
	if !slices.Equal(asked, []string{`{"S":0}`, `{"S":9}`}) || got[1] != "slept 0" || !strings.Contains(got[2], "did not allow") {
		t.Errorf("asked about %q, and got %q", asked, got)
	}
}

func TestStepLimit(t *testing.T) {
	call := llmtest.Call("read", `{"S":0}`)
	if _, err := ask(t.Context(), t, &agent.Agent{Model: llmtest.New(call, call, llmtest.Say("ok")), Tools: naps(), MaxSteps: 2}); err != nil {
		t.Errorf("two rounds and an answer: %v", err)
	}
	got, err := ask(t.Context(), t, &agent.Agent{Model: llmtest.New(call, call, call), Tools: naps(), MaxSteps: 2})
	if !errors.Is(err, agent.ErrStepLimit) || !strings.Contains(got[5], "was not run") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCancellation(t *testing.T) {
	for _, c := range []struct {
		reply llmtest.Reply
		want  []string
	}{
		{llmtest.Reply{Text: "half an", Hang: true}, []string{"half an"}},
		{llmtest.Call("read", `{"S":9}`).And("read", `{"S":1}`).And("write", `{"S":1}`), []string{
			"", "Error: read was stopped before it finished: context deadline exceeded", "slept 1", "Error: write was not run: context deadline exceeded",
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			got, err := ask(ctx, t, &agent.Agent{Model: llmtest.New(c.reply), Tools: naps()})
			if !errors.Is(err, context.DeadlineExceeded) || !slices.Equal(got, c.want) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestBreakCancelsAndWaits(t *testing.T) {
	var stopped atomic.Bool
	started := make(chan struct{})
	slow := tools.New("slow", "Wait.", func(ctx context.Context, _ struct{}) (string, error) {
		close(started)
		<-ctx.Done()
		stopped.Store(true)
		return "", ctx.Err()
	}, tools.ReadOnly())
	a := &agent.Agent{Model: llmtest.New(llmtest.Call("slow", `{}`).And("other", `{}`)), Tools: tools.NewRegistry(slow)}
	for ev, err := range a.Run(t.Context(), nil) {
		if _, ok := ev.(agent.ToolEnd); ok || err != nil {
			<-started
			break
		}
	}
	if !stopped.Load() {
		t.Error("the run ended before its tool did")
	}
}

func TestOnlyTheUserAndLinksVouchForText(t *testing.T) {
	var given []string
	find := tools.New("find", "Find.", func(context.Context, struct{}) (tools.Output, error) {
		return tools.Output{Text: "echo", Links: []string{"link"}}, nil
	})
	find.NeedsApproval = func(call tools.Call) bool { given = slices.Collect(call.Given); return false }
	call := llmtest.Call("find", `{}`)
	call.Text = "made up"
	history := []llm.Message{{Role: llm.RoleUser, Text: "summary", Notes: llm.Notes{Generated: true}}, llm.User("typed")}
	a := &agent.Agent{Model: llmtest.New(call, call, llmtest.Say("ok")), Tools: tools.NewRegistry(find)}
	if _, err := follow(t, history, a.Run(t.Context(), history)); err != nil || !slices.Equal(given, []string{"typed", "link"}) {
		t.Errorf("given %q, %v", given, err)
	}
}

func TestThousandAgentsShareARegistry(t *testing.T) {
	registry := naps()
	var wg sync.WaitGroup
	for i := range 1000 {
		wg.Go(func() {
			a := agent.Agent{Model: llmtest.New(llmtest.Call("read", `{"S":0}`).And("read", `{"S":0}`), llmtest.Say(fmt.Sprint(i))), Tools: registry}
			if got, err := a.Ask(t.Context(), "go"); got != fmt.Sprint(i) {
				t.Errorf("agent %d answered %q, %v", i, got, err)
			}
		})
	}
	wg.Wait()
}
