package mcp

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/proc"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/internal/version"
)

// handshakeVersion is the last version of the protocol with a handshake. The
// next one opens with a probe, on which some older servers hang or exit.
const handshakeVersion = "2025-11-25"

// grace is how long a server that is going away gets to finish doing so.
const grace = 300 * time.Millisecond

// A link is one connection to a server, from its start to its end.
type link struct {
	client *Client
	life   context.Context
	end    context.CancelCauseFunc

	ready   chan struct{} // closed once session is set and the tools are listed
	session *sdk.ClientSession
	process atomic.Pointer[proc.Process] // nil for a URL

	done chan struct{} // closed once nothing is left running and err says why
	err  error

	called   atomic.Bool   // a tool has been called
	stray    atomic.Value  // the last line of output that was no message
	outdated atomic.Bool   // the server has said that its tools changed
	changed  chan struct{} // wakes run to list them
	listing  chan struct{} // held while they are listed
}

func newLink(c *Client) *link {
	l := &link{
		client: c, ready: make(chan struct{}), done: make(chan struct{}),
		changed: make(chan struct{}, 1), listing: make(chan struct{}, 1),
	}
	l.life, l.end = context.WithCancelCause(c.life)
	return l
}

func (l *link) run() {
	defer close(l.done)
	limit := l.client.server.StartTimeout
	late := time.AfterFunc(limit, func() { l.end(fmt.Errorf("it did not start within %v", limit)) })
	err := l.open()
	if err == nil {
		err = l.client.fetchList(l.life, l.session)
	}
	if late.Stop(); err == nil {
		close(l.ready)
		err = l.follow()
	}
	l.err = l.close(err)
}

func (l *link) open() (err error) {
	s := l.client.server
	if (len(s.Command) == 0) == (s.URL == "") {
		return errors.New("give it either a command or a url")
	}
	dial := l.dialCommand
	if s.URL != "" {
		dial = l.dialURL
	}
	l.session, err = dial(handshakeVersion)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && (refusal.Code == sdk.CodeUnsupportedProtocolVersion ||
		refusal.Code == jsonrpc.CodeMethodNotFound || refusal.Code == jsonrpc.CodeInvalidParams) {
		l.session, err = dial("") // it may know only the versions with no handshake
	}
	return err
}

func (l *link) dialCommand(protocol string) (*sdk.ClientSession, error) {
	if earlier := l.process.Load(); earlier != nil {
		earlier.Stop()
	}
	s := l.client.server
	p, err := proc.Start(context.WithoutCancel(l.life), proc.Command{Args: s.Command, Dir: s.Dir, Env: s.Env, Secrets: s.Secrets, Log: l.client.options.Log})
	if err != nil {
		return nil, err
	}
	l.process.Store(p)
	return l.handshake(&stdio{from: l.newWire(p.Stdout, asLines), to: p.Stdin}, protocol)
}

func (l *link) handshake(t sdk.Transport, protocol string) (*sdk.ClientSession, error) {
	client := sdk.NewClient(implementation(), &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) {
			l.outdated.Store(true)
			nudge(l.changed)
		},
	})
	return client.Connect(l.life, t, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
}

func implementation() *sdk.Implementation {
	return &sdk.Implementation{Name: "go-agent", Version: version.Get()}
}

// follow keeps the list up to date until the link ends.
func (l *link) follow() error {
	lost := make(chan error, 1)
	go func() { lost <- l.session.Wait() }()
	// A server that announces a change after every listing must not keep us busy.
	const pause = 100 * time.Millisecond
	changed, rested := l.changed, (<-chan time.Time)(nil)
	for {
		select {
		case <-changed:
			l.refresh(l.life)
			changed, rested = nil, time.After(pause)
		case <-rested:
			changed = l.changed
		case err := <-lost:
			if err == nil {
				err = errors.New("it closed the connection")
			}
			return err
		case <-l.life.Done():
			return context.Cause(l.life)
		}
	}
}

// refresh lists the tools again if they have changed. A failure keeps the old list.
func (l *link) refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, l.client.server.StartTimeout)
	defer cancel()
	select {
	case l.listing <- struct{}{}:
		if l.outdated.Swap(false) {
			_ = l.client.fetchList(ctx, l.session)
		}
		<-l.listing
	case <-ctx.Done():
	}
}

// close stops everything, and returns the best account of why.
func (l *link) close(cause error) error {
	process := l.process.Load()
	_, answered := errors.AsType[*jsonrpc.Error](cause)
	switch {
	case l.life.Err() != nil:
		cause = context.Cause(l.life)
	case process != nil && !answered && exitsWithin(process, grace):
		cause = fmt.Errorf("it ended (%s)", exitStatus(process))
	}
	l.end(cause)

	if process != nil {
		if l.called.Load() { // it may have something to save, and a signal would prevent that
			process.Stdin.Close()
			exitsWithin(process, grace/3)
		}
		process.Stop()
	}
	if l.session != nil {
		_ = l.session.Close()
	}
	return l.explain(cause)
}

// explain names the server, and adds what it last said.
func (l *link) explain(cause error) error {
	message := fmt.Sprintf("MCP server %s: %s", l.client.server.Name, text.Line(l.client.scrub(httpx.Cause(cause).Error()), 1000))
	if stray, ok := l.stray.Load().(string); ok {
		message += "\nIts last output: " + stray
	}
	if p := l.process.Load(); p != nil && p.Stderr() != "" {
		message += "\nThe end of its stderr:\n" + p.Stderr()
	}
	return explained{message, cause}
}

type explained struct {
	message string
	cause   error
}

func (e explained) Error() string { return e.message }
func (e explained) Unwrap() error { return e.cause }

func exitsWithin(p *proc.Process, limit time.Duration) bool {
	select {
	case <-p.Done():
		return true
	case <-time.After(limit):
		return false
	}
}

func exitStatus(p *proc.Process) string {
	if exit, ok := errors.AsType[*exec.ExitError](p.Wait()); ok {
		return exit.Error()
	}
	return "exit status 0"
}
