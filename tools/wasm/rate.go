package wasm

import (
	"slices"
	"sync"
	"time"

	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

// A requestLog holds the times of a tool's requests of the last day, in order.
type requestLog struct {
	mu    sync.Mutex
	times []time.Time
}

// admit records a request, unless it would pass a rate limit.
func (l *requestLog) admit(now time.Time, limits httpLimits) *worker.Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	old, _ := slices.BinarySearchFunc(l.times, now.Add(-24*time.Hour), time.Time.Compare)
	l.times = l.times[old:]
	for _, window := range []struct {
		name   string
		length time.Duration
		most   int
	}{{"a day", 24 * time.Hour, limits.PerDay}, {"an hour", time.Hour, limits.PerHour}, {"a minute", time.Minute, limits.PerMinute}} {
		if i := len(l.times) - window.most; i >= 0 && i < len(l.times) && now.Sub(l.times[i]) < window.length {
			return refuse("a request: the tool may make %d %s (rate_limit); try again later", window.most, window.name)
		}
	}
	l.times = append(l.times, now)
	return nil
}
