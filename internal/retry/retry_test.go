package retry

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestDo(t *testing.T) {
	failure := errors.New("no")
	for name, c := range map[string]struct {
		err         error
		tries       int
		least, most time.Duration
	}{
		"backs off":           {failure, 4, 1750 * time.Millisecond, 3500 * time.Millisecond},
		"stops when told":     {Stop(failure), 1, 0, 0},
		"waits as told":       {After(failure, 7*time.Second), 4, 21 * time.Second, 21 * time.Second},
		"will not wait hours": {After(failure, time.Hour), 1, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tries, waits, start := 0, 0, time.Now()
				err := Do(t.Context(), 3, func(Wait) { waits++ }, func() error { tries++; return c.err })
				if took := time.Since(start); !errors.Is(err, failure) || tries != c.tries || waits != tries-1 || took < c.least || took > c.most {
					t.Errorf("%d tries and %d waits in %v, ending with %v", tries, waits, took, err)
				}
			})
		})
	}
}

func TestCancelEndsTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Do(ctx, 3, func(Wait) { cancel() }, func() error { return After(errors.New("busy"), maxWait) })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestHeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, want := range map[string]time.Duration{
			"2": 2 * time.Second, "0.5": 500 * time.Millisecond, "-1": 0, "soon": 0, "1e30": 24 * time.Hour,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): time.Minute,
		} {
			if got := Header(http.Header{"Retry-After": {value}}); got != want {
				t.Errorf("Retry-After: %s gave %v", value, got)
			}
		}
	})
}
