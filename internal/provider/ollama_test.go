package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

func TestOllamaHost(t *testing.T) {
	for value, want := range map[string]string{
		"box": "http://box:11434/v1", ":9": "http://localhost:9/v1", "[::]:9": "http://localhost:9/v1",
		"::1": "http://[::1]:11434/v1", "https://box/": "https://box/v1", "http://box:9/v1": "http://box:9/v1",
	} {
		if got := ollamaURL(value); got != want {
			t.Errorf("ollamaURL(%q) = %q, want %q", value, got, want)
		}
	}
}

func TestAPromptThatOllamaCut(t *testing.T) {
	english, chinese := strings.Repeat("It may rain. ", 1200), strings.Repeat("明天可能会下雨。", 1000)
	for _, c := range []struct {
		model, prompt string
		read          int
		cut           bool
	}{
		{"ollama/m", english, 2050, true},
		{"ollama/m", chinese, 2050, true},
		{"ollama/m", english, 4800, false},
		{"ollama/m", chinese, 4000, false},
		{"ollama/m", english, 1, false},
		{"ollama/m", strings.Repeat("=", 100_000), 2050, false},
		{"vllm/m", english, 2050, false},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"choices":[{"message":{"content":"Hello"}}],"usage":{"prompt_tokens":%d}}`, c.read)
		})
		s, _ := newSet(t, "OLLAMA_HOST="+url+" VLLM_BASE_URL="+url, "")
		client, _ := open(t, s, c.model)
		var last llm.Event
		var err error
		for ev, failure := range client.Stream(t.Context(), llm.Request{Messages: []llm.Message{llm.User(c.prompt)}}) {
			last, err = ev, failure
		}
		if _, done := last.(llm.Done); done == c.cut || c.cut && !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
			t.Errorf("%s read %d tokens of %.12q: got %v", c.model, c.read, c.prompt, err)
		}
	}
}
