package llm

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"
)

// chatMessages writes a conversation for chat completions.
func (e *encoder) chatMessages(system string, messages []Message) []object {
	out := make([]object, 0, len(messages)+1)
	if system != "" {
		out = append(out, object{{"role", "system"}, {"content", system}})
	}
	var unanswered []Call
	for _, m := range messages {
		o := object{{"role", string(m.Role)}, {"content", m.Text}}
		switch {
		case m.Role == RoleAssistant:
			o, unanswered = e.chatAnswer(m), m.Calls
		case m.Role == RoleTool:
			if o = append(o, field{"tool_call_id", e.callID(m.CallID)}); e.changes.has(namedResults) {
				o = append(o, field{"name", e.callName(unanswered[0].Name)})
			}
			unanswered = unanswered[1:]
		case len(m.Images) > 0:
			var parts []object
			if m.Text != "" {
				parts = append(parts, object{{"type", "text"}, {"text", m.Text}})
			}
			for _, image := range m.Images {
				parts = append(parts, object{{"type", "image_url"}, {"image_url", object{{"url", image.dataURL()}}}})
			}
			o = o.with("content", parts)
		}
		out = append(out, o)
	}
	return out
}

func (e *encoder) chatAnswer(m Message) object {
	content := e.own(m.Opaque, thinkBlock).Str + m.Text
	o := append(object{{"role", "assistant"}, {"content", content}}, e.echo(m.Opaque)...)
	if content == "" && e.changes.has(nullContent) {
		o = o.with("content", raw("null"))
	}
	// Another model's messages lack what this one demands, so they get stand-ins.
	if e.changes.has(fillReasoning) && !e.changes.has(unechoed("reasoning_content")) && o.index("reasoning_content") < 0 {
		o = append(o, field{"reasoning_content", cmp.Or(e.own(m.Opaque, "reasoning").Str, " ")})
	}
	if len(m.Calls) == 0 {
		return o
	}
	calls := make([]object, len(m.Calls))
	for i, call := range m.Calls {
		function := object{{"name", e.callName(call.Name)}, {"arguments", call.arguments()}}
		calls[i] = append(object{{"id", e.callID(call.ID)}, {"type", "function"}, {"function", function}}, e.echo(call.Opaque)...)
	}
	if e.changes.has(fillSignature) && calls[0].index("extra_content") < 0 {
		calls[0] = append(calls[0], field{"extra_content", raw(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)})
	}
	return append(o, field{"tool_calls", calls})
}

// readChunk takes one chunk of a chat completion, or a whole one.
func (r *reply) readChunk(chunk gjson.Result) error {
	var choices gjson.Result
	for key, value := range chunk.All() {
		switch key.Str {
		case "choices":
			choices = value
		case "usage":
			r.count(value)
		case "x_groq":
			r.count(value.Get("usage"))
		case "error":
			if !isEmpty(value) {
				return r.failure(chunk)
			}
		}
	}
	if isEmpty(choices) && failed(chunk) {
		return r.failure(chunk)
	}
	for choice := range choices.Values() {
		if err := r.readChoice(choice); err != nil {
			return err
		}
	}
	return r.check()
}

func (r *reply) readChoice(choice gjson.Result) error {
	var whole gjson.Result
	streamed := false
	for key, value := range choice.All() {
		switch key.Str {
		case "delta":
			streamed = value.IsObject()
			r.readDelta(value)
		case "message":
			whole = value
		case "finish_reason":
			r.finishWith(value.Str)
		case "usage":
			r.count(value)
		case "error":
			if !isEmpty(value) {
				return r.failure(choice)
			}
		}
	}
	if whole.IsObject() && r.size == 0 { // some servers repeat the streamed reply as a message
		r.readDelta(whole)
		if !streamed {
			r.finishWith("stop")
		}
	}
	return nil
}

func (r *reply) readDelta(delta gjson.Result) {
	var thought string
	var content gjson.Result
	for key, value := range delta.All() {
		if value.Type == gjson.Null {
			continue
		}
		switch name := key.Str; name {
		case "role":
		case "content", "refusal":
			if !isEmpty(value) {
				content = value
			}
		case "tool_calls":
			for _, call := range value.Array() {
				r.readCall(call)
			}
		case "function_call":
			r.readCall(value)
		default:
			if more := r.keep(name, value); thought == "" { // the same words may come under two names
				thought = more
			}
		}
	}
	r.think(thought)
	if content.Type == gjson.String {
		r.say(r.halves.join("content", content))
		return
	}
	for _, part := range content.Array() {
		switch part.Get("type").Str {
		case "thinking", "reasoning":
			for _, inner := range first(part, "thinking", "text").Array() {
				r.think(inner.Str + inner.Get("text").Str)
			}
		default:
			r.say(part.Str + first(part, "text", "refusal").Str)
		}
	}
}

func (r *reply) readCall(call gjson.Result) {
	var d callDelta
	read := func(key, value gjson.Result) bool {
		switch name := key.Str; {
		case value.Type == gjson.Null:
		case name == "index":
			d.index = value.String()
		case name == "id":
			d.id = value.String()
		case name == "name":
			d.name = value.Str
		case name == "arguments" && value.Type == gjson.String:
			d.args = r.halves.join("arguments", value)
		case name == "arguments":
			d.args = value.Raw
		case isOpaque(name) && !isEmpty(value):
			d.opaque = append(d.opaque, field{name, raw(value.Raw)})
			r.size += len(value.Raw)
		}
		return true
	}
	for key, value := range call.All() {
		if key.Str == "function" {
			value.ForEach(read)
		} else {
			read(key, value)
		}
	}
	r.call(d)
}

func (r *reply) failure(frame gjson.Result) error {
	return parseError(http.StatusOK, frame.Raw, r.turn.secrets)
}
