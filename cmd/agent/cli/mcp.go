package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/tools"
)

func (a *app) mcpCommand() *cobra.Command { return group("mcp", "Use MCP servers, or be one") }

func (a *app) connectMCP(ctx context.Context, r *tools.Registry, wait bool) {}
