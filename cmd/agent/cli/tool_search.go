package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) toolSearchCommand() *cobra.Command {
	const count = 5
	cmd := &cobra.Command{
		Use: "search QUERY", Short: "Find the five tools that best fit a task",
		Example: `  agent tool search "papers that cite an article"`,
		Args: func(_ *cobra.Command, args []string) error {
			if strings.TrimSpace(strings.Join(args, "")) == "" {
				return errors.New("say what the tool should do; 'agent tool list' shows them all")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.registry(cmd.Context(), true)
			if err != nil {
				return err
			}
			found := r.Search(strings.Join(args, " "), count)
			if len(found) == 0 && !a.flags.json {
				a.notify("no tool matches; try other words, or see 'agent tool list'")
			}
			return a.printTools(found)
		},
	}
	cmd.Flags().BoolVar(&a.flags.json, "json", false, "print a JSON array")
	return cmd
}
