// Package mcp uses the tools of Model Context Protocol servers, and serves ours.
//
// A [Client] turns one server's tools into ordinary [tools.Tool] values. [Serve]
// and [Handler] offer a registry to other programs.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/goagent/go-agent/tools"
)

// DefaultStartTimeout is long because npx and uvx install a server when it first runs.
const DefaultStartTimeout = 2 * time.Minute

// A Server is a command to start or a URL to connect to.
type Server struct {
	// Name leads the names of its tools, as in files_read.
	Name string

	// Command runs in Dir, with a minimal environment plus Env.
	Command []string
	Dir     string
	Env     map[string]string

	// URL speaks streamable HTTP or the older SSE. Headers go to no other origin.
	URL     string
	Headers map[string]string
	// SSE skips the attempt at streamable HTTP.
	SSE bool

	// Include, if set, keeps only the tools that match one of its globs, and
	// Exclude drops those that do. Both go by the server's own names.
	Include, Exclude []string
	// Timeout limits a call. Zero means [tools.DefaultTimeout].
	Timeout time.Duration
	// StartTimeout limits connecting and listing. Zero means [DefaultStartTimeout].
	StartTimeout time.Duration
	// Secrets are masked in all that the server says. So are the credentials that
	// can be told by their names in Command, Env, URL and Headers.
	Secrets []string
}

// Options adjust a [Client]. The zero value is fine.
type Options struct {
	// CacheDir, if set, keeps the list of tools between runs.
	CacheDir string
	// Taken, if set, reports the names that tools of other sources have.
	Taken func(name string) bool
	// Log, if set, gets a command's standard error, with [Client.Secrets] unmasked.
	Log io.Writer
}

// A Client connects when it first has to, and again after its server has died.
// It is safe for concurrent use.
type Client struct {
	server  Server
	options Options
	stamp   string // of the files behind the list
	images  shelf

	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup

	linkMu sync.Mutex
	link   *link

	listMu  sync.Mutex
	list    *list // nil until it is known
	watcher func([]tools.Tool)
}

var errClosed = errors.New("the client was closed")

// NewClient reads the cached list of tools, and starts nothing. The caller must
// call [Client.Close].
func NewClient(s Server, o Options) *Client {
	s.Timeout = cmp.Or(s.Timeout, tools.DefaultTimeout)
	s.StartTimeout = cmp.Or(s.StartTimeout, DefaultStartTimeout)
	s.Secrets = s.secrets()
	c := &Client{server: s, options: o, stamp: s.stamp()}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.list = c.loadList()
	return c
}

// Tools connects, unless it has already, and returns the server's tools. Each
// needs approval. If ctx ends first, the connecting goes on.
func (c *Client) Tools(ctx context.Context) ([]tools.Tool, error) {
	if _, err := c.connect(ctx); err != nil {
		return nil, err
	}
	c.listMu.Lock()
	defer c.listMu.Unlock()
	return c.tools(), nil
}

// Known reports whether the tools are known, from the server or the cache, and
// whether the server gave them within the last day.
func (c *Client) Known() (known, fresh bool) {
	c.listMu.Lock()
	defer c.listMu.Unlock()
	return c.list != nil, c.list != nil && time.Since(c.list.fetched) < freshFor
}

// Watch calls f with the tools, at once if they are known, and again whenever
// they change. It does not connect: calling one of the tools does. f replaces
// any earlier function, and must not use the client.
func (c *Client) Watch(f func([]tools.Tool)) {
	c.listMu.Lock()
	defer c.listMu.Unlock()
	if c.watcher = f; c.list != nil {
		f(c.tools())
	}
}

// Close ends the connection, the server's process and all that it started.
func (c *Client) Close() {
	c.linkMu.Lock()
	c.end(errClosed)
	c.linkMu.Unlock()
	c.running.Wait()
}

// connect returns the live link. Callers share one attempt to open it.
func (c *Client) connect(ctx context.Context) (*link, error) {
	c.linkMu.Lock()
	if c.life.Err() != nil {
		c.linkMu.Unlock()
		return nil, errClosed
	}
	if c.link == nil || c.link.life.Err() != nil {
		previous, next := c.link, newLink(c)
		c.link = next
		c.running.Go(func() {
			if previous != nil {
				<-previous.done // the old process may hold a port or a lock
			}
			next.run()
		})
	}
	l := c.link
	c.linkMu.Unlock()

	select {
	case <-l.ready:
		return l, nil
	case <-l.done:
		return nil, l.err
	case <-ctx.Done():
		return nil, l.explain(unstarted{context.Cause(ctx)})
	}
}

// unstarted is the end of a caller's wait for a server.
type unstarted struct{ cause error }

func (unstarted) Error() string   { return "it has not started yet" }
func (u unstarted) Unwrap() error { return u.cause }
