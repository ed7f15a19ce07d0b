package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/wasm"
)

func (a *app) toolSecretCommand() *cobra.Command {
	set := &cobra.Command{
		Use:   "set TOOL NAME",
		Short: "Give a tool a secret, typed unseen or piped in",
		Example: `  agent tool secret set github_tool github_token
  pass show github | agent tool secret set github_tool github_token`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 || len(args) == 2 && strings.Contains(args[1], "=") {
				return errors.New("a secret is never an argument, which others can see; leave it out to be asked, or pipe it in")
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.setSecret(cmd.Context(), args[0], args[1]) },
	}
	list := &cobra.Command{
		Use: "list TOOL", Short: "List a tool's secrets, without their values", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.listSecrets(args[0]) },
	}
	remove := &cobra.Command{
		Use: "remove TOOL NAME", Short: "Take a secret away from a tool", Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := a.wasmStore().RemoveSecret(args[0], args[1]); err != nil {
				return usageError("%w", err)
			}
			return a.print(fmt.Sprintf("Removed %s from %s.\n", args[1], args[0]))
		},
	}
	return group("secret", "Manage the secrets of sandboxed tools", set, list, remove)
}

func (a *app) setSecret(ctx context.Context, tool, name string) error {
	store := a.wasmStore()
	secrets, err := store.Secrets(tool)
	if err != nil {
		return usageError("%w", err)
	}
	var value string
	if isTerminal(a.stdin) {
		if i := slices.IndexFunc(secrets, func(s wasm.Secret) bool { return s.Name == name }); i >= 0 && secrets[i].Hint != "" {
			a.notify("%s says: %s", tool, secrets[i].Hint)
		}
		value, err = a.askSecret(ctx, name+" (hidden): ")
	} else {
		value, err = a.readSecret(ctx)
	}
	if err != nil {
		return err
	}
	if err := store.SetSecret(tool, name, value); err != nil {
		return usageError("%w", err)
	}
	return a.print(fmt.Sprintf("Stored %s for %s.\n", name, tool))
}

func (a *app) readSecret(ctx context.Context) (string, error) {
	data, err := await(ctx, func() ([]byte, error) { return files.ReadAll(a.stdin, 4*wasm.MaxSecret) })
	var value string
	if err == nil {
		value, err = text.Decode(data)
	}
	if err != nil {
		return "", usageError("the secret is %w", err)
	}
	return strings.TrimSpace(value), nil
}

func (a *app) listSecrets(tool string) error {
	secrets, err := a.wasmStore().Secrets(tool)
	if err != nil {
		return usageError("%w", err)
	}
	var rows [][]string
	for _, secret := range secrets {
		state := "not set"
		if secret.Set {
			state = "set"
		} else if secret.Required {
			state = "missing"
		}
		rows = append(rows, []string{secret.Name, state, secret.Hint})
	}
	return a.printTable(rows)
}
