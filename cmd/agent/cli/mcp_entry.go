package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/tools/mcp"
)

// mcpParents lists, for a server, the configs of the agents that led to its start.
const mcpParents = "AGENT_MCP_PARENTS"

// mcpClient returns a client, not yet connected, for an entry of the config.
// inUse holds the names that other sources have given to tools.
func (a *app) mcpClient(name string, inUse map[string]bool) (*mcp.Client, error) {
	server, err := a.mcpServer(name)
	if err != nil {
		return nil, fmt.Errorf("MCP server %s: %w", name, err)
	}
	// Of servers git and git_hub, the second owns git_hub_*, whichever answers first.
	var foreign []string
	prefix := mcp.Prefix(name)
	for other := range a.cfg.MCPServers {
		if theirs := mcp.Prefix(other); strings.HasPrefix(theirs, prefix) && (theirs != prefix || other < name) {
			foreign = append(foreign, theirs)
		}
	}
	options := mcp.Options{CacheDir: a.cacheDir("mcp"), Taken: func(tool string) bool {
		return inUse[tool] || tool == "find_tools" || slices.ContainsFunc(foreign, func(theirs string) bool { return strings.HasPrefix(tool, theirs) })
	}}
	if a.flags.verbose {
		options.Log = &lineLog{app: a}
	}
	client := mcp.NewClient(server, options)
	a.hide(client.Secrets()...)
	return client, nil
}

// mcpServer fills in an entry's variables and paths.
func (a *app) mcpServer(name string) (mcp.Server, error) {
	entry, x := a.cfg.MCPServers[name], mcpExpander{getenv: a.getenv}
	if (entry.Command == "") == (entry.URL == "") {
		return mcp.Server{}, fmt.Errorf("give it either a command or a url in %s", a.paths.Config)
	}
	s := mcp.Server{
		Name: name, URL: strings.TrimSpace(x.text(entry.URL)), SSE: entry.SSE, Headers: map[string]string{}, Env: map[string]string{},
		Include: entry.Include, Exclude: entry.Exclude, Timeout: entry.Timeout, StartTimeout: entry.StartTimeout,
	}
	for header, value := range entry.Headers {
		s.Headers[header] = strings.TrimSpace(x.text(value))
	}
	if entry.Command != "" {
		for _, word := range append([]string{entry.Command}, entry.Args...) {
			s.Command = append(s.Command, x.path(word))
		}
		s.Dir = within(filepath.Dir(a.paths.Config), x.path(entry.Cwd))
		if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
			return s, fmt.Errorf("its cwd, %s, is not a folder", s.Dir)
		}
		if entry.EnvFile != "" {
			source, err := files.ReadText(within(s.Dir, x.path(entry.EnvFile)), config.MaxYAML)
			if err != nil {
				return s, cmp.Or(x.err, err)
			}
			if s.Env, err = godotenv.Unmarshal(source); err != nil { // whose message quotes the file
				return s, fmt.Errorf("%s must hold lines of NAME=value", entry.EnvFile)
			}
			for variable, value := range s.Env {
				x.note(variable, value)
			}
		}
		for variable, value := range entry.Env {
			s.Env[variable] = x.text(value)
		}
		s.Env[mcpParents] = a.getenv(mcpParents) + a.paths.Config + "\n"
	}
	s.Secrets = x.secrets
	return s, errors.Join(x.err, config.CheckGlobs("include", s.Include), config.CheckGlobs("exclude", s.Exclude))
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// An mcpExpander fills in variables, and keeps their secrets and the first error.
type mcpExpander struct {
	getenv  func(string) string
	secrets []string
	err     error
}

func (x *mcpExpander) text(s string) string {
	s, _, err := config.Expand(s, func(variable string) string {
		value := x.getenv(variable)
		x.note(variable, value)
		return value
	})
	x.err = cmp.Or(x.err, err)
	return s
}

func (x *mcpExpander) path(s string) string {
	return files.ExpandHome(x.text(s))
}

func (x *mcpExpander) note(variable, value string) {
	x.secrets = append(x.secrets, secret.InVariable(variable, value)...)
}
