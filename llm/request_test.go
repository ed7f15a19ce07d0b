package llm_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

func TestTheSmallestRequest(t *testing.T) {
	s := serve(says("Hi"))
	ask(s.client(llm.Config{Model: "o1"}), llm.Request{Messages: question().Messages})
	const want = `{"model":"o1","stream_options":{"include_usage":true},"stream":true,"messages":[{"role":"user","content":"hi"}]}`
	if s.sent().Raw != want {
		t.Errorf("sent %s", s.sent().Raw)
	}
}

func TestSettings(t *testing.T) {
	s := serve(says("Hi"))
	client := s.client(llm.Config{Temperature: new(0.0), MaxTokens: 5, Headers: map[string]string{"x-team": "a"}, ExtraBody: map[string]any{
		"max_tokens": 7, "stream_options": nil, "tool_choice": "auto", "tools": []any{map[string]any{"type": "web_search"}},
	}})
	ask(client, question())
	const want = `[0,7,"auto",["function","function","web_search"]]`
	if got := s.sent().Get("[temperature,max_tokens,stream_options,tool_choice,tools.#.type]").Raw; got != want || s.last.Header.Get("X-Team") != "a" {
		t.Errorf("sent %s with %v", got, s.last.Header)
	}
	if ask(client, llm.Request{Messages: question().Messages}); s.sent().Get("tool_choice").Exists() {
		t.Error("tool_choice was sent with no tools")
	}
}

func TestOnlyOneChoiceIsAskedFor(t *testing.T) {
	s := serve(says("Hi"))
	got := ask(s.client(llm.Config{ExtraBody: map[string]any{"n": 2}}), question())
	if s.sent().Get("n").Exists() || len(got.notices) != 1 {
		t.Errorf("sent %s, with the notices %q", s.sent().Raw, got.notices)
	}
}

func TestHistoryForStrictServers(t *testing.T) {
	failed := llm.Notes{Failed: true}
	s := serve(says("Hi"))
	ask(s.client(llm.Config{}), llm.Request{Messages: []llm.Message{
		llm.User("a"), {Role: llm.RoleAssistant, Text: " "}, {Role: llm.RoleUser, Text: "b", Images: picture},
		{Role: llm.RoleAssistant, Text: "Half an", Thinking: "private", Notes: failed},
		{Role: llm.RoleAssistant, Calls: []llm.Call{{ID: "1", Name: "f", Malformed: "private"}, {ID: "2", Name: "f.天"}}},
		{Role: llm.RoleTool, CallID: "1", Images: picture, Notes: llm.Notes{Links: []string{"private"}}},
		{Role: llm.RoleTool, CallID: "2", Text: "r"},
		llm.User("c"), {Role: llm.RoleAssistant, Text: "Cut", Notes: failed},
	}})
	const image = `{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}}`
	const want = `[{"role":"user","content":[{"type":"text","text":"a\n\nb"},` + image + `]},` +
		`{"role":"assistant","content":"Half an\n\n","tool_calls":[{"id":"1","type":"function","function":{"name":"f","arguments":"{}"}},` +
		`{"id":"2","type":"function","function":{"name":"f__","arguments":"{}"}}]},` +
		`{"role":"tool","content":"(no output)","tool_call_id":"1"},{"role":"tool","content":"r","tool_call_id":"2"},` +
		`{"role":"user","content":[{"type":"text","text":"These images are part of the tool results above.\n\nc"},` + image + `]}]`
	if got := s.sent().Get("messages").Raw; got != want {
		t.Errorf("sent\n%s\nwant\n%s", got, want)
	}
}

var thoughtful = body(
	delta(`{"reasoning_content":"private","reasoning":"private","reasoning_details":[{"type":"reasoning.text","text":"pri","signature":""}]}`),
	delta(`{"reasoning_details":[{"type":"reasoning.text","text":"vate","signature":"s"},{"type":"e","data":"1"},{"type":"e","data":"2"}]}`),
	content("<think>private</think>"),
	delta(`{"tool_calls":[{"function":{"name":"get_time","arguments":"{ \"a\": 1 }"},"extra_content":{"private": "<1>"}}]}`), done,
)

func TestOpaqueGoesOnlyToItsOrigin(t *testing.T) {
	s, req := serve(thoughtful), question()
	req.Messages = append(req.Messages, ask(s.client(llm.Config{}), req).Message)
	ask(s.client(llm.Config{}), req)
	const want = `["private",[{"type":"reasoning.text","signature":"s","text":"private"},{"type":"e","data":"1"},{"type":"e","data":"2"}],"<1>"]`
	sent := s.sent().Get("messages.1")
	if got := sent.Get("[reasoning_content,reasoning,reasoning_details,tool_calls.0.extra_content.private]").Raw; strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(got) != want ||
		!strings.HasPrefix(sent.Get("content").Str, "<think>private</think>") {
		t.Errorf("sent %s", sent.Raw)
	}
	for _, other := range []llm.Config{{Model: "other"}, {BaseURL: "http://other.test/v1"}, {API: llm.Responses}} {
		if ask(s.client(other), req); strings.Contains(s.sent().Raw, "private") {
			t.Errorf("%+v got %s", other, s.sent().Raw)
		}
	}
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	s, req := serve(thoughtful), question()
	for i := range 6 {
		reply := ask(s.client(llm.Config{ExtraBody: map[string]any{"a": 1, "b": 2, "c": 3}}), req).Message
		req.Messages = append(req.Messages, reply, llm.Message{Role: llm.RoleTool, CallID: reply.Calls[0].ID, Text: "12:00", Images: picture[:i%2]})
		if i%3 == 2 { // as if resumed
			stored, _ := json.Marshal(req.Messages)
			if req.Messages = nil; json.Unmarshal(stored, &req.Messages) != nil {
				t.Fatal("the history cannot be read back")
			}
		}
		if i > 0 && !strings.HasPrefix(s.sent().Raw, strings.TrimSuffix(s.requests[i-1].Raw, "]}")) {
			t.Fatalf("%s\ndoes not extend\n%s", s.sent().Raw, s.requests[i-1].Raw)
		}
	}
}
