package llm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
)

// A draft is a request, ready to send.
type draft struct {
	api      API
	body     []byte
	streamed bool
	settings object          // the fields that it could do without
	echoed   map[string]bool // the opaque fields in it
	notices  []string        // what the user should hear if it is accepted
}

// An encoder writes one draft.
type encoder struct {
	*Client
	draft
	req     Request
	changes changes
}

// otherName pairs the fields that some servers know by one name, and some by the other.
var otherName = map[string]string{"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}

func (t *turn) draft(cs changes) (draft, error) {
	if t.invalid != nil {
		return draft{}, t.invalid
	}
	e := &encoder{Client: t.Client, req: t.req, changes: cs}
	e.api, e.echoed = t.cfg.API, map[string]bool{}
	if cs.has(useResponses) {
		e.api = Responses
	}
	if cs.has(noTools) && len(e.req.Tools) > 0 {
		e.req.Tools = nil
		e.notice("%s does not take tools, so it answers without them.")
	}
	if err := e.chooseSettings(); err != nil {
		return draft{}, err
	}
	body := append(object{{"model", t.cfg.Model}}, e.settings...)
	if e.streamed {
		body = body.with("stream", raw("true"))
	}
	if tools := e.tools(); len(tools) > 0 {
		body = body.with("tools", tools)
	}
	// The conversation comes last, so that each request extends the one before.
	system, messages := e.conversation()
	if e.api == Responses {
		body = e.withInput(body, system, messages)
	} else {
		body = body.with("messages", e.chatMessages(system, messages))
	}
	e.body = appendJSON(make([]byte, 0, sizeOf(messages)), body)
	return e.draft, nil
}

// sizeOf guesses a request's size, which spares a large one from being copied as it grows.
func sizeOf(messages []Message) int {
	size := 4 << 10
	for _, m := range messages {
		size += len(m.Text) + len(m.Text)/16 + 128*(1+len(m.Calls))
	}
	return size
}

// notice takes a format whose first verb is for the model's name.
func (e *encoder) notice(format string, args ...any) {
	e.notices = append(e.notices, fmt.Sprintf(format, append([]any{e.cfg.Model}, args...)...))
}

// chooseSettings joins the user's settings to the few that the client needs.
func (e *encoder) chooseSettings() error {
	user := map[string]any{}
	for name, value := range map[string]*float64{"temperature": e.cfg.Temperature, "top_p": e.cfg.TopP} {
		if value != nil {
			user[name] = *value
		}
	}
	if e.cfg.MaxTokens > 0 {
		user["max_tokens"] = e.cfg.MaxTokens
	}
	if e.cfg.ReasoningEffort != "" {
		user["reasoning_effort"] = e.cfg.ReasoningEffort
	}
	maps.Copy(user, e.cfg.ExtraBody)
	if n := user["n"]; n != nil && fmt.Sprint(n) != "1" {
		delete(user, "n")
		e.notice("%s is asked for one reply, as only one can be used, so the setting n is left out.")
	}
	stream, set := user["stream"]
	e.streamed = !e.changes.has(unstreamed) && (!set || stream == true)

	settings := e.ownSettings()
	for _, name := range slices.Sorted(maps.Keys(user)) {
		value, err := text.JSON(user[name])
		if err != nil {
			return fmt.Errorf("the setting %s cannot be sent: %w", name, err)
		}
		f := e.translate(field{name, raw(value)})
		if e.changes.has(renamed(f.name)) {
			f.name = otherName[f.name]
		}
		if settings = settings.without(f.name); e.changes.has(dropped(f)) {
			e.notice("%s refuses the setting %s, so it is left out.", name)
		} else if string(value) != "null" {
			settings = append(settings, f)
		}
	}
	if len(e.req.Tools) == 0 {
		settings = settings.without("tool_choice", "parallel_tool_calls")
	} else if e.changes.has(effortNone) && e.api == Chat {
		settings = settings.with("reasoning_effort", "none")
		e.notice("%s takes tools here only with reasoning off, so it is off. To have both, set api: responses.")
	}
	e.settings = slices.DeleteFunc(settings.without("stream", "tools", "model"), func(f field) bool { return e.changes.has(dropped(f)) })
	return nil
}

func (e *encoder) ownSettings() object {
	const anyModelTakes = 4096
	if e.api == Responses {
		// The provider keeps nothing, so its reasoning has to come back with each request.
		return object{{"store", raw("false")}, {"include", raw(`["reasoning.encrypted_content"]`)}}
	}
	var own object
	if e.streamed {
		own = append(own, field{"stream_options", raw(`{"include_usage":true}`)})
	}
	if e.changes.has(tokenLimit) {
		own = append(own, field{"max_tokens", raw(strconv.Itoa(anyModelTakes))})
	}
	return own
}

// tools returns the request's tools, then any of the provider's own that the user added.
func (e *encoder) tools() []object {
	var tools []object
	for _, tool := range e.req.Tools {
		function := object{{"name", tool.Name}}
		if tool.Description != "" {
			function = append(function, field{"description", tool.Description})
		}
		function = append(function, field{"parameters", raw(e.simplified(tool.Schema, e.changes.has(bareSchemas)))})
		if e.api == Responses { // where strict is the default, and makes every argument required
			tools = append(tools, slices.Concat(object{{"type", "function"}}, function, object{{"strict", raw("false")}}))
		} else {
			tools = append(tools, object{{"type", "function"}, {"function", function}})
		}
	}
	if extra := e.cfg.ExtraBody["tools"]; extra != nil {
		list, _ := text.JSON(extra) // chooseSettings has checked it
		for _, tool := range gjson.ParseBytes(list).Array() {
			tools = append(tools, fieldsOf(tool))
		}
	}
	return tools
}

func (c *Client) simplified(original json.RawMessage, bare bool) []byte {
	key := strconv.FormatBool(bare) + string(original)
	simple, ok := c.schemas.Get(key)
	if !ok {
		if bare {
			simple = schema.Bare(original)
		} else {
			simple = schema.Simplify(original)
		}
		c.schemas.Put(key, simple, 24*time.Hour)
	}
	return simple
}
