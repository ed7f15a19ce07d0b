package wasm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	w "github.com/goagent/go-agent/internal/wasmtest"
)

const (
	drop        = 0x1a
	unreachable = 0x00
	preview1    = "wasi_snapshot_preview1"
)

func echo(g *w.Guest) []byte { return g.Module(w.Say([]w.Code{w.Param(0), w.Param(1)})) }

// moody runs code if it is given arguments, and otherwise says "fine".
func moody(g *w.Guest, code ...w.Code) []byte {
	hasArguments := slices.Concat(w.Param(1), w.Int(len("{}")), w.Code{0x47})
	return g.Module(w.If(hasArguments, slices.Concat(code...), w.Say(g.Pair("fine"))))
}

func TestEveryReleasedVersionAnswers(t *testing.T) {
	for _, version := range []string{"", "@0.2.0", "@0.3.0"} {
		g := w.New()
		g.Version = version
		equal(t, newRig(t).install(w.Component(echo(g)), "{}").run(`{"城市":"上海"}`), `{"城市":"上海"}`)
	}
}

func TestTypedErrors(t *testing.T) {
	g := w.New()
	g.Version = "@0.4.1"
	success := g.Module(w.Store(w.Response, w.Int(0), w.Param(0), w.Param(1)))
	equal(t, newRig(t).install(success, "{}").run(`{"a":1}`), `{"a":1}`)

	// The guest hands on the kind and the message of the host's failure.
	g = w.New()
	g.Version = "@0.4.1"
	code, message := g.Pair("no_luck"), w.At(w.Result+24)
	failure := g.Module(g.Request("TRACE", "", "{}", ""),
		w.Store(w.Response, w.Int(1), w.Load(w.Result+4), w.Int(1), code[0], code[1], w.Load(w.Result+20), message[0], message[1]))
	contains(t, newRig(t).install(failure, "{}").run("{}"), `Error: network-denied: no_luck: the sandbox refused the method "TRACE"`)
}

func TestRunawayGuestsAreStopped(t *testing.T) {
	for want, code := range map[string]func(*w.Guest) w.Code{
		"did not finish within 1s": func(*w.Guest) w.Code { return w.Forever() },
		"recursed too deeply":      (*w.Guest).Recurse,
		"more than its 64 MiB": func(*w.Guest) w.Code {
			failed := slices.Concat(w.Int(100), w.Code{0x40, 0}, w.Int(-1), w.Code{0x46}) // memory.grow
			return w.Forever(w.If(failed, w.Code{unreachable}, nil))
		},
		"tables cannot grow": func(*w.Guest) w.Code { // table.grow, then table.get
			return slices.Concat(w.Code{0xd0, 0x70}, w.Int(50_000_000), w.Code{0xfc, 15, 0, drop}, w.Int(1), w.Code{0x25, 0, drop})
		},
		"limit of 10000 messages": func(g *w.Guest) w.Code { return w.Forever(g.Host("log", "iii>", w.Int(2), g.Text("again"))) },
		"printed more than": func(g *w.Guest) w.Code {
			return w.Forever(w.Store(16, w.Int(0), w.Int(4096)), g.Call(preview1, "fd_write", "iiii>i", w.Int(1, 16, 1, 24)), w.Code{drop})
		},
		"more than 50 requests":      func(g *w.Guest) w.Code { return w.Forever(g.Request("TRACE", "", "{}", "")) },
		"address outside its memory": func(*w.Guest) w.Code { return w.Say([]w.Code{w.Int(-8), w.Int(100)}) },
		`called "open-at" of "wasi:filesystem/types@0.2.4"`: func(g *w.Guest) w.Code {
			return g.Call("wasi:filesystem/types@0.2.4", "open-at", ">")
		},
		"unreachable) after printing: oh no": func(g *w.Guest) w.Code {
			const write = "[method]output-stream.blocking-write-and-flush"
			return append(g.Call("wasi:io/streams@0.2.0", write, "iiii>", w.Int(1), g.Text("oh no\n"), w.Int(w.Result)), unreachable)
		},
		"exit_code(3)": func(g *w.Guest) w.Code { return g.Call(preview1, "proc_exit", "i>", w.Int(3)) },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			g := w.New()
			r := newRig(t).install(moody(g, code(g)), "{}")
			if strings.Contains(want, "1s") {
				r.settings.Timeout = time.Second
			}
			got := r.run(`{"misbehave":true}`)
			contains(t, got, "Error: probe was stopped: ")
			contains(t, got, want)
			r.settings.Timeout = 0
			equal(t, r.run("{}"), "fine")
		})
	}
}

func TestCancellingKillsTheWorker(t *testing.T) {
	g, r := w.New(), newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	r.Log = func(string, string) { cancel() }
	equal(t, r.install(moody(g, g.Host("log", "iii>", w.Int(2), g.Text("started")), w.Forever()), "{}").run("{}"), "fine")
	running := r.workers.idle[0]
	if result := r.registry().Run(ctx, "probe", []byte(`{"loop":true}`)); !errors.Is(result.Err, context.Canceled) {
		t.Errorf("got %v", result.Err)
	}
	<-running.Done()
}

func TestCallsShareNothing(t *testing.T) {
	g := w.New()
	const mark = 1 << 20
	r := newRig(t).install(g.Module(w.If(w.Load(mark), w.Say(g.Pair("used")), w.Say(g.Pair("fresh"))), w.Store(mark, w.Int(1))), "{}")
	registry := r.registry()
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() {
			for range 5 {
				equal(t, registry.Run(t.Context(), "probe", nil).Text, "fresh")
			}
		})
	}
	calls.Wait()
	idle := slices.Clone(r.workers.idle)
	r.Close()
	for _, p := range idle {
		<-p.Done()
	}
}

func TestAKilledIdleWorkerIsReplaced(t *testing.T) {
	r := newRig(t).install(echo(w.New()), "{}")
	equal(t, r.run("{}"), "{}")
	for _, p := range r.workers.idle {
		p.Stop()
	}
	equal(t, r.run("{}"), "{}")
}

func TestTimersOfWASI2(t *testing.T) {
	g := w.New()
	after := func(nanoseconds ...byte) w.Code { // an i64 constant
		return g.Call("wasi:clocks/monotonic-clock@0.2.9", "subscribe-duration", "I>i", append(w.Code{0x42}, nanoseconds...))
	}
	module := g.Module(
		w.Store(16, after(0x80, 0x80, 0x80, 0x80, 0x80, 0x20), after(1)), // in 18 minutes, and at once
		g.Call("wasi:io/poll@0.2.0", "poll", "iii>", w.Int(16, 2, w.Result)),
		g.Call("wasi:io/poll@0.2.0", "[resource-drop]pollable", "i>", w.Load(16)),
		w.Say(w.At(w.Result)))
	equal(t, newRig(t).install(module, "{}").run("{}"), "\x01") // one index, which is 1
}

func TestTheCacheMendsItself(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut":     func(b []byte) []byte { return b[:len(b)/2] },
		"offsets": func(b []byte) []byte { return slices.Concat(b[:24], []byte{0x55, 0x55}, b[26:]) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).install(echo(w.New()), "{}")
			r.Close()
			entries, _ := filepath.Glob(filepath.Join(r.CacheDir, "*", "*", "*"))
			equal(t, len(entries), 1)
			good, err := os.ReadFile(entries[0])
			must(t, err)
			bad := write(t, entries[0], string(damage(good)))
			equal(t, r.run("{}"), "{}")
			mended, err := os.ReadFile(bad)
			must(t, err)
			equal(t, len(mended), len(good))
			equal(t, string(mended[:26]), string(good[:26]))
		})
	}
	r := newRig(t)
	r.CacheDir = write(t, r.CacheDir, "a file is in the way")
	equal(t, r.install(echo(w.New()), "{}").run("{}"), "{}")
}

// BenchmarkCall calls the Rust tool that WASM_RUST_EXAMPLE names, or else a tiny one.
func BenchmarkCall(b *testing.B) {
	for _, start := range []string{"warm", "new process"} {
		b.Run(start, func(b *testing.B) {
			module := echo(w.New())
			if file := os.Getenv("WASM_RUST_EXAMPLE"); file != "" {
				var err error
				module, err = os.ReadFile(file)
				must(b, err)
			}
			r := newRig(b).install(module, `{"network": {"allowed_hosts": ["api.github.com"]},
				"rate_limit": {"requests_per_minute": 1000000, "requests_per_hour": 1000000}}`)
			server, _ := mock(b, func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, `{"stargazers_count": 7}`) })
			r.settings.Endpoints = map[string]string{"api.github.com": server.URL}
			registry := r.registry()
			for b.Loop() {
				result := registry.Run(b.Context(), "probe", []byte(`{"action":"summary","repo":"a/b"}`))
				must(b, result.Err)
				if start != "warm" {
					b.StopTimer()
					r.workers.take(func(*process) bool { return true }).Stop()
					b.StartTimer()
				}
			}
		})
	}
}

func BenchmarkListTwentyTools(b *testing.B) {
	g, r := w.New(), newRig(b)
	g.Schema = fmt.Sprintf(`{"type":"object","description":%q}`, strings.Repeat("word ", 1000))
	c, err := r.inspect(echo(g), bearer)
	must(b, err)
	for i := range 20 {
		c.record.Name = fmt.Sprint("tool", i)
		must(b, r.Install(c))
		must(b, r.SetSecret(c.record.Name, "token", token))
	}
	for b.Loop() {
		list, err := r.Tools()
		must(b, err)
		equal(b, len(list), 20)
	}
}
