package worker

import (
	"crypto/rand"
	"errors"
	"math"
	"time"
)

// wasiFuncs is as much of WASI 0.2 as a standard library needs when it has no
// files, sockets, variables or input. Names leave out the version, since one
// guest may mix several.
//
// No handle needs a table: a stream's is 1, and a pollable's is the millisecond
// of the instance's life, counted from 1, at which it is ready.
func wasiFuncs() map[string]hostFunc {
	var (
		one       = hostFunc{">i", func(_ *instance, a args) { a[0] = 1 }}
		ready     = hostFunc{"i>i", one.call}
		none      = hostFunc{"i>", func(in *instance, a args) { in.putTag(a.at(0), 0) }}
		emptyList = hostFunc{"i>", func(in *instance, a args) { in.putPair(a.at(0), in.alloc(nil, 4), 0) }}
		flush     = hostFunc{"ii>", func(in *instance, a args) { in.putTag(a.at(1), 0) }}
		write     = hostFunc{"iiii>", func(in *instance, a args) {
			_, _ = in.Write(in.bytesArg(a, 1))
			in.putTag(a.at(3), 0)
		}}
		closed = hostFunc{"iIi>", func(in *instance, a args) {
			in.putTag(a.at(2), 1)
			in.putTag(a.at(2)+4, 1)
		}}
		randomNumber = hostFunc{">I", func(_ *instance, a args) { a[0] = le.Uint64(random(8)) }}
		randomBytes  = hostFunc{"Ii>", func(in *instance, a args) { in.putList(a.at(1), random(min(a[0], 1<<20))) }}
	)
	return map[string]hostFunc{
		"wasi:cli/environment get-environment":         emptyList,
		"wasi:cli/environment get-arguments":           emptyList,
		"wasi:cli/environment initial-cwd":             none,
		"wasi:filesystem/preopens get-directories":     emptyList,
		"wasi:cli/stdin get-stdin":                     one,
		"wasi:cli/stdout get-stdout":                   one,
		"wasi:cli/stderr get-stderr":                   one,
		"wasi:cli/terminal-stdin get-terminal-stdin":   none,
		"wasi:cli/terminal-stdout get-terminal-stdout": none,
		"wasi:cli/terminal-stderr get-terminal-stderr": none,
		"wasi:cli/exit exit":                           {"i>", func(*instance, args) { panic(errors.New("exit")) }},

		"wasi:io/streams [method]input-stream.read":                      closed,
		"wasi:io/streams [method]input-stream.blocking-read":             closed,
		"wasi:io/streams [method]input-stream.subscribe":                 ready,
		"wasi:io/streams [method]output-stream.write":                    write,
		"wasi:io/streams [method]output-stream.blocking-write-and-flush": write,
		"wasi:io/streams [method]output-stream.flush":                    flush,
		"wasi:io/streams [method]output-stream.blocking-flush":           flush,
		"wasi:io/streams [method]output-stream.subscribe":                ready,
		"wasi:io/streams [method]output-stream.check-write": {"ii>", func(in *instance, a args) {
			in.putTag(a.at(1), 0)
			in.putPair(a.at(1)+8, maxPrinted, 0)
		}},
		"wasi:io/error [method]error.to-debug-string": {"ii>", func(in *instance, a args) { in.putList(a.at(1), []byte("closed")) }},

		"wasi:io/poll poll":                   {"iii>", (*instance).poll},
		"wasi:io/poll [method]pollable.block": {"i>", func(in *instance, a args) { time.Sleep(in.until(a.at(0))) }},
		"wasi:io/poll [method]pollable.ready": {"i>i", func(in *instance, a args) {
			left := in.until(a.at(0))
			if a[0] = 0; left <= 0 {
				a[0] = 1
			}
		}},

		"wasi:clocks/monotonic-clock now":               {">I", func(in *instance, a args) { a[0] = in.age() }},
		"wasi:clocks/monotonic-clock resolution":        {">I", one.call},
		"wasi:clocks/monotonic-clock subscribe-instant": {"I>i", func(_ *instance, a args) { a[0] = pollable(a[0]) }},
		"wasi:clocks/monotonic-clock subscribe-duration": {"I>i", func(in *instance, a args) {
			a[0] = pollable(in.age() + min(a[0], math.MaxInt64))
		}},
		"wasi:clocks/wall-clock now": {"i>", func(in *instance, a args) {
			now, result := time.Now(), in.view(a.at(0), 12)
			le.PutUint64(result, uint64(now.Unix()))
			le.PutUint32(result[8:], uint32(now.Nanosecond()))
		}},

		"wasi:random/random get-random-u64":              randomNumber,
		"wasi:random/random get-random-bytes":            randomBytes,
		"wasi:random/insecure get-insecure-random-u64":   randomNumber,
		"wasi:random/insecure get-insecure-random-bytes": randomBytes,
		"wasi:random/insecure-seed insecure-seed":        {"i>", func(in *instance, a args) { copy(in.view(a.at(0), 16), random(16)) }},
	}
}

func random(n uint64) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data) // it never fails
	return data
}

// age is the monotonic clock, in nanoseconds.
func (in *instance) age() uint64 { return uint64(time.Since(in.started)) }

// pollable returns the handle that is ready once the clock has passed an instant.
func pollable(instant uint64) uint64 { return min(instant/1e6+2, math.MaxInt32) }

func (in *instance) until(pollable uint32) time.Duration {
	return time.Until(in.started.Add(time.Duration(pollable-1) * time.Millisecond))
}

// poll waits for the first of some pollables, and returns the indexes of the ready ones.
func (in *instance) poll(a args) {
	handles := in.view(a.at(0), 4*min(a.at(1), 1<<16))
	first := uint32(math.MaxInt32)
	for i := 0; i < len(handles); i += 4 {
		first = min(first, le.Uint32(handles[i:]))
	}
	time.Sleep(in.until(first))
	var indexes []byte
	for i := 0; i < len(handles); i += 4 {
		if in.until(le.Uint32(handles[i:])) <= 0 {
			indexes = le.AppendUint32(indexes, uint32(i/4))
		}
	}
	in.putPair(a.at(2), in.alloc(indexes, 4), uint32(len(indexes)/4))
}
