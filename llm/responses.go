package llm

import (
	"cmp"
	"strconv"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// translate gives a setting the name and form that it has in the API in use.
func (e *encoder) translate(f field) field {
	if e.api == Responses {
		switch f.name {
		case "max_tokens", "max_completion_tokens":
			return field{"max_output_tokens", f.value}
		case "reasoning_effort":
			return field{"reasoning", object{{"effort", f.value}}}
		}
	}
	return f
}

// withInput adds a conversation to a request for the Responses API.
func (e *encoder) withInput(body object, system string, messages []Message) object {
	if system != "" {
		body = body.with("instructions", system)
	}
	items := make([]object, 0, len(messages))
	for _, m := range messages {
		item := object{{"role", string(m.Role)}, {"content", m.Text}}
		switch {
		case m.Role == RoleAssistant:
			items = append(items, e.outputItems(m, item)...)
			continue
		case m.Role == RoleTool:
			item = object{{"type", "function_call_output"}, {"call_id", e.callID(m.CallID)}, {"output", m.Text}}
		case len(m.Images) > 0:
			parts := []object{{{"type", "input_text"}, {"text", m.Text}}}
			for _, image := range m.Images {
				parts = append(parts, object{{"type", "input_image"}, {"image_url", image.dataURL()}})
			}
			item = item.with("content", parts)
		}
		items = append(items, item)
	}
	return body.with("input", items)
}

func (e *encoder) outputItems(m Message, answer object) []object {
	var items []object
	for _, reasoning := range e.own(m.Opaque, reasoningItems).Array() {
		items = append(items, fieldsOf(reasoning))
	}
	if phase := e.own(m.Opaque, answerPhase); phase.Exists() {
		answer = append(answer, field{"phase", phase.Str})
	}
	if m.Text != "" {
		items = append(items, answer)
	}
	for _, call := range m.Calls {
		items = append(items, object{{"type", "function_call"}, {"call_id", e.callID(call.ID)}, {"name", e.callName(call.Name)}, {"arguments", call.arguments()}})
	}
	return items
}

// output is what has come so far of a reply through the Responses API.
type output struct {
	streamed  bool // the current message came in deltas
	finished  bool // items came one by one, and the last event only repeats them
	reasoning []object
}

// readEvent takes one event of the Responses API, or a whole response.
func (r *reply) readEvent(event gjson.Result) error {
	switch openai.ResponseStreamEventType(event.Get("type").Str) {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		r.output.streamed = true
		r.say(r.halves.join("content", event.Get("delta")))
	case openai.ResponseStreamEventReasoningSummaryTextDelta, openai.ResponseStreamEventReasoningTextDelta:
		r.think(r.halves.join("reasoning", event.Get("delta")))
	case openai.ResponseStreamEventReasoningSummaryPartDone:
		r.think("\n\n")
	case openai.ResponseStreamEventOutputItemAdded:
		if item := event.Get("item"); item.Get("type").Str == "function_call" {
			r.call(callDelta{index: event.Get("output_index").Raw, id: item.Get("call_id").Str, name: item.Get("name").Str})
		}
	case openai.ResponseStreamEventFunctionArgumentsDelta:
		r.call(callDelta{index: event.Get("output_index").Raw, args: r.halves.join("arguments", event.Get("delta"))})
	case openai.ResponseStreamEventOutputItemDone:
		r.readItem(event.Get("output_index").Raw, event.Get("item"))
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		return r.readResponse(event.Get("response"), event.Get("type").Str[len("response."):])
	case openai.ResponseStreamEventError:
		return r.failure(event)
	case "":
		if event.Get("output").Exists() {
			return r.readResponse(event, cmp.Or(event.Get("status").Str, "completed"))
		}
		return r.readChunk(event) // an error, or a gateway that knows only chat completions
	}
	return r.check()
}

func (r *reply) readResponse(response gjson.Result, status string) error {
	if !isEmpty(response.Get("error")) {
		return r.failure(response)
	}
	if !r.output.finished {
		streamed := r.output.streamed
		for i, item := range response.Get("output").Array() {
			r.output.streamed = streamed
			r.readItem(strconv.Itoa(i), item)
		}
	}
	if len(r.output.reasoning) > 0 {
		r.kept.set(reasoningItems, r.output.reasoning)
	}
	r.count(response.Get("usage"))
	r.finishWith(cmp.Or(response.Get("incomplete_details.reason").Str, response.Get("status").Str, status))
	return cmp.Or(r.check(), errDone)
}

func (r *reply) readItem(index string, item gjson.Result) {
	r.output.finished = true
	switch item.Get("type").Str {
	case "message":
		for _, part := range item.Get("content").Array() {
			if !r.output.streamed {
				r.say(first(part, "text", "refusal").Str)
			}
		}
		if phase := item.Get("phase").Str; phase != "" {
			r.kept.set(answerPhase, phase)
		}
		r.output.streamed = false
	case "function_call":
		r.call(callDelta{index: index, id: item.Get("call_id").Str, name: item.Get("name").Str, args: item.Get("arguments").String(), whole: true})
	case "reasoning":
		if !isEmpty(first(item, "encrypted_content", "content")) { // a bare id would point to nothing stored
			r.output.reasoning = append(r.output.reasoning, fieldsOf(item).without("status"))
			r.size += len(item.Raw)
		}
	}
}
