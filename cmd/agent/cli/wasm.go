package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/tools"
)

func (a *app) wasmTools() []tools.Tool { return nil }

func (a *app) toolSecretCommand() *cobra.Command {
	return group("secret", "Give a sandboxed tool a secret")
}

// wasmInstall is what 'tool install' was told. taken reports a name in use by any tool.
type wasmInstall struct {
	file, name, capabilities string
	yes                      bool
	taken                    func(name string) bool
}

func (a *app) installWASM(ctx context.Context, in wasmInstall) error { return errors.ErrUnsupported }

func (a *app) removeWASM(name string) (found bool, err error) { return false, nil }

func (a *app) newWASM(name string) error { return errors.ErrUnsupported }
