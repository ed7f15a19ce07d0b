package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) providerCommand() *cobra.Command { return group("provider", "Manage providers") }

func (a *app) modelsCommand() *cobra.Command { return group("models", "List models") }
