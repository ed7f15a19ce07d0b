package declared

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
)

// MaxParameters is the most parameters that a tool file may have.
const MaxParameters = 1000

// schema returns the parameters with what people leave out and providers need.
func (f *File) schema() json.RawMessage {
	var all fields
	all.add("type", `"object"`)
	for key, value := range f.Parameters.all() {
		if key != "type" && value.Type != gjson.Null {
			all.add(key, value.Raw)
		}
	}
	s := Object(all.String())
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
func (f *File) takesArguments() bool { return len(f.properties()) > 0 || f.takesOthers() }

// takesOthers reports whether the schema describes arguments beyond its properties.
func (f *File) takesOthers() bool {
	return slices.ContainsFunc([]string{"additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf"},
		func(key string) bool { return f.Parameters.get(key).Type >= gjson.String })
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
	if len(f.Parameters) > config.MaxYAML {
		return mistake("parameters", "the schema passes the limit of %s", text.Size(config.MaxYAML))
	}
	whole := f.schema()
	if slip, found := errors.AsType[schema.Slip](schema.Lint(whole)); found {
		return mistake("parameters"+slip.Path, "%w", slip)
	}
	properties := f.properties()
	for _, name := range properties {
		if f.Settings.get(name).Exists() {
			return mistake("settings."+name, "%s is both a parameter and a setting; keep one", name)
		}
	}
	for _, name := range f.Parameters.get("required").Array() {
		if name.Type == gjson.String && !slices.Contains(properties, name.Str) && !f.takesOthers() {
			return mistake("parameters.required", "%q is required but is not a parameter; %s", name.Str, text.Suggest(name.Str, properties))
		}
	}
	if _, err := schema.Compile(whole); err != nil {
		return mistake("parameters", "%w", err)
	}
	return nil
}
