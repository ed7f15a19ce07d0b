package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/provider"
	"github.com/goagent/go-agent/internal/text"
)

func (a *app) providerCommand() *cobra.Command {
	return group("provider", "List, add, remove and test providers",
		a.providerListCommand(), a.providerAddCommand(), a.providerRemoveCommand(), a.providerTestCommand())
}

type providerJSON struct {
	Name    string `json:"name"`
	BaseURL string `json:"base_url"`
	Ready   bool   `json:"ready"`
	Status  string `json:"status"`
}

func (a *app) providerListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List your providers, then the other presets", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var objects []providerJSON
			rows := [][]string{{"PROVIDER", "STATUS", "BASE URL"}}
			for _, s := range a.providers().Statuses(cmd.Context()) {
				objects = append(objects, providerJSON{s.Name, s.Address, s.Ready, s.Words})
				rows = append(rows, []string{s.Name, s.Words, s.Address})
			}
			if a.flags.json {
				return a.printJSON(objects)
			}
			return a.printTable(rows)
		},
	}
	cmd.Flags().BoolVar(&a.flags.json, "json", false, "print a JSON array")
	return cmd
}

func (a *app) providerRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove a provider from the config", Args: cobra.ExactArgs(1),
		ValidArgsFunction: a.completeProviders,
		RunE: func(_ *cobra.Command, args []string) error {
			name := args[0]
			found, err := config.Delete(a.paths.Config, []string{"providers", name})
			if err != nil {
				return err
			}
			// A default model left behind would go, prefix and all, to another provider.
			wasDefault := strings.HasPrefix(a.cfg.Model, name+"/")
			if !found && !wasDefault {
				return usageError("the config has no provider %q; %s", text.Line(name, 60), text.Suggest(name, slices.Sorted(maps.Keys(a.cfg.Providers))))
			}
			done := fmt.Sprintf("Removed %s from %s.\n", name, a.paths.Config)
			if wasDefault {
				if _, err := config.Delete(a.paths.Config, []string{"model"}); err != nil {
					return err
				}
				done += a.cfg.Model + " is no longer the default model.\n"
			}
			return a.print(text.Clean(done))
		},
	}
}

func (a *app) providerTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "test [PROVIDER[/MODEL]]", Short: "Try the key, streaming, a tool call and parallel calls", Args: cobra.MaximumNArgs(1),
		Long:              "test sends up to four short requests, to the default model unless another is named.",
		ValidArgsFunction: a.completeProviders,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := ""
			if len(args) > 0 {
				prefix, id, _ := strings.Cut(args[0], "/")
				if _, err := a.providers().Get(prefix); err != nil {
					return err
				}
				name = prefix + "/" + cmp.Or(id, strings.TrimPrefix(a.flags.model.name, prefix+"/"))
			}
			return a.testProvider(cmd.Context(), name)
		},
	}
	cmd.Flags().StringVarP(&a.flags.model.name, "model", "m", "", "test this `MODEL`")
	_ = cmd.RegisterFlagCompletionFunc("model", a.completeModels)
	return cmd
}

// testProvider prints each finding as it comes, and fails if one did.
func (a *app) testProvider(ctx context.Context, name string) error {
	show := func(f provider.Finding) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := a.print(a.safe(f.String()) + "\n"); err != nil || f.Verdict != provider.Failed {
			return err
		}
		return errReported
	}
	m, err := a.openModel(ctx, name)
	if _, misconfigured := errors.AsType[config.Error](err); misconfigured || errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		return show(provider.Failure(err))
	}
	if err := a.print(a.safe("Testing " + m.name + "\n")); err != nil {
		return err
	}
	for f := range m.Model.(*provider.Client).Check(ctx) {
		if err := show(f); err != nil {
			return err
		}
	}
	return nil
}

// completeProviders completes a first argument with the config's providers and the presets.
func (a *app) completeProviders(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 || a.load(true) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completions(a.providers().Names(), typed)
}

// completeModels offers the models that are known without a request or a key command.
func (a *app) completeModels(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if a.load(true) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	set := a.providers()
	var names []string
	for _, p := range set.Configured() {
		for _, m := range set.Known(p) {
			names = append(names, set.Qualify(p, m.ID))
		}
	}
	return completions(names, typed)
}

func completions(names []string, typed string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, typed) || name != text.Line(name, len(name))
	}), cobra.ShellCompDirectiveNoFileComp
}
