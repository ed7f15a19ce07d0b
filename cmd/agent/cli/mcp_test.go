package cli

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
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

func TestAStaleListIsUsedAndThenRefreshed(t *testing.T) {
	named := func(name string) tools.Tool {
		return tools.New(name, "", func(context.Context, struct{}) (string, error) { return "", nil })
	}
	var held sync.RWMutex
	var served atomic.Value
	serve := func(name string) {
		handler, err := mcp.Handler(tools.NewRegistry(named(name)), "token")
		if err != nil {
			t.Fatal(err)
		}
		served.Store(handler)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		held.RLock()
		handler := served.Load().(http.Handler)
		held.RUnlock()
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	paths := config.Paths{Cache: t.TempDir()}
	start := func() (*app, func() string) {
		a, r := &app{stderr: t.Output(), getenv: os.Getenv, paths: paths, cfg: &config.Config{
			MCPServers: map[string]config.MCPServer{"lab": {URL: server.URL, Headers: map[string]string{"Authorization": "Bearer token"}}},
		}}, new(tools.Registry)
		a.connectMCP(t.Context(), r, true)
		return a, func() (names string) {
			for _, tool := range r.All() {
				names += tool.Name
			}
			return names
		}
	}
	serve("old")
	a, _ := start()
	a.close()
	backdate(t, a.cacheDir("mcp"), 25*time.Hour)

	serve("new")
	held.Lock()
	a, listed := start()
	if got := listed(); got != "lab_old" {
		t.Errorf("before the server answered, the list was %q", got)
	}
	held.Unlock()
	for i := 0; listed() != "lab_new"; i++ {
		if time.Sleep(5 * time.Millisecond); i == 2000 {
			t.Fatalf("the list is still %s", listed())
		}
	}
	a.close()

	serve("newer")
	a, listed = start()
	if a.close(); listed() != "lab_new" {
		t.Errorf("the next run found %s in the cache", listed())
	}
}

// backdate changes the time in the one cached list in dir, and mends its checksum.
func backdate(t *testing.T, dir string, age time.Duration) {
	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache holds %v", entries)
	}
	data, _ := os.ReadFile(entries[0])
	list := regexp.MustCompile(`\d{4}-[^\x00]+`).ReplaceAll(data[12:], time.Now().Add(-age).AppendFormat(nil, time.RFC3339))
	if err := os.WriteFile(entries[0], append(binary.BigEndian.AppendUint32(data[:8], crc32.ChecksumIEEE(list)), list...), 0o600); err != nil {
		t.Fatal(err)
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
