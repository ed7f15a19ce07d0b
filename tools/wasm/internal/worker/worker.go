// Package worker is the process in which a guest runs. It holds no secret and
// opens no connection: it asks its parent, which can kill it at any time.
//
// A worker is the parent's own program, started with [Variable] set. This
// package's init then takes over and never returns, so neither main nor the init
// of any package that imports this one runs. Keep its imports few: each is
// initialised first, and gives unrelated packages the time to be.
package worker

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// Variable is set in a worker's environment.
const Variable = "GO_AGENT_WASM_WORKER"

// maxCompileHeap stops a file that is made to exhaust the compiler.
const maxCompileHeap = 2 << 30

func init() {
	if os.Getenv(Variable) != "" {
		serve()
	}
}

// A parent is the worker's end of the pipe. The worker ends when the pipe does.
type parent struct{ pipe Pipe }

func serve() {
	p := &parent{Pipe{bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)}}
	_, _ = os.Stdout.WriteString("\x00" + greeting)

	// Reserving the guest's memory would start a collection, with nothing to collect.
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(50*time.Millisecond, func() { debug.SetGCPercent(usual) })

	setup := *p.receive().Setup
	loaded := watchHeap(uint64(setup.Memory) + maxCompileHeap)
	prog, err := load(setup, p)
	loaded()
	if err != nil {
		p.send(Message{Kind: Reply, Fault: Faultf(Crashed, "%v", err)})
		os.Exit(1)
	}
	p.send(Message{Kind: Reply})
	for {
		reply := prog.run(p.receive())
		reply.Kind = Reply
		p.send(reply)
		prog.memory.wipe()
	}
}

func (p *parent) receive() Message {
	m, err := p.pipe.Receive()
	if err != nil {
		os.Exit(1)
	}
	return m
}

func (p *parent) send(m Message) {
	if err := p.pipe.Send(m); err != nil {
		os.Exit(1)
	}
}

func (p *parent) ask(m Message) Message {
	p.send(m)
	return p.receive()
}

// watchHeap ends the process if its heap passes limit before stop is called.
func watchHeap(limit uint64) (stop func()) {
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(20 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				if heapSize() > limit {
					fmt.Fprintf(os.Stderr, "compiling it takes more than %d GiB of memory\n", maxCompileHeap>>30)
					os.Exit(1)
				}
			}
		}
	}()
	return func() { close(done) }
}

func heapSize() uint64 {
	var stats runtime.MemStats // package metrics would add to every program's start-up
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
