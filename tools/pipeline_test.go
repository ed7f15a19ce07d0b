package tools_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/goagent/go-agent/tools"
)

type span struct {
	From int `json:"from"`
	To   int `json:"to" jsonschema:"default=10"`
}

func (s span) Validate() error {
	if s.From > s.To {
		return errors.New("from must not be after to")
	}
	return nil
}

func registryOf(fn func(context.Context) (string, error), options ...tools.Option) *tools.Registry {
	return tools.NewRegistry(tools.New("work", "Work.", func(ctx context.Context, _ struct{}) (string, error) { return fn(ctx) }, options...))
}

func TestResultsSayHowToMendTheCall(t *testing.T) {
	r := tools.NewRegistry(
		tools.New("get_span", "Echo.", func(_ context.Context, in span) (span, error) { return in, nil }),
		tools.New("crash", "Panic.", func(context.Context, *span) (int, error) { panic("boom") }),
		tools.New("quiet", "Say nothing.", func(context.Context, struct{}) (string, error) { return " ", nil }),
		tools.Tool{Name: "keyed", Unavailable: "KEY is not set"},
	)
	for _, c := range []struct{ name, args, want string }{
		{"get_span", `{"from":"5"}`, `{"from":5,"to":10}`},
		{"get_span", `{"from":11}`, "Error: wrong arguments for get_span: from must not be after to\nCorrect them and call get_span again"},
		{"get_span", ``, `Error: wrong arguments for get_span: "from" is missing: it takes an integer` + "\nCorrect them and call get_span again"},
		{"get_span", `{"from":1e40}`, `Error: wrong arguments for get_span: "from" cannot hold number 1e40: it takes int` + "\nCorrect them and call get_span again"},
		{"get_span", strings.Repeat("x", tools.MaxArguments+1), "Error: the arguments for get_span pass the limit of 8 MiB; send less"},
		{"span", `{}`, `Error: there is no tool "span"; did you mean "get_span"?`},
		{"crash", `{"from":11}`, "Error: wrong arguments for crash: from must not be after to\nCorrect them and call crash again"},
		{"crash", `{"from":1}`, "Error: crash crashed: boom"},
		{"quiet", `null`, "(no output)"},
		{"keyed", `{}`, "Error: keyed cannot be used: KEY is not set"},
	} {
		got := r.Run(t.Context(), c.name, []byte(c.args))
		if got.Text != c.want || (got.Err != nil) != strings.HasPrefix(c.want, "Error") {
			t.Errorf("%s %.20s: got %q, %v\nwant %q", c.name, c.args, got.Text, got.Err, c.want)
		}
	}
}

func TestLongResultIsCutWithANote(t *testing.T) {
	got := registryOf(func(context.Context) (string, error) { return strings.Repeat("中", 1<<20), nil }).Run(t.Context(), "work", nil).Text
	if len(got) > tools.MaxResult+200 || !utf8.ValidString(got) || !strings.Contains(got, "中\n[Cut") {
		t.Errorf("got %d bytes ending in %q", len(got), got[len(got)-120:])
	}
}

func TestDeadlineHoldsAgainstAToolThatIgnoresIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		got := registryOf(func(context.Context) (string, error) { <-release; return "", nil }, tools.Timeout(5*time.Second)).Run(t.Context(), "work", nil)
		if !errors.Is(got.Err, context.DeadlineExceeded) || !strings.Contains(got.Text, "within 5s") || got.Took != 6*time.Second {
			t.Errorf("got %q after %v", got.Text, got.Took)
		}
	})
}

func TestCacheSharesARunAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs atomic.Int32
		r := registryOf(func(context.Context) (string, error) {
			time.Sleep(time.Second)
			return fmt.Sprint(runs.Add(1)), nil
		}, tools.Cache(time.Minute))
		expect := func(want string) {
			if got := r.Run(t.Context(), "work", nil).Text; got != want {
				t.Errorf("got run %s, want run %s", got, want)
			}
		}
		var wg sync.WaitGroup
		for range 5 {
			wg.Go(func() { expect("1") })
		}
		wg.Wait()
		expect("1")
		time.Sleep(time.Minute)
		expect("2")
	})
}

func TestRetryIsOptIn(t *testing.T) {
	flaky := errors.New("flaky")
	for _, c := range []struct {
		err     error
		options []tools.Option
		runs    int
	}{
		{flaky, nil, 1},
		{flaky, []tools.Option{tools.Retry(2), tools.Cache(time.Hour)}, 3},
		{tools.Permanent(flaky), []tools.Option{tools.Retry(2)}, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			runs := 0
			got := registryOf(func(context.Context) (string, error) { runs++; return "", c.err }, c.options...).Run(t.Context(), "work", nil)
			if runs != c.runs || !errors.Is(got.Err, flaky) {
				t.Errorf("%d runs, want %d; %v", runs, c.runs, got.Err)
			}
		})
	}
}

func TestAllowLiftsApprovalAndLetsReadsOverlap(t *testing.T) {
	r := registryOf(nil, tools.NeedsApproval(), tools.ReadOnly())
	for _, allowed := range []bool{false, true} {
		if job, _ := r.Prepare(tools.Call{Name: "work"}); job.NeedsApproval == allowed || job.Overlaps != allowed {
			t.Errorf("allowed %v: %+v", allowed, job)
		}
		r.Allow("w*")
	}
}

func TestAddRefusesBadNames(t *testing.T) {
	r := registryOf(nil)
	for _, name := range []string{"work", "", "2fa", "a.b", "天气", strings.Repeat("a", 65)} {
		if r.Add(tools.Tool{Name: name, Unavailable: "off"}) == nil {
			t.Errorf("%q was added", name)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	r := tools.NewRegistry(tools.New("get_span", "Echo.", func(_ context.Context, in span) (span, error) { return in, nil }))
	for b.Loop() {
		r.Run(b.Context(), "get_span", []byte(`{"from":"5"}`))
	}
}
