package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

func (a *app) toolCommand() *cobra.Command {
	return group("tool", "List, try, find and install tools",
		a.toolListCommand(), a.toolShowCommand(), a.toolRunCommand(), a.toolSearchCommand(),
		a.toolInstallCommand(), a.toolRemoveCommand(), a.toolNewCommand(), a.toolSecretCommand())
}

type toolJSON struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Source      string          `json:"source,omitempty"`
	Unavailable string          `json:"unavailable,omitempty"`
	Sandbox     *sandboxJSON    `json:"sandbox,omitempty"`
}

func newToolJSON(t tools.Tool) toolJSON {
	return toolJSON{Name: t.Name, Description: t.Description, Parameters: t.Schema, Source: t.Source, Unavailable: t.Unavailable}
}

func (a *app) toolListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the tools", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := a.registry(cmd.Context(), true)
			if err != nil {
				return err
			}
			return a.printTools(r.All())
		},
	}
	cmd.Flags().BoolVar(&a.flags.json, "json", false, "print a JSON array")
	return cmd
}

// printTools writes a table, or under --json an array.
func (a *app) printTools(list []tools.Tool) error {
	if a.flags.json {
		objects := make([]toolJSON, len(list))
		for i, t := range list {
			objects[i] = newToolJSON(t)
		}
		return a.printJSON(objects)
	}
	rows := make([][]string, len(list))
	for i, t := range list {
		rows[i] = []string{t.Name, t.Description}
		if t.Unavailable != "" {
			rows[i][1] = "(not offered: " + t.Unavailable + ")"
		}
	}
	return a.printTable(rows)
}

func (a *app) toolShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Show a tool's description and schema", Args: cobra.ExactArgs(1),
		ValidArgsFunction: a.completeTools,
		RunE: func(cmd *cobra.Command, args []string) error {
			_, t, err := a.findTool(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if a.flags.json {
				object := newToolJSON(t)
				object.Sandbox = a.sandboxJSON(t)
				return a.printJSON(object)
			}
			var out bytes.Buffer
			fmt.Fprintf(&out, "%s\n%s\n\nFrom %s.", t.Name, strings.TrimSpace(t.Description), source(t))
			if t.Unavailable != "" {
				fmt.Fprintf(&out, " Not offered: %s.", t.Unavailable)
			}
			out.WriteString("\n\n" + a.describeSandbox(t))
			if err := json.Indent(&out, t.Schema, "", "  "); err != nil {
				return err
			}
			return a.print(text.Clean(out.String()) + "\n")
		},
	}
	cmd.Flags().BoolVar(&a.flags.json, "json", false, "print a JSON object")
	return cmd
}

func (a *app) findTool(ctx context.Context, name string) (*tools.Registry, tools.Tool, error) {
	r, err := a.localRegistry()
	if err != nil {
		return nil, tools.Tool{}, err
	}
	t, err := r.Get(name)
	if err != nil { // only now is a server worth waiting for
		a.connectMCP(ctx, r, true)
		t, err = r.Get(name)
	}
	if err != nil {
		return nil, t, usageError("%w", err)
	}
	return r, t, nil
}

// completeTools completes a tool's name, alone or at the end of a list with commas.
func (a *app) completeTools(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []string
	a.divertNotices(func(string) {})
	a.flags.tools = nil
	if (len(args) == 0 || !cmd.HasParent()) && a.load(true) == nil {
		if r, err := a.registry(cmd.Context(), false); err == nil {
			for _, t := range r.All() {
				names = append(names, typed[:strings.LastIndex(typed, ",")+1]+t.Name)
			}
		}
	}
	return completions(names, typed)
}
