package cli

import (
	"bytes"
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
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/llm"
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
	output   strings.Builder // all that the runs printed
}

// traces are what each fault leaves in the output, which proves that it struck.
var traces = map[string]string{
	"a stream that is cut":      `"type":"error".*ended early`,
	"a connection that drops":   `"type":"retry".*broke`,
	"a stream that stalls":      `"type":"error".*went silent`,
	"a 429":                     `"type":"retry".*429`,
	"a 5xx":                     `"type":"retry".*502`,
	"a refusal":                 `"type":"error".*401`,
	"a retry after text":        `agent: .*ended early.*trying again`,
	"malformed arguments":       `"tool_end".*"effect".*JSON.*"failed"`,
	"an unknown tool":           `"tool_end".*"unknown".*"failed"`,
	"a tool that panics":        `"tool_end".*"panic".*boom`,
	"a tool that hangs":         `"tool_end".*"hang".*10ms`,
	"a tool that floods":        `"tool_end".*"flood".*xxx.*Cut`,
	"a server that dies":        `"tool_end".*"mortal_die".*exit status 3`,
	"cancellation in a reply":   `"stop now","notes":\{"failed":true.*\n.*"type":"error","text":"context canceled"`,
	"cancellation among calls":  `"tool_end".*effect was not run`,
	"a side effect that is run": `"tool_end".*"effect".*"text":"done"`,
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
		"cut half an", "hang half an", "drop", "cancel", "hang stop now", `fail 429 {"error":"slow down"}`, "fail 502 <html>", `fail 401 {"error":"no"}`,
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

// A stopper is a user who presses Ctrl-C in the middle of a reply.
type stopper context.CancelFunc

func (stop stopper) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(`"delta":`)) && bytes.Contains(p, []byte(`now"`)) { // pieces that arrive together are joined
		stop()
	}
	return len(p), nil
}

// converse runs the turns of one conversation, each as a run of the program. One
// in four is as a script's, which gets only the answer and so can retry more.
func (c *chaos) converse(user, turns int, url string, own []tools.Tool) (codes []int) {
	home := c.t.TempDir()
	config := "idle_timeout: 1s\nmcp_servers: {mortal: {command: mortal-server, args: [" + serverMark() + "]}}\ntools: {allow: ['*']}\n"
	if err := files.Write(filepath.Join(home, ".config/agent/config.yaml"), []byte(config)); err != nil {
		c.t.Error(err)
	}
	env := map[string]string{"HOME": home, "OPENAI_BASE_URL": url, "AGENT_MODEL": "mock"}
	plain := user%4 == 0
	var finished []string
	for turn := range turns {
		question := fmt.Sprintf("q%d.%d", user, turn)
		ctx, cancel := context.WithCancel(c.t.Context())
		c.mu.Lock()
		c.cancels[question] = cancel
		c.mu.Unlock()
		var stdout, stderr strings.Builder
		a := &app{stdin: strings.NewReader(""), stdout: io.MultiWriter(&stdout, stopper(cancel)), stderr: &stderr, getenv: func(name string) string { return env[name] }, own: own}
		code := a.run(ctx, []string{fmt.Sprint("--json=", !plain), "-c", question})
		cancel()
		a.divertNotices(func(string) {}) // a late one must not race with the reading below
		c.mu.Lock()
		c.output.WriteString(stdout.String() + stderr.String())
		c.mu.Unlock()

		answer := "the whole answer to " + question
		answered := stdout.String() == answer+"\n"
		codes, finished = append(codes, code), append(finished, question)
		if answered {
			finished = append(finished, answer)
		} else if plain && stdout.Len() > 0 {
			c.t.Errorf("%s printed %q", question, &stdout)
		}
		for line := range strings.Lines(stdout.String()) {
			var ev jsonEvent
			if json.Unmarshal([]byte(line), &ev) != nil {
				continue
			}
			if answered = ev.Type == "done" && ev.Text == answer; ev.Message != nil {
				finished = append(finished, ev.Message.Text)
			}
		}
		if answered != (code == exitOK) {
			c.t.Errorf("%s exited with %d after %.2000s", question, code, &stdout)
		}
	}
	stored := c.stored(home)
	if plain { // it was shown no more
		stored = slices.DeleteFunc(stored, func(text string) bool { return !slices.Contains(finished, text) })
	}
	if !slices.Equal(stored, finished) {
		c.t.Errorf("user %d finished %.30q\nbut stored %.30q", user, finished, stored)
	}
	return codes
}

// stored returns the text of each message in a home's one conversation.
func (c *chaos) stored(home string) (texts []string) {
	store := history.Store{Dir: filepath.Join(home, ".local/share/agent/history")}
	id, _ := store.Latest()
	conversation, err := store.Load(id)
	if err != nil {
		c.t.Error(err)
		return nil
	}
	var written []llm.Message
	for _, turn := range conversation.Turns {
		written = append(written, turn.Messages...)
	}
	for _, m := range conversation.Messages() {
		texts = append(texts, m.Text)
	}
	// Reading would mend a call that has no result, but only a crash may leave one.
	if len(written) != len(texts) || conversation.Damaged > 0 {
		c.t.Errorf("%d messages and %d damaged lines were written, and %d are valid to send", len(written), conversation.Damaged, len(texts))
	}
	return texts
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
	// The floods are shortened only to keep the search quick.
	output := strings.ReplaceAll(c.output.String(), strings.Repeat("x", 1000), "xxx")
	for fault, trace := range traces {
		if !regexp.MustCompile(trace).MatchString(output) {
			t.Errorf("no run met %s", fault)
		}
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

// serverMark tells this test's servers by their arguments, even as orphans.
func serverMark() string { return fmt.Sprintf("of-test-%d.", os.Getpid()) }

// resources counts this process's goroutines, descriptors and children.
func resources() [3]int {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	children := 0
	for _, path := range statuses {
		status, _ := os.ReadFile(path)
		arguments, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())) || strings.Contains(string(arguments), serverMark()) {
			children++
		}
	}
	descriptors, _ := os.ReadDir("/proc/self/fd") // last, as a first read opens the poller's
	return [3]int{runtime.NumGoroutine(), len(descriptors), children}
}
