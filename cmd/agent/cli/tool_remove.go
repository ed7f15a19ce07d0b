package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/tools/declared"
)

func (a *app) toolRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Delete a tool's file, or uninstall a WASM tool", Args: cobra.ExactArgs(1),
		ValidArgsFunction: a.completeTools,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.removeTool(cmd.Context(), args[0]) },
	}
}

func (a *app) removeTool(ctx context.Context, name string) error {
	loaded, broken := a.loadDeclared()
	for _, t := range loaded {
		if t.Name == name {
			return a.removeToolFile(t.Source)
		}
	}
	if found, err := a.removeWASM(name); found || err != nil {
		return err
	}
	for _, b := range broken {
		if b.Path == filepath.Join(a.paths.Tools, name+filepath.Ext(b.Path)) {
			// It may be the user's data, or work that one edit would mend.
			return fmt.Errorf("%w\nIt is not a working tool, so it was left alone; mend or delete it yourself", b)
		}
	}
	_, t, err := a.findTool(ctx, name)
	if err != nil {
		return err
	}
	return usageError("%s comes from %s, not from the tools folder; leave it out with --tools, or see 'agent mcp remove' for a server", name, source(t))
}

// removeToolFile deletes that one file, and names the scripts that stay.
func (a *app) removeToolFile(path string) error {
	content, err := files.ReadText(path, config.MaxYAML)
	if err != nil {
		return err
	}
	f, err := declared.Parse(path, content)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	report := "Removed " + path
	folder := a.commandDir(f)
	if kept := localFiles(f.Command, folder); len(kept) > 0 {
		report += fmt.Sprintf("\n  kept %s in %s", strings.Join(kept, ", "), folder)
	}
	return a.say("%s", report)
}
