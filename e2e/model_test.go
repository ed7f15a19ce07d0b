//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/llm"
)

// A turn is what the real model did with one question.
type turn struct {
	calls    []modelEvent
	requests []llm.Usage
	answer   string
}

type modelEvent struct {
	Type, Name, Text string
	Args             json.RawMessage
	Failed           bool
	Usage            llm.Usage
}

// askModel runs one turn at temperature 0, and logs its transcript.
func askModel(u *user, args ...string) (got turn) {
	u.t.Helper()
	transcript := "\n> " + args[len(args)-1]
	r := u.try(append([]string{"--json", "--temperature=0", "--max-steps=2"}, args...)...)
	for line := range strings.Lines(r.stdout) {
		var ev modelEvent
		check(u.t, json.Unmarshal([]byte(line), &ev))
		switch {
		case ev.Type == "tool_end":
			got.calls = append(got.calls, ev)
			transcript += fmt.Sprintf("\n%s %s\n| %s", ev.Name, ev.Args, strings.ReplaceAll(ev.Text, "\n", "\n| "))
		case ev.Type == "message" && ev.Usage.Input > 0:
			got.requests = append(got.requests, ev.Usage)
		case ev.Type == "done":
			got.answer = ev.Text
		}
	}
	u.t.Logf("%s\n%s%s\ntokens: %+v", transcript, got.answer, r.stderr, got.requests)
	return got
}

// want checks that the tool was reached, and that the answer has its fact.
func (got turn) want(t *testing.T, tool, subject, fact string) {
	t.Helper()
	got.reached(t, tool, subject)
	wantContains(t, got.answer, fact)
}

// reached checks that the tool ran with success, on the subject.
func (got turn) reached(t *testing.T, tool, subject string) {
	t.Helper()
	if !slices.ContainsFunc(got.calls, func(c modelEvent) bool { return c.Name == tool && !c.Failed && strings.Contains(c.Text, subject) }) {
		t.Errorf("no call of %s gave a result with %q", tool, subject)
	}
}

// The stand-in's coordinates, which are the same whichever language the model asks in.
const tokyo, shanghai, beijing = "35.69", "31.22", "39.91"

// llamaSettings suit a llama.cpp built without AVX, which is slow to read a 16-bit cache.
var llamaSettings = []string{"LLAMA_ARG_CTX_SIZE=4096", "LLAMA_ARG_CACHE_TYPE_K=f32", "LLAMA_ARG_CACHE_TYPE_V=f32", "OMP_WAIT_POLICY=passive"}

func TestLlamaCppFoundWithNoConfig(t *testing.T) {
	server := exec.Command("llama-server", "--model", need(t, "E2E_MODEL"), "--jinja", "--parallel", "1")
	server.Env = newUser(t, llamaSettings...).env
	startServer(t, server, "http://127.0.0.1:8080/health")

	// This model is not trained on Chinese, so what it then says is logged and not judged.
	u, _ := newModelUser(t)
	askModel(u, "北京空气质量").reached(t, "get_air_quality", beijing)
	askModel(u, "上海未来 5 天预报").reached(t, "get_forecast", shanghai)
	last := askModel(u, "东京现在天气怎么样")
	last.reached(t, "get_weather", tokyo)

	// The server's prompt cache shows that each request extends the one before.
	requests := slices.Concat(last.requests, askModel(u, "-c", "Say only: one").requests, continueChat(u, "Say only: two", "Say only: three"))
	t.Logf("over a tool round, -c and two turns of the chat: %+v", requests)
	if len(requests) < 5 {
		t.Fatal("some requests are missing")
	}
	for i, next := range requests[1:] {
		if sent := requests[i].Input; next.Cached < sent {
			t.Errorf("request %d found %d tokens cached, of the %d that the one before sent", i+2, next.Cached, sent)
		}
	}
}

// continueChat types messages into "agent -c", and returns what llama.cpp counted for each request.
func continueChat(u *user, messages ...string) (requests []llm.Usage) {
	counts := make(chan llm.Usage, 100)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:8080"})
	spy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		proxy.ServeHTTP(reply, r)
		for line := range strings.Lines(reply.Body.String()) {
			if usage := gjson.Get(strings.TrimPrefix(line, "data: "), "usage"); usage.IsObject() {
				counts <- llm.Usage{Input: int(usage.Get("prompt_tokens").Int()), Cached: int(usage.Get("prompt_tokens_details.cached_tokens").Int())}
			}
		}
		_, _ = reply.Body.WriteTo(w)
	}))
	u.t.Cleanup(spy.Close)

	chat := newPane(u, "env LLAMACPP_BASE_URL="+spy.URL+"/v1 "+agentPath+" -c --temperature=0")
	chat.await("SmolLM3")
	for _, message := range messages {
		chat.tmux("send-keys", message, "Enter")
		select {
		case usage := <-counts:
			requests = append(requests, usage)
		case <-time.After(5 * time.Minute):
			u.t.Fatalf("no reply to %q:\n%s", message, chat.await(""))
		}
	}
	return requests
}

func TestOllamaFoundWithNoConfig(t *testing.T) {
	owner := newUser(t)
	ollama := func(args ...string) *exec.Cmd {
		cmd := exec.Command("ollama", args...)
		cmd.Env = owner.env
		return cmd
	}
	startServer(t, ollama("serve"), "http://127.0.0.1:11434")
	template, err := os.ReadFile("testdata/ollama.tmpl")
	check(t, err)
	modelfile := owner.write("Modelfile", fmt.Sprintf("FROM %s\nPARAMETER num_thread %d\nTEMPLATE \"\"\"%s\"\"\"\n", need(t, "E2E_MODEL"), runtime.NumCPU(), template))
	if out, err := ollama("create", "smollm3", "--file", modelfile).CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, out)
	}

	u, _ := newModelUser(t)
	askModel(u, "--tools=get_weather", "What is the weather in Tokyo right now?").want(t, "get_weather", tokyo, "17.3")
}
