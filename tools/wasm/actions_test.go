package wasm

import (
	"testing"

	w "github.com/goagent/go-agent/internal/wasmtest"
)

// sayContext answers with its context, or "none".
func sayContext(g *w.Guest) []byte {
	return g.Module(w.If(w.Param(2), w.Say([]w.Code{w.Param(3), w.Param(4)}), w.Say(g.Pair("none"))))
}

func TestContextComesFromTheSettings(t *testing.T) {
	r := newRig(t).install(sayContext(w.New()), "{}")
	equal(t, r.run("{}"), "none")
	r.settings.Context = map[string]any{"team": "search"}
	equal(t, r.run("{}"), `{"team":"search"}`)
}

func TestAnActionInTheContext(t *testing.T) {
	for name, schema := range map[string]string{
		"tagged": `{"$defs": {"id": {"type": "integer"}}, "oneOf": [
			{"type": "object", "properties": {"action": {"const": "read"}, "id": {"$ref": "#/$defs/id"}}, "required": ["action", "id"]},
			{"type": "object", "properties": {"action": {"enum": ["set_flag"]}, "id": {"type": "string"}}, "required": ["action"]}]}`,
		"pasted together": `{"type": "object", "oneOf": [
			{"title": "Mail read input", "type": "object", "additionalProperties": false, "required": ["id"],
				"properties": {"id": {"$ref": "#/$defs/id"}}, "$defs": {"id": {"type": "integer"}}},
			{"title": "Mail set flag input", "type": "object", "additionalProperties": false,
				"properties": {"id": {"$ref": "#/$defs/id"}}, "$defs": {"id": {"type": "string"}}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			g := w.New()
			g.Schema = schema
			r := newRig(t).install(echo(g), "{}")
			r.settings.Context = map[string]any{"capability_id": "mail.read"}
			equal(t, r.run(`{"id":"7"}`), `{"id":7}`)
			contains(t, r.run(`{}`), `"id" is missing`)

			r.settings.Context = map[string]any{"capability_id": "mail.{action}"}
			equal(t, r.run(`{"action":"read","id":"7"}`), `{"id":7}`)
			equal(t, r.run(`{"action":"set_flag","id":"7"}`), `{"id":"7"}`)
			contains(t, r.run(`{"id":"7"}`), `"action" is missing`)
			equal(t, r.install(sayContext(g), "{}").run(`{"action":"set_flag"}`), `{"capability_id":"mail.set_flag"}`)
		})
	}
}
