package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// write appends s as JSON.
func (s *shape) write(b []byte, bare, root bool) []byte {
	b = append(b, '{')
	key := func(name string) {
		if b[len(b)-1] != '{' {
			b = append(b, ',')
		}
		b = append(gjson.AppendJSONString(b, name), ':')
	}
	kind := s.kind
	if kind == "null" || kind == "" && bare {
		kind = "string"
	}
	if kind != "" {
		key("type")
		b = gjson.AppendJSONString(b, kind)
	}
	choices, description := s.wording(kind, bare)
	if description != "" {
		key("description")
		b = gjson.AppendJSONString(b, description)
	}
	if len(choices) > 0 {
		key("enum")
		b = appendStrings(b, choices)
	}
	if kind == "array" {
		key("items")
		b = cmp.Or(s.items, new(shape)).write(b, bare, false)
	}
	// Within a schema, an empty list of properties would read as "none allowed".
	if kind == "object" && (root || len(s.names) > 0) {
		key("properties")
		b = append(b, '{')
		for _, name := range s.names {
			key(name)
			b = s.properties[name].write(b, bare, false)
		}
		b = append(b, '}')
		required := slices.DeleteFunc(unique(s.required, itself), func(name string) bool { return s.properties[name] == nil })
		if len(required) > 0 {
			key("required")
			b = appendStrings(b, required)
		}
	}
	if bare {
		return append(b, '}')
	}
	if kind == "object" && s.others != nil {
		key("additionalProperties")
		b = s.others.write(b, bare, false)
	}
	for _, l := range s.limits {
		key(l.name)
		b = append(b, l.value...)
	}
	return append(b, '}')
}

// wording returns the enum, which some providers take only of strings, and a
// description that also says what the keywords will not.
func (s *shape) wording(kind string, bare bool) (choices []string, description string) {
	sentences := append([]string{s.description}, unique(s.notes, itself)...)
	var written []string
	for _, value := range unique(s.enum, rawJSON) {
		if value.Type != gjson.Null {
			choices, written = append(choices, value.Str), append(written, value.Raw)
		}
	}
	if len(written) > 0 && (kind != "string" || slices.ContainsFunc(written, func(raw string) bool { return raw[0] != '"' || bare && raw == `""` })) {
		choices, sentences = nil, append(sentences, "One of: "+strings.Join(written, ", ")+".")
	}
	if bare && len(s.limits) > 0 {
		var limits []string
		for _, l := range s.limits {
			limits = append(limits, l.name+" "+l.value)
		}
		sentences = append(sentences, "("+strings.Join(limits, ", ")+")")
	}
	return choices, strings.TrimSpace(strings.Join(sentences, " "))
}

func appendStrings(b []byte, list []string) []byte {
	separator := byte('[')
	for _, s := range list {
		b, separator = gjson.AppendJSONString(append(b, separator), s), ','
	}
	return append(b, ']')
}
