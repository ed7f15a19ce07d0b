//go:build e2e

package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// listenOn runs cmd until the test ends, and waits for it to take connections.
func listenOn(t *testing.T, cmd *exec.Cmd, port string) {
	t.Helper()
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for range 600 {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil {
			conn.Close()
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatalf("%s never listened", cmd.Path)
}

func TestMCPReferenceServer(t *testing.T) {
	for transport, path := range map[string]string{"stdio": "", "streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(transport, func(t *testing.T) {
			u, target := newUser(t, "OPENAI_API_KEY=sk-planted"), need(t, "MCP_EVERYTHING")
			if path != "" {
				port := freePort(t)
				server := exec.CommandContext(t.Context(), target, transport)
				server.Env = append(os.Environ(), "PORT="+port)
				listenOn(t, server, port)
				target = "http://127.0.0.1:" + port + path
			}
			wantContains(t, u.run("mcp", "add", "ref", target), " tools")
			wantContains(t, u.run("tool", "search", "add two numbers"), "ref_get-sum")
			wantContains(t, u.run("tool", "run", "ref_get-sum", "a=2", "b=40"), "42")
			wantContains(t, u.run("tool", "run", "ref_echo", "message=你好"), "你好")
			wantContains(t, u.run("tool", "run", "ref_get-tiny-image"), "[Image 1]")
			wantContains(t, u.run("tool", "run", "ref_get-structured-content", "location=Chicago"), `"temperature"`)
			if env := u.run("tool", "run", "ref_get-env"); strings.Contains(env, "OPENAI_API_KEY") && path == "" {
				t.Errorf("the server got the provider's key:\n%s", env)
			}
		})
	}
}

func TestMCPPythonClient(t *testing.T) {
	u, port := newUser(t), freePort(t)
	listenOn(t, u.command("mcp", "serve", "--http", port), port)
	token, err := os.ReadFile(filepath.Join(u.home, ".local/share/agent/mcp-token"))
	check(t, err)
	for _, args := range [][]string{
		{agentPath, "mcp", "serve"},
		{"http://127.0.0.1:" + port + "/mcp", strings.TrimSpace(string(token))},
	} {
		client := exec.CommandContext(t.Context(), need(t, "MCP_PYTHON"), append([]string{"testdata/mcp_client.py"}, args...)...)
		client.Env = u.env
		out, err := client.CombinedOutput()
		if err != nil {
			t.Fatalf("%v:\n%s", err, out)
		}
		wantContains(t, string(out), "get_weather", "Asia/Shanghai", "auto result:", "auto error:", "legacy result:", "legacy error:")
	}
}
