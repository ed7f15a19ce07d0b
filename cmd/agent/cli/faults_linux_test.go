package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

func init() {
	scriptPrograms["mortal-server"] = func() {
		die := tools.New("die", "Exit.", func(context.Context, struct{}) (string, error) { os.Exit(3); return "", nil })
		_ = mcp.Serve(context.Background(), tools.NewRegistry(die), os.Stdin, os.Stdout)
	}
}

// chaos is a provider and tools that misbehave. What happens to a question's nth
// request depends on those two alone, so every run meets the same faults.
type chaos struct {
	t *testing.T

	mu       sync.Mutex
	requests map[string]int
	effects  map[string]int
	cancels  map[string]context.CancelFunc
	serial   int
}

func (c *chaos) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	messages, ok := validHistory(c.t, body)
	if !ok {
		return
	}
	var question string
	for _, m := range messages {
		if m.Role == "user" { // unanswered questions may be joined
			question = m.Content[strings.LastIndex(m.Content, "q"):]
		}
	}
	c.mu.Lock()
	c.requests[question]++
	c.serial++
	n, serial, cancel := c.requests[question], c.serial, c.cancels[question]
	c.mu.Unlock()

	seed := fnv.New64()
	fmt.Fprint(seed, question)
	effect := fmt.Sprintf(`effect {"Token":"%s/%d"}`, question, n)
	lines := []string{
		"cut half an", "hang half an", "drop", "cancel", `fail 429 {"error":"slow down"}`, "fail 502 <html>", `fail 401 {"error":"no"}`,
		"call " + effect, "call " + effect + " && panic {} && hang {}", "call flood {}", `call effect {"Token":`, "call unknown {}",
		"call mortal_die {}", fmt.Sprintf(`call interrupt {"Token":%q} && %s`, question, effect),
	}
	line := "say the whole answer to " + question
	if i := rand.New(rand.NewPCG(seed.Sum64(), uint64(n))).IntN(2 * len(lines)); i < len(lines) {
		line = lines[i]
	}
	switch line {
	case "drop":
		fmt.Fprintf(w, `data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"effect","arguments":"{\"Token\":\"dropped\"}"}}]}}]}`+"\n\n")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	case "cancel":
		cancel()
		line = "hang half an"
	}
	playReply(w, r, serial, line)
}

func (c *chaos) tools() []tools.Tool {
	tool := func(name string, fn func(ctx context.Context, token string) string, options ...tools.Option) tools.Tool {
		return tools.New(name, "Misbehave.", func(ctx context.Context, in struct {
			Token string `json:",omitempty"`
		}) (string, error) {
			return fn(ctx, in.Token), ctx.Err()
		}, options...)
	}
	locked := func(fn func(token string)) func(context.Context, string) string {
		return func(_ context.Context, token string) string {
			c.mu.Lock()
			defer c.mu.Unlock()
			fn(token)
			return "done"
		}
	}
	return []tools.Tool{
		tool("effect", locked(func(token string) { c.effects[token]++ })),
		tool("interrupt", locked(func(question string) { c.cancels[question]() })),
		tool("panic", func(context.Context, string) string { panic("boom") }, tools.ReadOnly()),
		tool("hang", func(ctx context.Context, _ string) string { <-ctx.Done(); return "" }, tools.ReadOnly(), tools.Timeout(10*time.Millisecond)),
		tool("flood", func(context.Context, string) string { return strings.Repeat("x", 2*tools.MaxResult) }),
	}
}

// converse runs the turns of one conversation, each as a run of the program.
func (c *chaos) converse(user, turns int, url string, own []tools.Tool) (codes []int) {
	home := c.t.TempDir()
	config := "idle_timeout: 1s\nmcp_servers: {mortal: {command: mortal-server}}\ntools: {allow: ['*']}\n"
	if err := files.Write(filepath.Join(home, ".config/agent/config.yaml"), []byte(config)); err != nil {
		c.t.Error(err)
	}
	env := map[string]string{"HOME": home, "OPENAI_BASE_URL": url, "AGENT_MODEL": "mock"}
	var finished []string
	for turn := range turns {
		question := fmt.Sprintf("q%d.%d", user, turn)
		ctx, cancel := context.WithCancel(c.t.Context())
		c.mu.Lock()
		c.cancels[question] = cancel
		c.mu.Unlock()
		var stdout strings.Builder
		a := &app{stdin: strings.NewReader(""), stdout: &stdout, stderr: io.Discard, getenv: func(name string) string { return env[name] }, own: own}
		code := a.run(ctx, []string{"--json", "-c", question})
		cancel()

		codes, finished = append(codes, code), append(finished, question)
		var last jsonEvent
		for line := range strings.Lines(stdout.String()) {
			if last = (jsonEvent{}); json.Unmarshal([]byte(line), &last) == nil && last.Message != nil {
				finished = append(finished, last.Message.Text)
			}
		}
		if answered := last.Type == "done" && last.Text == "the whole answer to "+question; answered != (code == exitOK) {
			c.t.Errorf("%s exited with %d after %+v", question, code, last)
		}
	}
	store := history.Store{Dir: filepath.Join(home, ".local/share/agent/history")}
	id, _ := store.Latest()
	var stored []string
	if conversation, err := store.Load(id); err == nil {
		for _, m := range conversation.Messages() {
			stored = append(stored, m.Text)
		}
	}
	if !slices.Equal(stored, finished) {
		c.t.Errorf("user %d finished %.30q\nbut stored %.30q", user, finished, stored)
	}
	return codes
}

func TestThousandTurnsUnderFaults(t *testing.T) {
	before := resources()
	c := &chaos{t: t, requests: map[string]int{}, effects: map[string]int{}, cancels: map[string]context.CancelFunc{}}
	server, own := httptest.NewServer(c), c.tools()
	codes := make([][]int, 50)
	var wg sync.WaitGroup
	for user := range codes {
		wg.Go(func() { codes[user] = c.converse(user, 20, server.URL, own) })
	}
	wg.Wait()
	server.Close()
	httpx.Client().CloseIdleConnections()

	if seen := slices.Compact(slices.Sorted(slices.Values(slices.Concat(codes...)))); !slices.Equal(seen, []int{exitOK, exitFailure, exitInterrupted}) {
		t.Errorf("the exit codes were %v", seen)
	}
	for token, runs := range c.effects {
		if runs > 1 || token == "dropped" {
			t.Errorf("the call %s ran %d times", token, runs)
		}
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		after := resources()
		if after[0] <= before[0] && after[1] <= before[1] && after[2] <= before[2] {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("goroutines, descriptors and children went from %v to %v", before, after)
		}
	}
}

// resources counts this process's goroutines, descriptors and children.
func resources() [3]int {
	descriptors, _ := os.ReadDir("/proc/self/fd")
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	children := 0
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())) {
			children++
		}
	}
	return [3]int{runtime.NumGoroutine(), len(descriptors), children}
}
