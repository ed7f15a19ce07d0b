package wasm

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

const day = 24 * time.Hour

// A requestLog holds a tool's requests to its rate limits.
type requestLog struct {
	file string // shared by all runs; if it cannot be written, this run's requests still count

	mu  sync.Mutex
	own moments
}

// admit records a request, unless it would pass a rate limit.
func (l *requestLog) admit(now time.Time, limits httpLimits) *worker.Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	fault := l.own.check(now, limits)
	if fault == nil && l.file != "" {
		fault = admitToFile(l.file, now, limits)
	}
	if fault == nil {
		l.own = l.own.recent(now).with(now)
	}
	return fault
}

func admitToFile(file string, now time.Time, limits httpLimits) *worker.Fault {
	lock, err := lockFolder(filepath.Dir(file))
	if err != nil {
		return nil
	}
	defer lock.Close()
	all, _ := os.ReadFile(file)
	recent := moments(all).recent(now)
	if fault := recent.check(now, limits); fault != nil {
		return fault
	}
	if len(all)%momentSize != 0 || len(all) > 2*len(recent) { // torn, or mostly old
		_ = files.WriteCache(file, recent.with(now))
	} else if f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = f.Write(moments{}.with(now))
		f.Close()
	}
	return nil
}

// moments are the times of requests, oldest first, each in Unix milliseconds.
type moments []byte

const momentSize = 8

func (m moments) with(t time.Time) moments {
	return binary.BigEndian.AppendUint64(m, uint64(t.UnixMilli()))
}

// age is that of the first moment. One from before the clock was set back is as
// old as it is far ahead.
func (m moments) age(now time.Time) time.Duration {
	return now.Sub(time.UnixMilli(int64(binary.BigEndian.Uint64(m)))).Abs()
}

// recent returns the moments of the last day.
func (m moments) recent(now time.Time) moments {
	m = m[:len(m)-len(m)%momentSize]
	for len(m) > 0 && m.age(now) >= day {
		m = m[momentSize:]
	}
	return m
}

// check refuses one more request if any window is full.
func (m moments) check(now time.Time, limits httpLimits) *worker.Fault {
	for _, window := range []struct {
		name   string
		length time.Duration
		most   int
	}{{"a day", day, limits.PerDay}, {"an hour", time.Hour, limits.PerHour}, {"a minute", time.Minute, limits.PerMinute}} {
		first := len(m) - window.most*momentSize
		if first < 0 || first >= len(m) {
			continue
		}
		if wait := window.length - m[first:].age(now); wait > 0 {
			return refuse("a request: the tool may make %d %s (rate_limit); try again in %v", window.most, window.name, wait.Truncate(time.Second)+time.Second)
		}
	}
	return nil
}
