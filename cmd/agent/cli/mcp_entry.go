package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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
func (a *app) mcpServer(name string) (s mcp.Server, err error) {
	entry, x := a.cfg.MCPServers[name], mcpExpander{getenv: a.getenv}
	if (entry.Command == "") == (entry.URL == "") {
		return mcp.Server{}, fmt.Errorf("give it either a command or a url in %s", a.paths.Config)
	}
	s = mcp.Server{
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
		s.Dir = files.Within(filepath.Dir(a.paths.Config), x.path(entry.Cwd))
		if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
			return s, fmt.Errorf("its cwd, %s, is not a folder", s.Dir)
		}
		if entry.EnvFile != "" {
			if s.Env, err = x.envFile(files.Within(s.Dir, x.path(entry.EnvFile))); err != nil {
				return s, cmp.Or(x.err, err)
			}
		}
		for variable, value := range entry.Env {
			s.Env[variable] = x.text(value)
		}
		s.Env[mcpParents] = a.getenv(mcpParents) + a.paths.Config + "\n"
	}
	s.Secrets = x.secrets
	return s, errors.Join(x.err, a.keyGuard()(x.used, func() string { return s.URL }), config.CheckGlobs("include", s.Include), config.CheckGlobs("exclude", s.Exclude))
}

// An mcpExpander fills in variables, and keeps their secrets and the first error.
type mcpExpander struct {
	getenv  func(string) string
	used    []string // the variables that were set
	secrets []string
	err     error
}

func (x *mcpExpander) text(s string) string { return x.expand(s, x.variable) }

func (x *mcpExpander) path(s string) string { return files.ExpandHome(x.text(s)) }

func (x *mcpExpander) expand(s string, lookUp func(name string) string) string {
	s, _, err := config.Expand(s, lookUp)
	x.err = cmp.Or(x.err, err)
	return s
}

func (x *mcpExpander) variable(name string) string {
	value := x.getenv(name)
	if value != "" {
		x.used, x.secrets = append(x.used, name), append(x.secrets, secret.InVariable(name, value)...)
	}
	return value
}

// envFile reads lines of NAME=value, in which ${NAME} is another line's value or a variable.
func (x *mcpExpander) envFile(path string) (map[string]string, error) {
	source, err := files.ReadText(path, config.MaxYAML)
	if err != nil {
		return nil, err
	}
	// godotenv would drop what follows a $, as in the password pa$SWORD.
	const dollar = "\x00"
	unread, err := godotenv.Unmarshal(strings.ReplaceAll(source, "$", dollar))
	if err != nil { // whose message quotes the file
		return nil, fmt.Errorf("%s must hold lines of NAME=value", path)
	}
	env := map[string]string{}
	var lookUp func(name string) string
	lookUp = func(name string) string {
		if written, ok := unread[name]; ok {
			delete(unread, name) // so that PATH=${PATH}:bin means the variable
			env[name] = x.expand(strings.ReplaceAll(written, dollar, "$"), lookUp)
			x.secrets = append(x.secrets, secret.InVariable(name, env[name])...)
		}
		if value, ok := env[name]; ok {
			return value
		}
		return x.variable(name)
	}
	for _, name := range slices.Sorted(maps.Keys(unread)) {
		lookUp(name)
	}
	return env, nil
}
