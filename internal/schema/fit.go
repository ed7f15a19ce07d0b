package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/goagent/go-agent/internal/text"
)

const (
	maxProblems = 8
	// maxPath ends the walk where a list of lists of itself would wrap a value for ever.
	maxPath = 2048
)

// A walker goes through a value and its schema together.
type walker struct {
	*Checker
	explain  bool // also check each part alone, to say which one is wrong
	problems []string
}

func (w *walker) fit(declared *jsonschema.Schema, value any, path string) any {
	if declared == nil || len(path) > maxPath {
		return value
	}
	s := w.effective(declared, value)
	value = coerce(s, value)
	switch v := value.(type) {
	case map[string]any:
		w.fitObject(s, v, path)
	case []any:
		for i, item := range v {
			itemSchema := s.Items
			if i < len(s.PrefixItems) {
				itemSchema = s.PrefixItems[i]
			}
			v[i] = w.fit(itemSchema, item, path+"["+strconv.Itoa(i)+"]")
		}
	}
	if w.explain && len(w.problems) < maxProblems && !allows(s, value) {
		got, _ := text.JSON(value)
		w.problem("%s must be %s, not %s", quote(path), describe(s), text.Line(string(got), 80))
	}
	return value
}

func (w *walker) fitObject(s *jsonschema.Schema, object map[string]any, path string) {
	// A model that invents an argument should hear of it, even if the schema is silent.
	closed := isFalse(s.AdditionalProperties) ||
		s == w.root && s.AdditionalProperties == nil && len(s.Properties) > 0 && s.If == nil && s.DependentSchemas == nil
	if path != "" {
		path += "."
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		value := object[name]
		property, known := s.Properties[name]
		switch {
		case value == nil && (known && !w.takesNull(property) || !known && closed):
			delete(object, name) // models write null for "not given"
		case value == "" && known && !slices.Contains(s.Required, name) && !allows(w.effective(property, value), value):
			delete(object, name) // and small ones write ""
		case known:
			object[name] = w.fit(property, value, path+name)
		case s.PatternProperties != nil:
		case closed && !slices.Contains(s.Required, name):
			w.problem("%s is unknown (%s)", quote(path+name), text.Suggest(name, slices.Sorted(maps.Keys(s.Properties))))
		default:
			object[name] = w.fit(s.AdditionalProperties, value, path+name)
		}
	}
	for name, property := range s.Properties {
		if _, given := object[name]; !given {
			if value, ok := w.defaultOf(property); ok {
				object[name] = value
			}
		}
	}
	for _, name := range s.Required {
		if _, given := object[name]; !given {
			property := w.effective(cmp.Or(s.Properties[name], &jsonschema.Schema{}), "")
			w.problem("%s is missing: it takes %s", quote(path+name), describe(property)+aside(property.Description))
		}
	}
}

// defaultOf skips a default that breaks its own schema, as some published ones do.
func (w *walker) defaultOf(s *jsonschema.Schema) (any, bool) {
	if s == nil {
		return nil, false
	}
	value, err := decode(s.Default)
	if err != nil || value == nil {
		return nil, false
	}
	// Without references, so that a recursive type's default cannot unfold for ever.
	alone := walker{Checker: &Checker{}, explain: true}
	value = alone.fit(s, value, "")
	return value, len(alone.problems) == 0
}

func (w *walker) takesNull(s *jsonschema.Schema) bool {
	return s != nil && slices.Contains(types(w.effective(s, nil)), "null")
}

// effective folds into s its reference, its allOf parts, and the anyOf or oneOf
// branch that value is nearest to.
func (w *walker) effective(s *jsonschema.Schema, value any) *jsonschema.Schema {
	if s == nil {
		return &jsonschema.Schema{}
	}
	parts := slices.Clip(s.AllOf)
	if target := w.refs[s.Ref]; target != nil {
		parts = append(parts, target)
	}
	for _, branches := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
		if len(branches) > 0 {
			parts = append(parts, w.nearest(branches, value))
		}
	}
	for _, part := range parts {
		s = merge(s, w.effective(part, value))
	}
	return s
}

// nearest picks a branch by type, then by tag (a property with a fixed value),
// then by the required properties present.
func (w *walker) nearest(branches []*jsonschema.Schema, value any) *jsonschema.Schema {
	object, _ := value.(map[string]any)
	var best *jsonschema.Schema
	least := -1
	tags := map[string][]any{}
	for _, branch := range branches {
		branch = w.effective(branch, value)
		distance := 0
		switch {
		case !hasType(branch, value) && !hasType(branch, coerce(branch, value)):
			distance = 10_000
			if branch.Type == "null" {
				distance++
			}
		case !hasType(branch, value):
			distance = 1000
		case object == nil && !allows(branch, value):
			distance = 100
		}
		for name, property := range branch.Properties {
			if choices := fixedValues(property); len(choices) > 0 {
				tags[name] = append(tags[name], choices...)
				if given, ok := object[name]; ok && !allows(property, coerce(property, given)) {
					distance += 100
				}
			}
		}
		for _, name := range branch.Required {
			if object[name] == nil {
				distance++
			}
		}
		if least < 0 || distance < least {
			best, least = branch, distance
		}
	}
	// With a wrong or missing tag no branch is meant, so ask for the tag alone.
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		tag := &jsonschema.Schema{Enum: tags[name]}
		if w.explain && object != nil && slices.Contains(best.Required, name) && len(fixedValues(best.Properties[name])) == 1 && !allows(tag, object[name]) {
			return &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{name: tag}, Required: []string{name}}
		}
	}
	return best
}

func merge(outer, inner *jsonschema.Schema) *jsonschema.Schema {
	s := *inner
	if len(types(inner)) == 0 {
		s = *outer
		if values := fixedValues(inner); values != nil {
			s.Enum = values
		}
	}
	s.Description = cmp.Or(outer.Description, inner.Description)
	s.Items = cmp.Or(inner.Items, outer.Items)
	s.Required = slices.Concat(outer.Required, inner.Required)
	s.Properties = map[string]*jsonschema.Schema{}
	maps.Copy(s.Properties, outer.Properties)
	for name, property := range inner.Properties {
		if other := s.Properties[name]; other != nil && property != nil {
			property = &jsonschema.Schema{AllOf: []*jsonschema.Schema{other, property}, Default: other.Default}
		}
		s.Properties[name] = property
	}
	return &s
}

func (w *walker) problem(format string, args ...any) {
	if len(w.problems) < maxProblems {
		w.problems = append(w.problems, fmt.Sprintf(format, args...))
	}
}

func quote(path string) string {
	if path == "" {
		return "the value"
	}
	return strconv.Quote(text.Line(path, 200))
}

func aside(description string) string {
	if description == "" {
		return ""
	}
	return " (" + strings.TrimSuffix(text.Line(description, 120), ".") + ")"
}

func isFalse(s *jsonschema.Schema) bool {
	return s != nil && s.Not != nil && s.Not.Type == "" && s.Not.Enum == nil
}
