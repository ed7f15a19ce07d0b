package declared

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
)

// MaxParameters is the most parameters that a tool file may have.
const MaxParameters = 1000

// schema returns the parameters with what people leave out and providers need.
func (f *File) schema() json.RawMessage {
	var keywords fields
	keywords.add("type", `"object"`)
	for key, value := range f.Parameters.all() {
		if key != "type" && value.Type != gjson.Null {
			keywords.add(key, value.Raw)
		}
	}
	s := Object(keywords.String())
	if !s.get("properties").Exists() {
		s.Set("properties", Object("{}"))
	}
	for name, property := range Object(s.get("properties").Raw).all() {
		if flag := property.Get("required"); flag.IsBool() { // as JSON Schema once had it
			s, _ = sjson.DeleteBytes(s, "properties."+gjson.Escape(name)+".required")
			listed := slices.ContainsFunc(s.get("required").Array(), func(r gjson.Result) bool { return r.Str == name })
			if flag.Bool() && !listed {
				s, _ = sjson.SetBytes(s, "required.-1", name)
			}
		}
	}
	return json.RawMessage(s)
}

// properties returns the names of the arguments that the model may give.
func (f *File) properties() []string { return Object(f.Parameters.get("properties").Raw).keys() }

// takesArguments reports whether the schema describes any argument at all.
func (f *File) takesArguments() bool {
	open := func(key string) bool { return f.Parameters.get(key).Type >= gjson.String }
	return len(f.properties()) > 0 ||
		slices.ContainsFunc([]string{"additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf"}, open)
}

func (f *File) checkParameters() error {
	kind := f.Parameters.get("type")
	bare := len(f.Parameters.keys()) > 0 && !kind.Exists() && !f.takesArguments() && !f.Parameters.get("properties").Exists()
	if bare || kind.Exists() && kind.Str != "object" {
		return mistake("parameters", "parameters must be the schema of an object, such as {type: object, properties: {text: {type: string}}}")
	}
	if len(f.properties()) > MaxParameters {
		return mistake("parameters", "a tool may have up to %d parameters", MaxParameters)
	}
	types := []string{"string", "integer", "number", "boolean", "array", "object", "null"}
	for name, property := range Object(f.Parameters.get("properties").Raw).all() {
		key := "parameters.properties." + name
		if !property.IsObject() && !property.IsBool() {
			return mistake(key, "%s needs a schema, such as {type: string}", name)
		}
		for _, kind := range property.Get("type").Array() {
			if kind.Type == gjson.String && !slices.Contains(types, kind.Str) {
				return mistake(key+".type", "%q is not a type; %s", kind.Str, text.Suggest(kind.Str, types))
			}
		}
		if f.Settings.get(name).Exists() {
			return mistake("settings."+name, "%s is both a parameter and a setting; keep one", name)
		}
	}
	if _, err := schema.Compile(f.schema()); err != nil {
		return mistake("parameters", "%w", err)
	}
	return nil
}
