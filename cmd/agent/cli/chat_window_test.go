//go:build unix

package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/termtest"
	"github.com/goagent/go-agent/tools"
)

func init() {
	type args struct {
		Text string `json:"text,omitempty"`
	}
	echo := func(_ context.Context, in args) (string, error) { return "result: " + in.Text, nil }
	scriptPrograms["agent-for-chat"] = func() {
		guarded := tools.New("guarded", "Needs approval.", echo)
		guarded.NeedsApproval = func(tools.Call) bool { return true }
		os.Exit(Main(guarded, tools.New("echo", "Repeats text.", echo),
			tools.New("stuck", "Never ends.", func(ctx context.Context, _ args) (string, error) {
				<-ctx.Done()
				return "", ctx.Err()
			}),
			tools.New("chart", "Offers a card.", func(_ context.Context, in args) (tools.Output, error) {
				row := []tools.Cell{{Text: "上海"}, {Bar: &tools.Bar{From: 0.5, To: 1}, Tone: tools.Warm}}
				return tools.Output{Text: "for the model", Card: &tools.Card{Title: "Chart " + in.Text, Rows: [][]tools.Cell{row}}}, nil
			})))
	}
}

const (
	chatKey = "sk-chat-0123456789"
	// escape is Esc as Kitty's protocol sends it, which no later key can turn into Alt.
	escape = "\x1b[27u"
)

// A window is a user at a terminal, with a home and a scripted provider.
type window struct {
	*termtest.Terminal
	t        testing.TB
	cmd      *exec.Cmd
	home     string
	env      []string
	requests chan gjson.Result
	deltas   chan map[string]any // of the reply "manual", which nil ends
	warmed   atomic.Bool
}

// newWindow takes replies as serveProvider does, and also "manual" and "busy".
func newWindow(t testing.TB, replies ...string) *window {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	w := &window{t: t, home: t.TempDir(), requests: make(chan gjson.Result, 100), deltas: make(chan map[string]any, 1000)}
	var served atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/chat/completions" {
			w.warmed.Store(true)
			fmt.Fprint(rw, `{"data":[{"id":"big"},{"id":"small"},{"id":"tiny"}]}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.requests <- gjson.ParseBytes(body)
		switch n := int(served.Add(1)); {
		case n > len(replies):
			http.Error(rw, "the script has no more replies", http.StatusBadRequest)
		case replies[n-1] == "manual":
			w.relay(rw, r)
		case replies[n-1] == "busy":
			rw.Header().Set("Retry-After", "2")
			http.Error(rw, "slow down", http.StatusTooManyRequests)
		default:
			playReply(rw, r, n, replies[n-1])
		}
	}))
	t.Cleanup(server.Close)
	w.write(".config/agent/config.yaml", "model: mock/big\nproviders:\n  mock:\n    base_url: "+server.URL+"/v1\n    api_key: ${MOCK_SECRET}\n"+
		"    models:\n      big: {context: 11000, price: {input: 10, output: 100}}\n")
	w.env = []string{
		"HOME=" + w.home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "MOCK_SECRET=" + chatKey,
		"HTTPS_PROXY=" + server.URL, "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}
	return w
}

func (w *window) relay(rw http.ResponseWriter, r *http.Request) {
	for {
		select {
		case delta := <-w.deltas:
			if delta == nil {
				playReply(rw, r, 0, "say ")
				return
			}
			chunk, _ := json.Marshal(map[string]any{"choices": []any{map[string]any{"delta": delta}}})
			fmt.Fprintf(rw, "data: %s\n\n", chunk)
			rw.(http.Flusher).Flush()
		case <-r.Context().Done():
			return
		}
	}
}

func (w *window) say(s string) { w.deltas <- map[string]any{"content": s} }
func (w *window) endReply()    { w.deltas <- nil }

func (w *window) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *window) write(name, content string) {
	path := filepath.Join(w.home, name)
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	w.check(os.WriteFile(path, []byte(content), 0o700))
}

// run starts the program in a window of 100 by 24.
func (w *window) run(args ...string) *window {
	w.cmd = exec.Command("agent-for-chat", args...)
	w.cmd.Dir, w.cmd.Env = w.home, w.env
	var err error
	w.Terminal, err = termtest.Start(w.cmd, 100, 24)
	w.check(err)
	w.t.Cleanup(w.Close)
	return w
}

// chat runs the program, and waits for its first frame.
func (w *window) chat(args ...string) *window {
	w.t.Helper()
	w.run(args...).see("  mock/")
	return w
}

// see waits for the terminal to show every part.
func (w *window) see(parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if err := w.Await(func(text string) bool { return strings.Contains(text, part) }); err != nil {
			w.t.Fatalf("no %q; %v", part, err)
		}
	}
}

// settle is see, followed by a wait for the chat to be idle.
func (w *window) settle(parts ...string) {
	w.t.Helper()
	w.see(parts...)
	w.check(w.Await(func(text string) bool {
		return !strings.Contains(text, "Esc stops") && !strings.Contains(text, "queued:")
	}))
}

func (w *window) count(part string, want int) {
	w.t.Helper()
	if err := w.Await(func(text string) bool { return strings.Count(text, part) == want }); err != nil {
		w.t.Fatalf("%q is not there %d times; %v", part, want, err)
	}
}

// request returns what the provider was next sent.
func (w *window) request() gjson.Result {
	w.t.Helper()
	select {
	case r := <-w.requests:
		return r
	case <-time.After(20 * time.Second):
		w.t.Fatalf("no request came; the terminal shows:\n%s", w.Text())
		panic("unreachable")
	}
}

// sent checks the next request's messages, the system prompt apart.
func (w *window) sent(want ...string) {
	w.t.Helper()
	var got []string
	for _, m := range w.request().Get("messages").Array()[1:] {
		got = append(got, m.Get("content").String())
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		w.t.Fatalf("the model got %q, want %q", got, want)
	}
}

// caretAt checks that the real cursor shows, in the given column of the row that starts with row.
func (w *window) caretAt(row string, column int) {
	w.t.Helper()
	w.check(w.Await(func(string) (ok bool) {
		w.Inspect(func(e *vt.Emulator) {
			at := e.CursorPosition()
			ok = !e.CursorHidden() && at.X == column && strings.HasPrefix(strings.Split(e.String(), "\n")[at.Y], row)
		})
		return ok
	}))
}

func (w *window) exits(code int) {
	w.t.Helper()
	if got := w.Wait(); got != code {
		w.t.Fatalf("exit code %d, want %d; the terminal shows:\n%s", got, code, w.Text())
	}
}

func BenchmarkFirstFrame(b *testing.B) {
	w := newWindow(b)
	for b.Loop() {
		w.chat()
		b.StopTimer()
		w.Close()
		b.StartTimer()
	}
}
