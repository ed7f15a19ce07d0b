package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/mcp"
)

// An mcpAddition is the command line of "mcp add".
type mcpAddition struct {
	name         string
	source       []string // a command, or one URL, JSON text or JSON file
	env, headers []string
	noCheck      bool
}

func (a *app) mcpAddCommand() *cobra.Command {
	var add mcpAddition
	cmd := &cobra.Command{
		Use:   "add NAME COMMAND [ARG...] | NAME URL | [NAME] JSON",
		Short: "Add a server by its command, its URL, or JSON from another program",
		Long:  "Add a server to the config, and connect to it once.\nJSON may be an argument, a file, or standard input.",
		Example: `  agent mcp add files npx -y @modelcontextprotocol/server-filesystem ~/notes
  agent mcp add docs https://example.com/mcp -H 'Authorization: Bearer ${DOCS_TOKEN}'
  agent mcp add .vscode/mcp.json
  pbpaste | agent mcp add`,
		Args: func(cmd *cobra.Command, args []string) error { return add.parse(cmd.Flags(), args) },
		RunE: func(cmd *cobra.Command, _ []string) error { return a.addMCP(cmd.Context(), add) },
	}
	set := cmd.Flags()
	set.SetInterspersed(false) // flags after a command are its own
	set.StringArrayVarP(&add.env, "env", "e", nil, "give the command a variable, as `NAME=VALUE`, or NAME for yours; may be repeated")
	set.StringArrayVarP(&add.headers, "header", "H", nil, "send the header `'NAME: VALUE'` to the URL; may be repeated")
	set.BoolVar(&add.noCheck, "no-check", false, "do not connect now")
	return cmd
}

// parse takes flags from anywhere up to the start of a command.
func (add *mcpAddition) parse(set *pflag.FlagSet, args []string) error {
	var words []string
	for len(args) > 0 {
		if len(words) == 1 && !isURL(args[0]) && !isJSONSource(args[0]) {
			words = append(words, args...)
			break
		}
		words = append(words, args[0])
		if err := set.Parse(args[1:]); err != nil {
			return err
		}
		if len(args) == 1 {
			break // Parse keeps its old arguments when it is given none
		}
		args = set.Args()
	}
	if len(words) > 0 && isURL(words[0]) {
		return errors.New("name the server first: agent mcp add NAME URL")
	}
	if len(words) > 1 || len(words) == 1 && !isJSONSource(words[0]) && !strings.ContainsAny(words[0], `/\`) {
		add.name, words = words[0], words[1:]
	}
	if add.source = words; len(words) > 1 && (isURL(words[0]) || isJSONSource(words[0])) {
		return errors.New("give one URL or one piece of JSON, in quotes if it has spaces")
	}
	return nil
}

func isURL(word string) bool { return strings.Contains(word, "://") && !isJSONText(word) }

func isJSONText(word string) bool { return strings.Contains(word, "{") && strings.Contains(word, `"`) }

func isJSONSource(word string) bool {
	return word == "-" || isJSONText(word) || !isURL(word) && strings.HasPrefix(strings.ToLower(filepath.Ext(word)), ".json")
}

func (a *app) addMCP(ctx context.Context, add mcpAddition) error {
	servers, folder, err := a.readMCPSource(ctx, add)
	if err != nil {
		return err
	}
	if add.name != "" && len(servers) > 1 {
		servers = slices.DeleteFunc(servers, func(s config.ImportedServer) bool { return s.Name != add.name })
		if len(servers) == 0 {
			return usageError("the JSON holds several servers, and none is %q; leave the name out to add them all", add.name)
		}
	}
	var added []string
	var refusals []error
	for _, s := range servers {
		s.Name = cmp.Or(add.name, s.Name)
		anchor(&s.MCPServer, folder)
		if err := add.applyFlags(&s.MCPServer); err != nil {
			return err
		}
		if err := a.saveMCP(s); err != nil {
			refusals = append(refusals, err)
			continue
		}
		added = append(added, s.Name)
	}
	if len(added) > 0 {
		err = a.print(a.safe(fmt.Sprintf("Added %s to %s.\n", strings.Join(added, ", "), a.paths.Config)))
	}
	if err == nil && !add.noCheck {
		err = cmp.Or(a.printMCPChecks(a.checkMCP(ctx, added)), ctx.Err())
	}
	return errors.Join(append(refusals, err)...)
}

// readMCPSource also returns the folder from which relative paths are meant.
func (a *app) readMCPSource(ctx context.Context, add mcpAddition) (servers []config.ImportedServer, folder string, err error) {
	if folder, err = os.Getwd(); err != nil {
		return nil, "", err
	}
	var source string
	switch words := slices.Concat(add.source, []string{"-"}); {
	case isURL(words[0]):
		return []config.ImportedServer{{MCPServer: config.MCPServer{URL: words[0]}}}, folder, nil
	case add.name != "" && !isJSONSource(words[0]):
		return []config.ImportedServer{{MCPServer: config.MCPServer{Command: words[0], Args: add.source[1:]}}}, folder, nil
	case isJSONText(words[0]):
		source = words[0]
	case words[0] == "-":
		source, err = a.readPasted(ctx)
	default:
		file := files.Within(folder, words[0])
		source, err = files.ReadText(file, config.MaxYAML)
		// A project keeps the file at its top, or in a folder such as .vscode.
		if dir := filepath.Dir(file); strings.HasPrefix(filepath.Base(dir), ".") {
			folder = filepath.Dir(dir)
		} else if filepath.Base(file) == ".mcp.json" {
			folder = dir
		}
	}
	if err != nil {
		return nil, "", usageError("%w", err)
	}
	home, _ := os.UserHomeDir()
	servers, err = config.ImportMCP(source, folder, home)
	return servers, folder, err
}

func (a *app) readPasted(ctx context.Context) (string, error) {
	if isTerminal(a.stdin) {
		a.notify("paste the JSON, then press Enter and Ctrl-D")
	}
	data, err := await(ctx, func() ([]byte, error) { return files.ReadAll(a.stdin, config.MaxYAML) })
	source, decodeErr := text.Decode(data)
	if err = cmp.Or(err, decodeErr); err != nil {
		return "", fmt.Errorf("standard input is %w", err)
	}
	if strings.TrimSpace(source) == "" {
		return "", errors.New("give the server's command, URL or JSON; 'agent mcp add --help' has examples")
	}
	return source, nil
}

// anchor makes an entry work from any folder, as it would have from this one.
func anchor(s *config.MCPServer, folder string) {
	exists := func(path string) bool {
		_, err := os.Stat(files.Within(folder, path))
		return err == nil
	}
	if words := strings.Fields(s.Command); len(words) > 1 && len(s.Args) == 0 && !exists(s.Command) && !strings.ContainsAny(s.Command, `"'\`) {
		s.Command, s.Args = words[0], words[1:] // a whole command line
	}
	isRelative := func(path string) bool { return path != "" && !filepath.IsAbs(path) && exists(path) }
	if isRelative(s.EnvFile) {
		s.EnvFile = files.Within(folder, s.EnvFile)
	}
	if isRelative(s.Cwd) || s.Cwd == "" && (isRelative(s.Command) && strings.ContainsAny(s.Command, `/\`) || slices.ContainsFunc(s.Args, isRelative)) {
		s.Cwd = files.Within(folder, s.Cwd)
	}
}

func (add mcpAddition) applyFlags(s *config.MCPServer) error {
	switch {
	case s.URL != "" && len(add.env) > 0:
		return usageError("--env is for a command; a URL takes --header")
	case s.URL == "" && len(add.headers) > 0:
		return usageError("--header is for a URL; a command takes --env")
	}
	s.Env, s.Headers = maps.Collect(maps.All(s.Env)), maps.Collect(maps.All(s.Headers))
	for _, pair := range add.env {
		name, value, given := strings.Cut(pair, "=")
		if !given {
			value = "${" + name + "}"
		}
		s.Env[name] = value
	}
	for _, header := range add.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok || name == "" || strings.Contains(name, " ") {
			return usageError("write --header as 'NAME: VALUE'")
		}
		s.Headers[name] = strings.TrimSpace(value)
	}
	return nil
}

func (a *app) saveMCP(s config.ImportedServer) error {
	scheme, _, _ := strings.Cut(strings.ToLower(s.URL), "://")
	_, inUse := a.cfg.MCPServers[s.Name]
	switch {
	case s.Name == "":
		return usageError("the JSON does not name its server; run agent mcp add NAME JSON")
	case s.Name != text.Line(s.Name, 100):
		return usageError("%q cannot name a server; choose a short word", text.Line(s.Name, 100))
	case inUse:
		return usageError("there is already an MCP server %[1]s; give another name, or run 'agent mcp remove %[1]s' first", s.Name)
	case s.URL != "" && scheme != "http" && scheme != "https" && !strings.HasPrefix(s.URL, "${"):
		return usageError("the URL of %s must start with https:// or http://", s.Name)
	}
	if err := config.Set(a.paths.Config, []string{"mcp_servers", s.Name}, s.MCPServer); err != nil {
		return err
	}
	if prefix := mcp.Prefix(s.Name); prefix != s.Name+"_" {
		s.Notes = append(s.Notes, "its tools are named "+prefix+"*")
	}
	for _, note := range s.Notes {
		a.notify("%s: %s", s.Name, note)
	}
	return a.load(true)
}
