package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	validator "github.com/google/jsonschema-go/jsonschema"
	"github.com/invopop/jsonschema"
)

// For returns the schema of a struct type. Where the reflector would quietly
// give something other than what the tags say, For mends it or returns an error.
func For(t reflect.Type) (json.RawMessage, error) {
	if indirect(t).Kind() != reflect.Struct {
		return nil, fmt.Errorf("the arguments must be a struct, not %v; use struct{} for none", t)
	}
	// First, because the reflector overflows the stack on a cycle, fatally.
	if err := checkType(t, nil); err != nil {
		return nil, err
	}
	s := (&jsonschema.Reflector{DoNotReference: true, Anonymous: true}).ReflectFromType(t)
	s.Version = ""
	if err := mend(t, s); err != nil {
		return nil, err
	}
	return json.Marshal(s)
}

func checkType(t reflect.Type, parents []reflect.Type) error {
	t = indirect(t)
	switch {
	case describesItself(t):
		return nil
	case slices.Contains(parents, t):
		return fmt.Errorf("%v contains itself, and providers take no recursive schema; use a flat list with ids", t)
	case t == reflect.TypeFor[time.Duration]():
		return errors.New("a model would give a time.Duration in nanoseconds; use an int named for its unit")
	case t == reflect.TypeFor[url.URL]():
		return errors.New("JSON cannot hold a url.URL; use a string")
	}
	parents = append(parents, t)
	switch t.Kind() {
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.Uintptr, reflect.UnsafePointer:
		return fmt.Errorf("JSON cannot hold a %v; tag the field `json:\"-\"`", t)
	case reflect.Slice, reflect.Array, reflect.Map:
		return checkType(t.Elem(), parents)
	case reflect.Struct:
		owners := map[string]string{}
		for f := range t.Fields() {
			name, embedded := fieldName(f)
			if name == "" && !embedded {
				if !f.IsExported() && f.Tag != "" && f.Tag.Get("json") != "-" {
					return fmt.Errorf("field %s has tags but is not exported; start its name with a capital", f.Name)
				}
				continue
			}
			if other := owners[name]; other != "" && !embedded {
				return fmt.Errorf("fields %s and %s are both named %q in JSON; rename one", other, f.Name, name)
			}
			owners[name] = f.Name
			if err := checkType(f.Type, parents); err != nil {
				return fmt.Errorf("field %s: %w", f.Name, err)
			}
		}
	}
	return nil
}

// mend walks t and its schema together.
func mend(t reflect.Type, s *jsonschema.Schema) error {
	t = indirect(t)
	switch {
	case s == nil || s == jsonschema.FalseSchema || describesItself(t):
	case s.Type == "" && s.Extras == nil:
		s.Extras = map[string]any{} // or "anything" is written as true, which providers refuse
	case s.Type == "integer":
		boundInteger(t, s)
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return mend(t.Elem(), s.Items)
	case t.Kind() == reflect.Map:
		return mend(t.Elem(), s.AdditionalProperties)
	case t.Kind() == reflect.Struct && s.Properties != nil:
		for f := range t.Fields() {
			if err := mendField(f, s); err != nil {
				return fmt.Errorf("field %s: %w", f.Name, err)
			}
		}
	}
	return nil
}

func mendField(f reflect.StructField, parent *jsonschema.Schema) error {
	name, embedded := fieldName(f)
	if embedded {
		return mend(f.Type, parent)
	}
	s, ok := parent.Properties.Get(name)
	if !ok {
		return nil
	}
	keywords := splitTag(f.Tag.Get("jsonschema"))
	if slices.Contains(keywords, "nullable") {
		s = s.OneOf[0]
	}
	if err := checkTags(f.Tag, keywords, s); err != nil {
		return err
	}
	if err := mend(f.Type, s); err != nil {
		return err
	}
	if s.Default != nil {
		if err := mendDefault(s); err != nil {
			return err
		}
	}
	if s.Default != nil || f.Type.Kind() == reflect.Pointer && !slices.Contains(keywords, "required") {
		parent.Required = slices.DeleteFunc(parent.Required, func(n string) bool { return n == name })
	}
	// A struct that is left out still gets the defaults of its fields.
	if f.Type.Kind() == reflect.Struct && len(s.Required) == 0 && hasDefaults(s) && !slices.Contains(parent.Required, name) {
		s.Default = struct{}{}
	}
	return nil
}

// mendDefault gives the default its field's type, and holds it to its rules.
func mendDefault(s *jsonschema.Schema) error {
	w := walker{Checker: &Checker{}, explain: true}
	if s.Default = w.fit(rulesOf(s), s.Default, ""); len(w.problems) > 0 {
		return fmt.Errorf("its default is not allowed: %s", w.problems[0])
	}
	return nil
}

// rulesOf copies a field's rules for the validator. Going by way of JSON would
// cost every start of the program a twentieth of its time.
func rulesOf(s *jsonschema.Schema) *validator.Schema {
	if s == nil {
		return nil
	}
	number := func(n json.Number) *float64 {
		if f, err := n.Float64(); err == nil {
			return &f
		}
		return nil
	}
	count := func(n *uint64) *int {
		if n == nil {
			return nil
		}
		return new(int(*n))
	}
	rules := &validator.Schema{
		Type: s.Type, Pattern: s.Pattern, Items: rulesOf(s.Items), UniqueItems: s.UniqueItems, MultipleOf: number(s.MultipleOf),
		Minimum: number(s.Minimum), Maximum: number(s.Maximum), ExclusiveMinimum: number(s.ExclusiveMinimum), ExclusiveMaximum: number(s.ExclusiveMaximum),
		MinLength: count(s.MinLength), MaxLength: count(s.MaxLength), MinItems: count(s.MinItems), MaxItems: count(s.MaxItems),
	}
	for _, choice := range s.Enum {
		rules.Enum = append(rules.Enum, plain(choice))
	}
	return rules
}

func hasDefaults(s *jsonschema.Schema) bool {
	for p := s.Properties.Oldest(); p != nil; p = p.Next() {
		if p.Value.Default != nil {
			return true
		}
	}
	return false
}

// boundInteger states the limits of Go's type where a model could pass them.
func boundInteger(t reflect.Type, s *jsonschema.Schema) {
	var low, high string
	switch t.Kind() {
	case reflect.Uint8, reflect.Uint16:
		low, high = "0", strconv.Itoa(1<<t.Bits()-1)
	case reflect.Uint, reflect.Uint32, reflect.Uint64:
		low = "0"
	case reflect.Int8, reflect.Int16:
		low, high = strconv.Itoa(-1<<(t.Bits()-1)), strconv.Itoa(1<<(t.Bits()-1)-1)
	}
	if s.Minimum == "" {
		s.Minimum = json.Number(low)
	}
	if s.Maximum == "" {
		s.Maximum = json.Number(high)
	}
}

// fieldName returns f's name in JSON, which is empty if f is skipped or embedded.
func fieldName(f reflect.StructField) (name string, embedded bool) {
	name, _, _ = strings.Cut(f.Tag.Get("json"), ",")
	switch {
	case name == "-" || f.Tag.Get("jsonschema") == "-":
		return "", false
	case name == "" && f.Anonymous && indirect(f.Type).Kind() == reflect.Struct:
		return "", true
	case !f.IsExported() && !f.Anonymous:
		return "", false
	case name == "":
		return f.Name, false
	}
	return name, false
}

func describesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[interface{ JSONSchema() *jsonschema.Schema }]())
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
