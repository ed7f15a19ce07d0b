package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

const mcpTokenVariable = "AGENT_MCP_TOKEN"

func (a *app) mcpServeCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use: "serve", Short: "Offer the tools to other programs", Args: cobra.NoArgs,
		Long: "Serve the tools on standard input and output, or over HTTP with a token:\n" +
			mcpTokenVariable + ", or else one that is made and kept in a file.\nTools that need approval are served only if they are allowed.",
		Example: `  agent mcp serve --allow fetch_page
  agent mcp serve --http 8765`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("http") {
				return a.serveMCPOverHTTP(cmd.Context(), address)
			}
			os.Stdout = os.Stderr // a Go tool that prints would break the stream
			r, err := a.servedTools(cmd.Context(), nil)
			if err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), r, a.stdin, a.stdout)
		},
	}
	set := cmd.Flags()
	set.StringVar(&address, "http", "", "listen on this `[HOST:]PORT`; the host is 127.0.0.1 unless given")
	set.StringSliceVarP(&a.flags.tools, "tools", "t", nil, "serve only the tools that match these `GLOBS`")
	set.StringSliceVar(&a.flags.allow, "allow", nil, "serve the tools that match these `GLOBS` although they need approval")
	return cmd
}

// servedTools is the registry without the servers whose tools would all be
// withheld, or that would lead back to this process.
func (a *app) servedTools(ctx context.Context, listening *net.TCPAddr) (*tools.Registry, error) {
	startedBySelf := slices.Contains(strings.Split(a.getenv(mcpParents), "\n"), a.paths.Config)
	allowed := slices.Concat(a.cfg.Tools.Allow, a.flags.allow)
	var withheld []string
	for _, name := range a.mcpNames() {
		entry := a.cfg.MCPServers[name]
		address, _, _ := config.Expand(entry.URL, a.getenv)
		switch {
		case entry.Disabled || startedBySelf || listening != nil && isServedAt(address, listening):
		case mayMatch(allowed, mcp.Prefix(name)):
			continue
		default:
			withheld = append(withheld, mcp.Prefix(name)+"*")
		}
		entry.Disabled = true
		a.cfg.MCPServers[name] = entry
	}
	r, err := a.registry(ctx, true)
	if err != nil {
		return nil, err
	}
	if withheld = append(mcp.Withheld(r), withheld...); len(withheld) > 0 {
		a.notify("not served without --allow: %s", text.Line(strings.Join(withheld, ", "), 300))
	}
	return r, nil
}

func isServedAt(address string, listening *net.TCPAddr) bool {
	u, err := url.Parse(address)
	if err != nil || u.Port() != fmt.Sprint(listening.Port) {
		return false
	}
	ip := net.ParseIP(u.Hostname())
	return u.Hostname() == "localhost" || ip.IsLoopback() || ip.Equal(listening.IP)
}

func (a *app) serveMCPOverHTTP(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		port = address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return usageError("--http takes a port, or a host and a port, such as 8765 or 127.0.0.1:8765")
	}
	token, origin, err := a.mcpToken()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return fmt.Errorf("%w; give --http another address", err)
	}
	defer listener.Close()
	r, err := a.servedTools(ctx, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}
	handler, err := mcp.Handler(r, token)
	if err != nil {
		return err
	}
	a.notify("serving at http://%s/mcp with the bearer token in %s", listener.Addr(), origin)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	return server.Serve(listener)
}

// mcpToken also says where the token is, so that it need not be printed.
func (a *app) mcpToken() (token, origin string, err error) {
	if token = strings.TrimSpace(a.getenv(mcpTokenVariable)); token != "" {
		return token, mcpTokenVariable, nil
	}
	path := filepath.Join(a.paths.Data, "mcp-token")
	token, err = files.ReadText(path, 4096)
	if token = strings.TrimSpace(token); token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		token = rand.Text()
		err = files.Write(path, []byte(token+"\n"))
	}
	return token, path, err
}
