package wasm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/proc"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

const (
	loadTimeout = 2 * time.Minute // to start a worker and compile
	idleTimeout = time.Minute
	maxIdle     = 8
)

// A process is a worker with one tool loaded.
type process struct {
	*proc.Process
	pipe   *worker.Pipe
	setup  worker.Setup
	expiry *time.Timer // runs while it is idle
}

// A handler answers what a guest asks of its host. An error ends the call.
type handler func(context.Context, worker.Message) (worker.Message, error)

func start(ctx context.Context, setup worker.Setup) (*process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	child, err := proc.Start(context.WithoutCancel(ctx), proc.Command{Args: []string{self}, Env: map[string]string{worker.Variable: "1"}})
	if err != nil {
		return nil, err
	}
	p := &process{Process: child, setup: setup}
	ctx, cancel := context.WithTimeoutCause(ctx, loadTimeout, fmt.Errorf("it did not compile within %v", loadTimeout))
	defer cancel()
	if _, err := p.ask(ctx, worker.Message{Kind: worker.Load, Setup: &setup}, nil); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func executable() (string, error) {
	const running = "/proc/self/exe" // still this build after an upgrade has replaced the file
	if runtime.GOOS == "linux" {
		if _, err := os.Stat(running); err == nil {
			return running, nil
		}
	}
	return os.Executable()
}

// ask sends a request and serves the guest until the reply comes. After an error
// the process is good only for stopping.
func (p *process) ask(ctx context.Context, request worker.Message, serve handler) (worker.Message, error) {
	spare := context.AfterFunc(ctx, p.Stop)
	reply, err := p.exchange(ctx, request, serve)
	if !spare() {
		err = context.Cause(ctx)
	}
	return reply, err
}

func (p *process) exchange(ctx context.Context, m worker.Message, serve handler) (_ worker.Message, err error) {
	if p.pipe == nil {
		if p.pipe, err = worker.Connect(p.Stdout, p.Stdin); err != nil {
			return m, p.lost(err)
		}
	}
	for {
		if m.Kind != worker.Log { // which gets no answer
			if err = p.pipe.Send(m); err != nil {
				return m, p.lost(err)
			}
		}
		switch m, err = p.pipe.Receive(); {
		case err != nil:
			return m, p.lost(err)
		case m.Fault != nil && m.Fault.Cause == worker.Crashed:
			return m, m.Fault
		case m.Kind == worker.Reply || serve == nil:
			return m, nil
		}
		if m, err = serve(ctx, m); err != nil {
			return m, err
		}
	}
}

// lost explains a broken pipe.
func (p *process) lost(err error) error {
	if !errors.Is(err, worker.ErrTooLarge) {
		p.Stop()
		if exit := p.Wait(); exit != nil {
			err = fmt.Errorf("its process ended: %w", exit)
		}
	}
	return err
}

// A pool keeps workers for a while, since loading a large tool costs far more
// than calling it. Each call still gets a fresh instance.
type pool struct {
	mu     sync.Mutex
	idle   []*process
	closed bool
}

// get returns an idle worker with that set-up, or else a new one.
func (pl *pool) get(ctx context.Context, setup worker.Setup) (*process, error) {
	for {
		p := pl.take(func(p *process) bool { return p.setup == setup })
		if p == nil {
			return start(ctx, setup)
		}
		select {
		case <-p.Done(): // killed from outside
			p.Stop()
		default:
			return p, nil
		}
	}
}

func (pl *pool) put(p *process) {
	pl.mu.Lock()
	keep := !pl.closed && len(pl.idle) < maxIdle
	if keep {
		pl.idle = append(pl.idle, p)
		p.expiry = time.AfterFunc(idleTimeout, func() {
			if pl.take(func(other *process) bool { return other == p }) != nil {
				p.Stop()
			}
		})
	}
	pl.mu.Unlock()
	if !keep {
		p.Stop()
	}
}

// take removes the first idle process that matches, if there is one.
func (pl *pool) take(match func(*process) bool) *process {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	i := slices.IndexFunc(pl.idle, match)
	if i < 0 {
		return nil
	}
	p := pl.idle[i]
	p.expiry.Stop()
	pl.idle = slices.Delete(pl.idle, i, i+1)
	return p
}

func (pl *pool) close() {
	pl.mu.Lock()
	idle := pl.idle
	pl.idle, pl.closed = nil, true
	pl.mu.Unlock()
	for _, p := range idle {
		p.expiry.Stop()
		p.Stop()
	}
}
