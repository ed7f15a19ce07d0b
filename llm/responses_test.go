package llm_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/llm"
)

const (
	reasoningItem = `{"id":"rs_1","type":"reasoning","summary":[],"encrypted_content":"c2ln"}`
	messageItem   = `{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]}`
	callItem      = `{"type":"function_call","id":"fc_1","call_id":"call_1","name":"get_weather","arguments":"{\"city\":\"Paris\"}"}`
	wholeResponse = `{"status":"completed","error":null,"output":[` + reasoningItem + "," + messageItem + "," + callItem +
		`],"usage":{"input_tokens":9,"output_tokens":2,"input_tokens_details":{"cached_tokens":4}}}`
)

func event(name, fields string) string {
	return "event: response." + name + "\n" + data(`{"type":"response.`+name+`",`+fields+`}`)
}

var responseEvents = []string{
	event("created", `"response":{"status":"in_progress","output":[]}`),
	event("reasoning_summary_text.delta", `"delta":"hm"`),
	event("output_item.done", `"output_index":0,"item":`+reasoningItem),
	event("output_text.delta", `"delta":"Look"`),
	event("output_text.delta", `"delta":"ing."`),
	event("output_item.done", `"output_index":1,"item":`+messageItem),
	event("output_item.added", `"output_index":2,"item":{"type":"function_call","call_id":"call_1","name":"get_weather","arguments":""}`),
	event("function_call_arguments.delta", `"output_index":2,"delta":`+quote(paris)),
	event("output_item.done", `"output_index":2,"item":`+callItem),
	event("completed", `"response":`+wholeResponse),
}

func TestResponses(t *testing.T) {
	var withoutItems []string
	for _, e := range responseEvents {
		if !strings.Contains(e, "output_item.done") {
			withoutItems = append(withoutItems, e)
		}
	}
	for name, a := range map[string]answer{
		"streamed": body(responseEvents...), "no finished items": body(withoutItems...),
		"last event only": body(responseEvents[9]), "plain JSON": body(wholeResponse),
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(a)
			client := s.client(llm.Config{API: llm.Responses, MaxTokens: 50, ReasoningEffort: "low"})
			req := llm.Request{System: "Be brief.", Messages: question().Messages, Tools: testTools[1:]}
			got := ask(client, req)
			if got.err != nil || got.text != "Looking." || got.calls() != one || got.Usage != (llm.Usage{Input: 9, Output: 2, Cached: 4}) {
				t.Fatalf("got %+v", got)
			}
			req.Messages = append(req.Messages, got.Message, llm.Message{Role: llm.RoleTool, CallID: "call_1", Text: "17", Images: picture})
			ask(client, req)
			const want = `{"model":"m","store":false,"include":["reasoning.encrypted_content"],"max_output_tokens":50,"reasoning":{"effort":"low"},"stream":true,` +
				`"tools":[{"type":"function","name":"get_time","parameters":{"type":"object","properties":{}},"strict":false}],"instructions":"Be brief.",` +
				`"input":[{"role":"user","content":"hi"},` + reasoningItem + `,{"role":"assistant","content":"Looking.","phase":"commentary"},` +
				`{"type":"function_call","call_id":"call_1","name":"get_weather","arguments":"{\"city\":\"Paris\"}"},` +
				`{"type":"function_call_output","call_id":"call_1","output":"17"},{"role":"user","content":[` +
				`{"type":"input_text","text":"These images are part of the tool results above."},{"type":"input_image","image_url":"data:image/png;base64,cG5n"}]}]}`
			if s.last.URL.Path != "/v1/responses" || s.sent().Raw != want {
				t.Errorf("sent to %s\n %s\nwant\n %s", s.last.URL, s.sent().Raw, want)
			}
		})
	}
}

func TestResponsesThatFail(t *testing.T) {
	for last, want := range map[string]error{
		"": llm.ErrIncomplete,
		event("incomplete", `"response":{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}`): llm.ErrIncomplete,
		event("failed", `"response":{"error":{"code":"context_length_exceeded","message":"Too much."}}`):              llm.ErrOverflow,
		"event: error\n" + data(`{"type":"error","code":"insufficient_quota","message":"Pay."}`):                      llm.ErrQuota,
	} {
		if got := askOnce(t, llm.Responses, body(strings.Join(responseEvents[:9], ""), last)); !errors.Is(got.err, want) {
			t.Errorf("%s: got %v, want %v", last, got.err, want)
		}
	}
}

func TestMovesToResponses(t *testing.T) {
	for _, words := range []string{
		"Function tools with reasoning_effort are not supported for m in /v1/chat/completions. Please use /v1/responses instead.",
		"Function tools with reasoning_effort are not supported; use /v1/responses or set reasoning_effort to 'none'.",
	} {
		s := &server{answer: func(_ int, req gjson.Result) answer {
			switch {
			case req.Get("input").Exists():
				return body(responseEvents...)
			case req.Get("reasoning_effort").Str == "none":
				return refusal(400, message("Unsupported value: 'reasoning_effort' does not support 'none' with this model."))
			}
			return refusal(400, message(words))
		}}
		got := ask(s.client(llm.Config{ReasoningEffort: "high"}), question())
		if got.calls() != one || got.notices != nil || s.sent().Get("reasoning.effort").Str != "high" {
			t.Errorf("got %+v from %s", got, s.sent().Raw)
		}
	}
}
