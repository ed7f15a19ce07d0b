package cli

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

const (
	// mcpWait is how long a command waits for a server whose tools are not known.
	mcpWait = 20 * time.Second
	// mcpQuietWait is the part of that before a notice, and all that a server gets
	// for mcpSlowFor after it has let the wait run out.
	mcpQuietWait = 2 * time.Second
	mcpSlowFor   = 10 * time.Minute
)

// connectMCP adds the tools of the configured servers, and keeps them up to date.
// A server with a fresh cached list starts only when one of its tools is called.
func (a *app) connectMCP(ctx context.Context, r *tools.Registry, wait bool) {
	if len(a.cfg.MCPServers) == 0 {
		return
	}
	inUse := map[string]bool{}
	for _, t := range r.All() {
		inUse[t.Name] = true
	}
	var clients []*mcp.Client
	var awaited, background sync.WaitGroup
	ctx, cancel := context.WithCancel(ctx)
	for _, name := range a.mcpNames() {
		if a.cfg.MCPServers[name].Disabled || len(a.flags.tools) > 0 && !mayMatch(a.flags.tools, mcp.Prefix(name)) {
			continue
		}
		client, err := a.mcpClient(name, inUse)
		if err != nil {
			a.notify("%v", err)
			continue
		}
		clients = append(clients, client)
		switch known, fresh := client.Known(); {
		case !known && wait:
			awaited.Go(func() { a.awaitMCP(ctx, name, client) })
		case !fresh:
			background.Go(func() { a.startMCP(ctx, client) })
		}
	}
	a.onClose(func() {
		cancel()
		for _, client := range clients {
			background.Go(client.Close)
		}
		background.Wait()
	})
	awaited.Wait()
	for _, client := range clients { // in order, so that requests are the same from run to run
		client.Watch(a.mirror(r))
	}
}

// startMCP connects, and reports a failure unless ctx ended first.
func (a *app) startMCP(ctx context.Context, client *mcp.Client) {
	if _, err := client.Tools(ctx); err != nil && ctx.Err() == nil {
		a.notify("%v", err)
	}
}

// awaitMCP is startMCP with an end, so that one server cannot hold up every run.
func (a *app) awaitMCP(ctx context.Context, name string, client *mcp.Client) {
	entry := a.cfg.MCPServers[name]
	if entry.StartTimeout > 0 { // the user's own limit
		a.startMCP(ctx, client)
		return
	}
	slow, key, limit := cache.Cache{Dir: a.cacheDir("mcp")}, fmt.Sprint("slow ", entry), mcpWait
	if _, wasSlow := slow.Get(key); wasSlow {
		limit = mcpQuietWait
	} else {
		defer time.AfterFunc(mcpQuietWait, func() { a.notify("waiting up to %v for MCP server %s to start", mcpWait, name) }).Stop()
	}
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, err := client.Tools(timed)
	switch {
	case err == nil || ctx.Err() != nil:
	case timed.Err() == nil:
		a.notify("%v", err)
	default:
		a.notify("going on after %v; 'agent mcp list' waits longer. %v", limit, err)
		if limit == mcpWait {
			slow.Put(key, nil, mcpSlowFor)
		}
	}
}

// mirror returns a function that makes r hold a server's latest tools. It leaves
// unchanged ones in place, where calls and prompt caches expect them.
func (a *app) mirror(r *tools.Registry) func([]tools.Tool) {
	var held map[string]*tools.Tool
	return func(list []tools.Tool) {
		latest := make(map[string]*tools.Tool, len(list))
		for i, t := range list {
			latest[t.Name] = &list[i]
		}
		same := func(name string) bool {
			x, y := held[name], latest[name]
			return x != nil && y != nil && x.Description == y.Description && x.ReadOnly == y.ReadOnly && bytes.Equal(x.Schema, y.Schema)
		}
		if held != nil {
			r.RemoveFunc(func(t tools.Tool) bool {
				return held[t.Name] != nil && held[t.Name].Source == t.Source && !same(t.Name)
			})
		}
		for _, t := range list {
			if !same(t.Name) {
				a.addTool(r, t)
			}
		}
		held = latest
	}
}

// mayMatch reports whether a glob could match some name with the prefix.
func mayMatch(globs []string, prefix string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		wild := strings.IndexAny(glob, `*?[\`)
		return strings.HasPrefix(glob, prefix) || wild >= 0 && strings.HasPrefix(prefix, glob[:wild])
	})
}
