package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

// registry gathers the tools of every source, within --tools and --no-tools.
// With wait false, MCP servers whose tools are not known yet join it later.
func (a *app) registry(ctx context.Context, wait bool) (*tools.Registry, error) {
	if a.flags.noTools {
		return new(tools.Registry), nil
	}
	r, err := a.localRegistry()
	if err != nil {
		return nil, err
	}
	a.connectMCP(ctx, r, wait)
	if wait || len(a.cfg.MCPServers) == 0 {
		for _, glob := range a.flags.tools {
			if !slices.ContainsFunc(r.All(), func(t tools.Tool) bool { return tools.Match([]string{glob}, t.Name) }) {
				return nil, usageError("--tools: no tool matches %q; %s", glob, text.Suggest(glob, a.toolNames))
			}
		}
	}
	return r, nil
}

// localRegistry holds the tools that need no server.
func (a *app) localRegistry() (*tools.Registry, error) {
	builtin, err := a.builtinTools()
	if err != nil {
		return nil, err
	}
	builtin = slices.DeleteFunc(builtin, func(b tools.Tool) bool {
		return slices.ContainsFunc(a.own, func(own tools.Tool) bool { return own.Name == b.Name })
	})
	r := new(tools.Registry)
	r.Allow(slices.Concat(a.cfg.Tools.Allow, a.flags.allow)...)
	r.CacheIn(a.resultsDir("results"))
	for _, t := range slices.Concat(builtin, a.own, a.declaredTools(), a.wasmTools()) {
		a.toolNames = append(a.toolNames, t.Name)
		a.addTool(r, t)
	}
	return r, nil
}

// addTool registers t if --tools lets it in. One bad tool stops no other.
func (a *app) addTool(r *tools.Registry, t tools.Tool) {
	if len(a.flags.tools) > 0 && !tools.Match(a.flags.tools, t.Name) {
		return
	}
	if run := t.Func; run != nil {
		// A tool that reads a file may come upon a key, which must not go on to a model.
		t.Func = func(ctx context.Context, args json.RawMessage) (tools.Output, error) {
			out, err := run(ctx, args)
			if out.Text = a.withoutKeys(out.Text); err != nil {
				if masked := a.withoutKeys(err.Error()); masked != err.Error() {
					err = errors.New(masked)
				}
			}
			return out, err
		}
	}
	if err := r.Add(t); err != nil {
		a.notify("skipped a tool from %s: %v", source(t), err)
	}
}

func source(t tools.Tool) string {
	if t.Source == "" {
		return "the program"
	}
	return t.Source
}
