package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Test files add to these in init: programs for scripts to exec, and script commands.
var (
	scriptPrograms = map[string]func(){"agent": func() { os.Exit(Main()) }}
	scriptCommands = map[string]func(*testscript.TestScript, bool, []string){"provider": serveProvider, "status": expectStatus, "bytes": writeBytes}
)

func TestMain(m *testing.M) { testscript.Main(m, scriptPrograms) }

// TestScripts runs the program as a user would, with $WORK/home as the home.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: scriptCommands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("USERPROFILE", env.Getenv("HOME"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			// A request that a script forgot to redirect must fail here, not leave the machine.
			offline := httptest.NewServer(http.NotFoundHandler())
			env.Defer(offline.Close)
			env.Setenv("HTTPS_PROXY", offline.URL)
			env.Setenv("HTTP_PROXY", offline.URL)
			return nil
		},
	})
}

// expectStatus is "status CODE PROGRAM ARGS...": exec, with the exit code checked.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// writeBytes is "bytes FILE TEXT", for what an archive cannot hold. TEXT has Go escapes.
func writeBytes(ts *testscript.TestScript, _ bool, args []string) {
	data, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[0]), []byte(data), 0o600)))
}

// serveProvider is "provider FILE". It starts a provider that plays one line of
// FILE to each request, and points the OPENAI variables and $URL at it. Request N
// is saved as request-N.json, and its headers as headers-N.txt. A line is one of:
//
//	say TEXT                        TEXT may hold Go escapes
//	call NAME JSON [&& NAME JSON]
//	cut TEXT                        the stream ends early
//	hang TEXT                       the stream stays open
//	fail STATUS BODY
func serveProvider(ts *testscript.TestScript, _ bool, args []string) {
	lines, dir := strings.Split(strings.TrimSpace(ts.ReadFile(args[0])), "\n"), ts.MkAbs(".")
	var mu sync.Mutex
	served := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/chat/completions" {
			http.NotFound(w, r)
			return
		}
		mu.Lock()
		served++
		n := served
		mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		var headers strings.Builder
		_ = r.Header.Write(&headers)
		_ = os.WriteFile(filepath.Join(dir, fmt.Sprintf("request-%d.json", n)), body, 0o600)
		_ = os.WriteFile(filepath.Join(dir, fmt.Sprintf("headers-%d.txt", n)), []byte(headers.String()), 0o600)
		line := `fail 400 {"error":{"message":"the script has no more replies"}}`
		if n <= len(lines) {
			line = lines[n-1]
		}
		playReply(w, r, n, line)
	}))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL+"/v1")
	ts.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	ts.Setenv("OPENAI_API_KEY", "sk-script-0123456789")
	ts.Setenv("AGENT_MODEL", "mock")
}

func playReply(w http.ResponseWriter, r *http.Request, n int, line string) {
	type object = map[string]any
	send := func(delta object, finish any) {
		chunk, _ := json.Marshal(object{"choices": []object{{"delta": delta, "finish_reason": finish}}})
		fmt.Fprintf(w, "data: %s\n\n", chunk)
		w.(http.Flusher).Flush()
	}
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "fail":
		code, body, _ := strings.Cut(rest, " ")
		status, _ := strconv.Atoi(code)
		w.Header().Set("Retry-After-Ms", "1")
		http.Error(w, body, status)
		return
	case "call":
		for i, call := range strings.Split(rest, " && ") {
			name, arguments, _ := strings.Cut(call, " ")
			send(object{"tool_calls": []object{{"index": i, "id": fmt.Sprintf("call_%d_%d", n, i), "function": object{"name": name, "arguments": arguments}}}}, nil)
		}
	default:
		if unquoted, err := strconv.Unquote(`"` + rest + `"`); err == nil {
			rest = unquoted
		}
		for word := range strings.SplitAfterSeq(rest, " ") {
			send(object{"content": word}, nil)
		}
	}
	switch verb {
	case "hang":
		<-r.Context().Done()
	case "say", "call":
		send(object{}, "stop")
		fmt.Fprint(w, `data: {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10}}`+"\n\ndata: [DONE]\n\n")
	}
}
