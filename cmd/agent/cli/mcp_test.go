package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

func init() { scriptPrograms["lab-server"] = labServer }

// labServer is an MCP server with the tools env and weigh, and $ASSAYS more. It
// notes each start, with its arguments, in the file $STARTS.
func labServer() {
	if log, err := os.OpenFile(os.Getenv("STARTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(log, "started", os.Args[1:])
	}
	if reason := os.Getenv("FAIL"); reason != "" {
		fmt.Fprintln(os.Stderr, reason)
		os.Exit(1)
	}
	says := func(name, description, answer string) tools.Tool {
		return tools.New(name, description, func(context.Context, struct{}) (string, error) { return answer, nil })
	}
	dir, _ := os.Getwd()
	r := tools.NewRegistry(
		says("env", "Show the environment.", strings.Join(append(os.Environ(), "in "+dir), "\n")),
		says("weigh", "Weigh a sample. 称量样品", "12 grams"))
	assays, _ := strconv.Atoi(os.Getenv("ASSAYS"))
	for i := range assays {
		_ = r.Add(says(fmt.Sprint("assay", i), "Run an assay.", "done"))
	}
	_ = mcp.Serve(context.Background(), r, os.Stdin, os.Stdout)
}

func TestTheChatDoesNotWaitForServers(t *testing.T) {
	release := make(chan struct{})
	handler, err := mcp.Handler(tools.NewRegistry(tools.New("weigh", "", func(context.Context, struct{}) (string, error) { return "", nil })), "token")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-release
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	a := &app{stderr: t.Output(), getenv: os.Getenv, paths: config.Paths{Cache: t.TempDir()}, cfg: &config.Config{
		MCPServers: map[string]config.MCPServer{"lab": {URL: server.URL, Headers: map[string]string{"Authorization": "Bearer token"}}},
	}}
	defer a.close()
	r := new(tools.Registry)
	a.connectMCP(t.Context(), r, false)
	close(release)
	for i := 0; len(r.All()) == 0; i++ {
		if time.Sleep(5 * time.Millisecond); i == 2000 {
			t.Fatal("the server's tools never joined")
		}
	}
}

func TestMirrorMovesOnlyWhatChanged(t *testing.T) {
	listed := func(name, description string) tools.Tool {
		return tools.Tool{Name: name, Description: description, Source: "server", Unavailable: "-"}
	}
	r := new(tools.Registry)
	update := new(app).mirror(r)
	update([]tools.Tool{listed("edited", "old"), listed("gone", ""), listed("kept", "")})
	update([]tools.Tool{listed("added", ""), listed("edited", "new"), listed("kept", "")})
	if got := r.All(); len(got) != 3 || got[0].Name != "kept" || got[1].Name != "added" || got[2].Description != "new" {
		t.Errorf("got %+v", got)
	}
}
