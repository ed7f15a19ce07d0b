package wasm

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// The tools bundled with IronClaw 1.x have a schema that is a union of actions, but
// take the action from their context, as {"capability_id": "github.get_repo"}, and
// refuse it as an argument. Their settings either fix it or leave it to the model.
const (
	actionKey         = "capability_id"
	actionPlaceholder = "{action}"
)

// offeredSchema returns the tool's schema as its context makes it.
func (b *sandbox) offeredSchema() json.RawMessage {
	id, _ := b.settings.Context[actionKey].(string)
	if id == "" {
		return b.schema
	}
	// sjson fails only on a bad path, and these are fixed.
	var branches []string
	for _, branch := range gjson.GetBytes(b.schema, "oneOf").Array() {
		switch action := actionOf(branch); {
		case action == "":
			return b.schema
		case strings.HasSuffix(id, "."+action):
			alone, _ := sjson.Delete(branch.Raw, "properties.action")
			alone, _ = sjson.SetRaw(alone, "required", otherRequired(branch))
			if defs := gjson.GetBytes(b.schema, "$defs"); defs.Exists() {
				alone, _ = sjson.SetRaw(alone, "$defs", defs.Raw)
			}
			return json.RawMessage(alone)
		default:
			tagged, _ := sjson.Set(branch.Raw, "properties.action", map[string]string{"type": "string", "const": action})
			tagged, _ = sjson.SetRaw(tagged, "required", otherRequired(branch))
			tagged, _ = sjson.Set(tagged, "required.-1", "action")
			branches = append(branches, tagged)
		}
	}
	if len(branches) == 0 || !strings.Contains(id, actionPlaceholder) {
		return b.schema
	}
	union, _ := sjson.SetRawBytes(b.schema, "oneOf", []byte("["+strings.Join(branches, ",")+"]"))
	return union
}

// actionOf returns a branch's tag, or else the middle of a title such as
// "GitHub get_repo input" or "GitHub get issue input".
func actionOf(branch gjson.Result) string {
	for _, path := range []string{"properties.action.const", "properties.action.enum.0"} {
		if tag := branch.Get(path); tag.Exists() {
			return tag.Str
		}
	}
	if words := strings.Fields(branch.Get("title").Str); len(words) > 2 && words[len(words)-1] == "input" {
		return strings.Join(words[1:len(words)-1], "_")
	}
	return ""
}

func otherRequired(branch gjson.Result) string {
	if others := branch.Get(`required.#(!="action")#`); others.IsArray() {
		return others.Raw
	}
	return "[]"
}

// request returns a call's arguments and context as the guest gets them.
func (b *sandbox) request(args []byte) (params, context []byte, err error) {
	values := b.settings.Context
	if values == nil {
		return args, nil, nil
	}
	if id, _ := values[actionKey].(string); strings.Contains(id, actionPlaceholder) {
		values = maps.Clone(values)
		values[actionKey] = strings.ReplaceAll(id, actionPlaceholder, gjson.GetBytes(args, "action").Str)
		args, _ = sjson.DeleteBytes(args, "action")
	}
	context, err = json.Marshal(values)
	return args, context, err
}

// hoistDefinitions mends a union that was pasted together from whole schemas, each
// of which refers to its own $defs as if it were the root.
func hoistDefinitions(schema []byte) []byte {
	if gjson.GetBytes(schema, "$defs").Exists() {
		return schema
	}
	var branches, defs []string
	for i, branch := range gjson.GetBytes(schema, "oneOf").Array() {
		prefix := fmt.Sprint("b", i, "_")
		renamed := strings.ReplaceAll(branch.Raw, `"#/$defs/`, `"#/$defs/`+prefix)
		gjson.Get(renamed, "$defs").ForEach(func(name, definition gjson.Result) bool {
			defs = append(defs, `"`+prefix+strings.TrimPrefix(name.Raw, `"`)+":"+definition.Raw)
			return true
		})
		renamed, _ = sjson.Delete(renamed, "$defs")
		branches = append(branches, renamed)
	}
	if len(defs) == 0 || !strings.Contains(string(schema), `"#/$defs/`) {
		return schema
	}
	schema, _ = sjson.SetRawBytes(schema, "oneOf", []byte("["+strings.Join(branches, ",")+"]"))
	schema, _ = sjson.SetRawBytes(schema, "$defs", []byte("{"+strings.Join(defs, ",")+"}"))
	return schema
}
