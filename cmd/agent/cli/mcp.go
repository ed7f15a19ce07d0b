package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return group("mcp", "Use MCP servers, or be one", a.mcpAddCommand(), a.mcpListCommand(), a.mcpRemoveCommand(), a.mcpServeCommand())
}

func (a *app) mcpNames() []string { return slices.Sorted(maps.Keys(a.cfg.MCPServers)) }

func (a *app) mcpListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "Connect to each server, refresh its tools and say how it is", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks := a.checkMCP(cmd.Context(), a.mcpNames())
			switch {
			case cmd.Context().Err() != nil:
				return cmd.Context().Err()
			case a.flags.json:
				return a.printJSON(checks)
			case len(checks) == 0:
				a.notify("there are no MCP servers; 'agent mcp add --help' shows how to add one")
			}
			return a.printMCPChecks(checks)
		},
	}
	cmd.Flags().BoolVar(&a.flags.json, "json", false, "print a JSON array")
	return cmd
}

func (a *app) mcpRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Take a server out of the config", Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 || a.load(true) != nil {
				return completions(nil, typed)
			}
			return completions(a.mcpNames(), typed)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			found, err := config.Delete(a.paths.Config, []string{"mcp_servers", args[0]})
			switch {
			case err != nil:
				return err
			case !found && len(a.cfg.MCPServers) == 0:
				return usageError("%s has no MCP servers", a.paths.Config)
			case !found:
				return usageError("there is no MCP server %q; %s", args[0], text.Suggest(args[0], a.mcpNames()))
			}
			return a.print(a.safe("Removed " + args[0] + ".\n"))
		},
	}
}

// An mcpCheck is how a server answered. It is safe to print.
type mcpCheck struct {
	Name     string `json:"name"`
	Target   string `json:"target"`
	Disabled bool   `json:"disabled,omitempty"`
	Tools    int    `json:"tools"`
	Error    string `json:"error,omitempty"`
}

func (c mcpCheck) state() string {
	switch {
	case c.Disabled:
		return "disabled"
	case c.Error != "":
		return "failed"
	case c.Tools == 1:
		return "1 tool"
	}
	return fmt.Sprint(c.Tools, " tools")
}

// checkMCP connects to the servers side by side, which also renews their cached lists.
func (a *app) checkMCP(ctx context.Context, names []string) []mcpCheck {
	checks := make([]mcpCheck, len(names))
	var checking sync.WaitGroup
	for i, name := range names {
		entry := a.cfg.MCPServers[name]
		checks[i] = mcpCheck{Name: name, Target: mcpTarget(entry), Disabled: entry.Disabled}
		if entry.Disabled {
			continue
		}
		checking.Go(func() {
			var err error
			if checks[i].Tools, err = a.countMCPTools(ctx, name); err != nil {
				checks[i].Error = a.safe(err.Error())
			}
		})
	}
	checking.Wait()
	return checks
}

func (a *app) countMCPTools(ctx context.Context, name string) (int, error) {
	client, err := a.mcpClient(name, nil)
	if err != nil {
		return 0, err
	}
	defer client.Close()
	limit := cmp.Or(a.cfg.MCPServers[name].StartTimeout, mcp.DefaultStartTimeout)
	defer time.AfterFunc(mcpQuietWait, func() { a.notify("waiting up to %v for MCP server %s to start", limit, name) }).Stop()
	list, err := client.Tools(ctx)
	return len(list), err
}

func (a *app) printMCPChecks(checks []mcpCheck) error {
	rows := make([][]string, len(checks))
	for i, c := range checks {
		rows[i] = []string{c.Name, c.state(), c.Target}
	}
	err := a.printTable(rows)
	for _, c := range checks {
		if c.Error != "" {
			a.notify("%s", c.Error)
		}
	}
	return err
}

// mcpTarget shows only the program or the host, as the rest often holds a key.
func mcpTarget(entry config.MCPServer) string {
	if u, err := url.Parse(entry.URL); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host
	}
	return entry.Command
}
