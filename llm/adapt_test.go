package llm_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/llm"
)

var picture = []llm.Image{{MediaType: "image/png", Data: []byte("png")}}

// refusing answers with an error for as long as a request has something at path.
func refusing(path string, a answer) *server {
	return &server{answer: func(_ int, req gjson.Result) answer {
		if req.Get(path).Exists() {
			return a
		}
		return says("Hi")
	}}
}

func TestRefusals(t *testing.T) {
	req := question()
	req.System = "Be brief."
	req.Messages = append(append(req.Messages, called("toolu_01AbCdEfGh")...), llm.User("Go on."))
	req.Messages[2].Images = picture
	cfg := llm.Config{
		Temperature: new(0.0), TopP: new(0.9), MaxTokens: 9999, ReasoningEffort: "high",
		ExtraBody: map[string]any{"enable_thinking": false, "seed": 1, "provider": map[string]any{"zdr": true}},
	}
	for _, c := range []struct {
		status        int
		words         string
		refused, then string // a path that must go, and one that must come
		notice        string
	}{
		{400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.", "max_tokens", "max_completion_tokens", ""},
		{400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", "max_tokens", "temperature", "max_tokens"},
		{400, "'max_tokens' is too large: 9999. This model's maximum context length is 4096 tokens", "max_tokens", "temperature", "max_tokens"},
		{400, "API 调用参数有误，请检查文档。", "stream_options", "temperature", ""},
		{400, "invalid temperature: only 1 is allowed for this model", "temperature", "top_p", "temperature"},
		{400, `Unknown name "topP": Cannot find field.`, "top_p", "temperature", "top_p"},
		{400, "Model m does not support parameter reasoningEffort.", "reasoning_effort", "tools", "reasoning_effort"},
		{400, "'reasoning_effort' does not support 'high'. Supported values are: 'none', 'low'.", "reasoning_effort", "tools", "reasoning_effort"},
		{400, "Provider returned error: Unrecognized request argument supplied: seed", "seed", "provider", "seed"},
		{500, "upstream: property 'enable_thinking' is unsupported", "enable_thinking", "stream", "enable_thinking"},
		{200, "invalid_request_error: stream_options is not allowed", "stream_options", "stream", ""},
		{400, `Unknown parameter: 'stream_options.include_usage'.`, "stream_options", "stream", ""},
		{400, `include_usage is not supported`, "stream_options", "stream", ""},
		{400, "Your organization must be verified to stream this model.", "stream", "tools", ""},
		{500, "Cannot use tools with stream", "stream", "tools", ""},
		{400, "Tools with reasoning_effort are not supported; set reasoning_effort to 'none'.", `[@this].#(reasoning_effort!="none")`, "tools", "reasoning off"},
		{400, `Unknown name "minimum" at 'tools[0].function_declarations[0]'`, "tools.0.function.parameters.properties.days.minimum", "tools.0.function.parameters.properties.days.description", ""},
		{404, "No endpoints found that support tool use.", "tools", `messages.#(content%"*Called the tool*")`, "without them"},
		{400, "Function calling is not enabled for models/gemma", "tools", "messages", "without them"},
		{400, "Tool call id was toolu_01AbCdEfGh but must be a-z, A-Z, 0-9, with a length of 9.", `messages.#(tool_call_id%"toolu*")`, `messages.#(tool_call_id%"?????????")`, ""},
		{400, "Unexpected role 'user' after role 'tool'", `[messages.4].#(role=="user")`, `messages.5`, ""},
		{500, "Conversation roles must alternate user/assistant/user/assistant/...", `[messages.4].#(role=="user")`, `messages.5`, ""},
		{400, "System role not supported", `messages.#(role=="system")`, `messages.#(content%"Be brief.*hi")`, ""},
		{400, "messages: text content blocks must be non-empty", `messages.#(content==~*)#|#(content=="")#|#(content!=~null).tool_calls`, "messages.2.content", ""},
		{400, "function_response.name: Name cannot be empty.", `[messages.3].#(name!=~*)`, "messages.3.name", ""},
		{400, "thinking is enabled but reasoning_content is missing in assistant tool call message at index 2", `[messages.2].#(reasoning_content!=~*)`, "messages.2.reasoning_content", ""},
		{400, "Function call is missing a thought_signature in functionCall parts.", `messages.2.tool_calls.#(extra_content!=~*)`, "messages.2.tool_calls.0.extra_content", ""},
		{500, "image input is not supported - hint: you may need to provide the mmproj", "messages.4.content.1.image_url", `messages.#(content%"*image was left out*")`, "images"},
		{400, "unknown variant `image_url`, expected `text`", "messages.4.content.1.image_url", "tools", "images"},
	} {
		t.Run(c.words, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := refusing(c.refused, refusal(c.status, message(c.words)))
				cfg.CacheDir = t.TempDir()
				for _, requests := range []int{2, 3} { // the second client, like a later run, has nothing to learn
					client := s.client(cfg)
					got := ask(client, req)
					if got.text != "Hi" || len(s.requests) != requests || !s.sent().Get(c.then).Exists() {
						t.Fatalf("got %+v after %d requests, the last being %s", got, len(s.requests), s.sent().Raw)
					}
					if told := strings.Join(got.notices, "\n"); len(got.notices) != min(len(c.notice), 1) || !strings.Contains(told, c.notice) {
						t.Errorf("told %q", told)
					}
					checkHistory(t, s.sent())
				}
			})
		})
	}
}

func TestWhatIsRemembered(t *testing.T) {
	dir := t.TempDir()
	s := refusing("[@this].#(temperature>1)", refusal(400, message("temperature must be at most 1")))
	client := s.client(llm.Config{CacheDir: dir, Temperature: new(1.5)})
	if first, second := ask(client, question()), ask(client, question()); len(first.notices) != 1 || len(second.notices) != 0 {
		t.Errorf("told %q, then %q", first.notices, second.notices)
	}
	if ask(s.client(llm.Config{CacheDir: dir, Temperature: new(0.5)}), question()); s.sent().Get("temperature").Num != 0.5 {
		t.Errorf("another value was dropped too: %s", s.sent().Raw)
	}
	s = serve(says("Hi"))
	if ask(s.client(llm.Config{CacheDir: dir, Model: "other", Temperature: new(1.5)}), question()); !s.sent().Get("temperature").Exists() {
		t.Error("another model's setting was dropped too")
	}

	// A change that did not help is forgotten.
	s = serve(refusal(400, message("stream_options is wrong")))
	ask(s.client(llm.Config{CacheDir: dir}), question())
	if s.requests = nil; ask(s.client(llm.Config{CacheDir: dir}), question()).err == nil || !s.requests[0].Get("stream_options").Exists() {
		t.Errorf("sent %s", s.requests[0].Raw)
	}
}

func TestToolsAreOfferedAgain(t *testing.T) {
	for name, between := range map[string]func(*llm.Client){
		"after an hour": func(*llm.Client) { time.Sleep(time.Hour) },
		"after Forget":  (*llm.Client).Forget,
	} {
		synctest.Test(t, func(t *testing.T) {
			cfg, mended := llm.Config{CacheDir: t.TempDir()}, serve(says("Hi"))
			ask(refusing("tools", refusal(400, message("m does not support tools"))).client(cfg), question())
			if ask(mended.client(cfg), question()); mended.sent().Get("tools").Exists() {
				t.Error("the refusal was not remembered")
			}
			between(mended.client(cfg))
			if ask(mended.client(cfg), question()); !mended.sent().Get("tools").Exists() {
				t.Errorf("no tools %s", name)
			}
		})
	}
}

func TestAServerThatChangesItsMind(t *testing.T) {
	cfg := llm.Config{CacheDir: t.TempDir(), MaxTokens: 5}
	ask(refusing("max_tokens", refusal(400, message("max_tokens is not supported"))).client(cfg), question())
	s := refusing("max_completion_tokens", refusal(400, message("Bad request.")))
	if got := ask(s.client(cfg), question()); got.text != "Hi" || s.sent().Get("max_tokens").Num != 5 {
		t.Errorf("got %+v from %s", got, s.sent().Raw)
	}
}

func TestRefusalsThatStand(t *testing.T) {
	withImage := question()
	withImage.Messages[0].Images = picture
	for words, want := range map[string]string{
		`"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`: "--enable-auto-tool-choice",
		"tools param requires --jinja flag":    "--jinja",
		"This model does not support images.":  "choose a model that does",
		"Provider returned error: stream lost": "stream lost",
	} {
		s := serve(refusal(400, message(words)))
		got := ask(s.client(llm.Config{ExtraBody: map[string]any{"provider": "x"}}), withImage)
		if got.err == nil || !strings.Contains(got.err.Error(), want) || len(s.requests) != 1 {
			t.Errorf("%s: got %v after %d requests", words, got.err, len(s.requests))
		}
	}
}

func TestEchoesThatAreRefused(t *testing.T) {
	for _, c := range []struct{ words, refused string }{
		{"'messages.1': property 'reasoning_details' is unsupported", "messages.1.reasoning_details"},
		{"name: Field required; reasoning_content: Extra inputs are not permitted", "messages.1.reasoning_content"},
		{"Extra inputs are not permitted", "messages.1.tool_calls.0.extra_content"},
		{"Invalid `signature` in `thinking` block", "messages.1.reasoning_details"},
	} {
		req := question()
		req.Messages = append(req.Messages, ask(serve(thoughtful).client(llm.Config{}), req).Message)
		s := refusing(c.refused, refusal(400, message(c.words)))
		if got := ask(s.client(llm.Config{}), req); got.text != "Hi" || len(s.requests) != 2 || !s.sent().Get("stream_options").Exists() {
			t.Errorf("%s: got %v after %d requests", c.words, got.err, len(s.requests))
		}
	}
}

func TestARequiredTokenLimit(t *testing.T) {
	s := refusing("[@this].#(max_tokens!=~*)", refusal(400, message("max_tokens: Field required")))
	if got := ask(s.client(llm.Config{}), question()); got.text != "Hi" || len(s.requests) != 2 {
		t.Errorf("got %v after %d requests", got.err, len(s.requests))
	}
}
