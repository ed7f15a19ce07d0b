// Package retry is the one retry policy, for providers, services and tools.
package retry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	firstWait = 500 * time.Millisecond
	// maxWait is the longest pause. Told to wait longer, Do gives up at once.
	maxWait = time.Minute
)

// A Wait is the pause before one more try.
type Wait struct {
	Retry int // counting from 1
	For   time.Duration
	Cause error
}

// Do calls try, and again up to retries times while it fails, with jittered
// back-off. If notify is not nil, it hears of each pause.
func Do(ctx context.Context, retries int, notify func(Wait), try func() error) error {
	for n := 0; ; n++ {
		err := try()
		if err == nil || n >= retries || ctx.Err() != nil {
			return err
		}
		wait := min(firstWait<<min(n, 7), maxWait)
		wait -= rand.N(wait / 2)
		if advice, ok := errors.AsType[*advised](err); ok {
			switch {
			case advice.stop:
				return err
			case advice.wait > maxWait:
				return fmt.Errorf("%w (try again in %v)", err, advice.wait.Round(time.Second))
			case advice.wait > 0:
				wait = advice.wait
			}
		}
		if notify != nil {
			notify(Wait{Retry: n + 1, For: wait, Cause: err})
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

type advised struct {
	error
	stop bool
	wait time.Duration
}

func (a *advised) Unwrap() error { return a.error }

// Stop marks err as one that trying again cannot mend. Nil stays nil.
func Stop(err error) error {
	if err == nil {
		return nil
	}
	return &advised{error: err, stop: true}
}

// After marks err with the wait that the other side named. Zero means none.
func After(err error, wait time.Duration) error {
	return &advised{error: err, wait: wait}
}

// Header returns the wait that a response names, or zero.
func Header(h http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil {
		return seconds(ms / 1000)
	}
	if s, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil {
		return seconds(s)
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

// seconds stops at a day, so that a wild value cannot overflow.
func seconds(s float64) time.Duration {
	return max(0, time.Duration(min(s, 24*60*60)*float64(time.Second)))
}

// Transient reports whether an HTTP status is worth another try.
func Transient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= 500 && status != http.StatusNotImplemented
}
