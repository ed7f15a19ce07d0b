package cli

import (
	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/tools"
)

func (a *app) declaredTools() []tools.Tool { return nil }

func (a *app) toolInstallCommand() *cobra.Command { return group("install", "Install a tool") }

func (a *app) toolRemoveCommand() *cobra.Command { return group("remove", "Remove a tool") }

func (a *app) toolNewCommand() *cobra.Command { return group("new", "Write a new tool") }
