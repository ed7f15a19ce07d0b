package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) toolSearchCommand() *cobra.Command { return group("search", "Find tools") }
