//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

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
	for line := range strings.Lines(u.run(append([]string{"--json", "--temperature=0", "--max-steps=3"}, args...)...)) {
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
	u.t.Logf("%s\n%s\ntokens: %+v", transcript, got.answer, got.requests)
	return got
}

// want checks that the tool ran with success, on the subject, and that the answer has its fact.
func (got turn) want(t *testing.T, tool, subject, fact string) {
	t.Helper()
	if !slices.ContainsFunc(got.calls, func(c modelEvent) bool { return c.Name == tool && !c.Failed && strings.Contains(c.Text, subject) }) {
		t.Errorf("no call of %s gave a result with %q", tool, subject)
	}
	wantContains(t, got.answer, fact)
}

// The stand-in's coordinates, which are the same whichever language the model asks in.
const tokyo, shanghai, beijing = "35.69", "31.22", "39.91"

// threads is for the model. On a busy machine one is faster than two, which wait for each other.
func threads() string { return cmp.Or(os.Getenv("E2E_THREADS"), "2") }

func TestLlamaCppFoundWithNoConfig(t *testing.T) {
	server := exec.Command("llama-server", "--model", need(t, "E2E_MODEL"), "--jinja", "--ctx-size", "4096", "--parallel", "1", "--threads", threads())
	startServer(t, server, "http://127.0.0.1:8080/health")

	var u *user
	var last turn
	for _, c := range []struct{ question, tool, place, fact string }{
		{"东京现在天气怎么样", "get_weather", tokyo, "17.3"},
		{"上海未来 5 天预报", "get_forecast", shanghai, "23"}, // the fifth day's high
		{"北京空气质量", "get_air_quality", beijing, "137"},
	} {
		u, _ = newModelUser(t)
		last = askModel(u, c.question)
		last.want(t, c.tool, c.place, c.fact)
	}

	// The server's prompt cache shows that each request extends the one before.
	requests := slices.Concat(last.requests, askModel(u, "-c", "Thanks. What is the weather there now?").requests)
	if len(requests) < 3 {
		t.Fatalf("%d requests, want a tool round and another turn", len(requests))
	}
	for i, next := range requests[1:] {
		if sent := requests[i].Input; next.Cached < sent {
			t.Errorf("request %d found %d tokens cached, of the %d that the one before sent", i+2, next.Cached, sent)
		}
	}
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
	modelfile := owner.write("Modelfile", fmt.Sprintf("FROM %s\nPARAMETER num_thread %s\nTEMPLATE \"\"\"%s\"\"\"\n", need(t, "E2E_MODEL"), threads(), template))
	if out, err := ollama("create", "smollm3", "--file", modelfile).CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, out)
	}

	u, _ := newModelUser(t)
	askModel(u, "--tools=get_weather", "What is the weather in Tokyo right now?").want(t, "get_weather", tokyo, "17.3")
}
