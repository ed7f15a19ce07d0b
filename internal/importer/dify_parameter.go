package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/declared"
)

// A parameter is one of a Dify tool's parameters, or of its provider's credentials.
type parameter struct {
	spec   gjson.Result
	name   string
	owner  string // the tool or provider, whose name starts that of a variable
	locale string
}

// String gives the name, with the label that the user would have seen in Dify.
func (p parameter) String() string {
	if label := p.text("label"); label != "" && !strings.EqualFold(cleanName(label), p.name) {
		return fmt.Sprintf("%s (%s)", p.name, label)
	}
	return p.name
}

func (p parameter) text(key string) string { return localised(field(p.spec, key), p.locale) }
func (p parameter) kind() string           { return strings.ToLower(field(p.spec, "type").Str) }
func (p parameter) required() bool         { return p.flag("required") }
func (p parameter) secret() bool           { return p.kind() == "secret-input" }

// flag reads a switch as Python's YAML does, in which yes and on are true.
func (p parameter) flag(key string) bool {
	value := field(p.spec, key)
	return value.Bool() || strings.EqualFold(value.Str, "yes") || strings.EqualFold(value.Str, "on")
}

func (p parameter) hidden() bool {
	return p.secret() || !strings.EqualFold(cmp.Or(field(p.spec, "form").Str, "llm"), "llm")
}

func (p parameter) needsDify() bool {
	return slices.Contains([]string{"file", "files", "system-files", "model-selector", "app-selector"}, p.kind())
}

func (p parameter) jsonType() string {
	switch kind := p.kind(); {
	case kind == "array" || p.flag("multiple"):
		return "array"
	case kind == "checkbox" && field(p.spec, "options").IsArray():
		return "array"
	case kind == "boolean" || kind == "checkbox":
		return "boolean"
	case kind == "number" || kind == "integer" || kind == "object":
		return kind
	case kind == "date-range":
		return "object"
	case kind == "any":
		return ""
	}
	return "string"
}

// constraints returns the schema of the parameter's values.
func (p parameter) constraints() (s declared.Object) {
	kind := p.jsonType()
	if kind != "" {
		s.Set("type", kind)
	}
	var choices []string
	for _, option := range field(p.spec, "options").Array() {
		if value := field(option, "value").String(); !slices.Contains(choices, value) {
			choices = append(choices, value)
		}
	}
	switch kind {
	case "string":
		if len(choices) > 0 && p.kind() != "string" { // on a string, Dify ignores options
			s.Set("enum", choices)
		}
		if p.kind() == "date" {
			s.Set("format", "date")
		}
	case "array":
		if len(choices) > 0 {
			s.Set("items", map[string]any{"type": "string", "enum": choices})
		}
	case "number", "integer":
		for _, bound := range []string{"minimum", "maximum"} {
			if limit := field(p.spec, bound[:3]); limit.Type == gjson.Number {
				s.Set(bound, json.RawMessage(limit.Raw))
			}
		}
	}
	for keyword, value := range entries(field(p.spec, "input_schema")) {
		s.Set(keyword, json.RawMessage(value.Raw))
	}
	if len(s) == 0 {
		return declared.Object("{}")
	}
	return s
}

func (p parameter) schema() declared.Object {
	s := p.constraints()
	if description := cmp.Or(p.text("llm_description"), p.text("human_description"), p.text("label")); description != "" {
		s.Set("description", description)
	}
	if value, ok := p.fallback(); ok {
		s.Set("default", value)
	}
	return s
}

// fallback returns the default in the parameter's type, as files have 'true'
// for true. One that does not fit counts as none.
func (p parameter) fallback() (json.RawMessage, bool) {
	written := field(p.spec, "default")
	if !written.Exists() {
		return nil, false
	}
	if p.jsonType() == "boolean" && written.Type == gjson.Number {
		written.Raw = fmt.Sprint(written.Bool())
	}
	value, err := p.fit(json.RawMessage(written.Raw))
	return value, err == nil && (written.String() != "" || !p.required())
}

// fit gives a value the parameter's type, and holds it to its range and options.
func (p parameter) fit(value any) (json.RawMessage, error) {
	checker, err := schema.Compile(json.RawMessage(p.constraints()))
	if err != nil {
		return nil, err
	}
	raw, err := text.JSON(value)
	if err != nil {
		return nil, err
	}
	return checker.Fit(raw)
}
