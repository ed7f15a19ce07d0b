package schema

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// coerce gives value the type that s wants, where that loses nothing.
func coerce(s *jsonschema.Schema, value any) any {
	if !hasType(s, value) {
		for _, want := range types(s) {
			if converted := convert(value, want); converted != nil {
				value = converted
				break
			}
		}
	}
	switch v := value.(type) {
	case json.Number:
		// Go will not decode 5.0 or 1e3 into an int.
		if f, _ := v.Float64(); slices.Contains(types(s), "integer") && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
			return json.Number(strconv.FormatInt(int64(f), 10))
		}
	case string:
		choices := fixedValues(s)
		for _, choice := range choices {
			if name, ok := choice.(string); ok && strings.EqualFold(name, v) && !slices.Contains(choices, value) {
				return name
			}
		}
	}
	return value
}

// convert returns value as the wanted type, or nil.
func convert(value any, want string) any {
	if written, ok := value.(string); ok {
		if want == "boolean" {
			written = strings.ToLower(written)
		}
		if inner, err := decode([]byte(written)); err == nil && isType(inner, want) {
			return inner
		}
		if strings.HasPrefix(strings.TrimSpace(written), "[") {
			return nil // a broken list, not one item
		}
	}
	switch v := value.(type) {
	case []any:
		if len(v) == 1 && isType(v[0], want) {
			return v[0]
		}
	case json.Number:
		if want == "string" {
			return v.String()
		}
	case bool:
		if want == "string" {
			return strconv.FormatBool(v)
		}
	}
	if want == "array" && value != nil {
		return []any{value}
	}
	return nil
}

func hasType(s *jsonschema.Schema, value any) bool {
	wanted := types(s)
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(want string) bool { return isType(value, want) })
}

func isType(value any, want string) bool {
	switch v := value.(type) {
	case nil:
		return want == "null"
	case bool:
		return want == "boolean"
	case string:
		return want == "string"
	case []any:
		return want == "array"
	case json.Number:
		f, _ := v.Float64()
		return want == "number" || want == "integer" && f == math.Trunc(f)
	}
	return want == "object"
}

func types(s *jsonschema.Schema) []string {
	if s.Type != "" {
		return []string{s.Type}
	}
	return s.Types
}

func fixedValues(s *jsonschema.Schema) []any {
	switch {
	case s == nil:
		return nil
	case s.Const != nil:
		return []any{*s.Const}
	}
	return s.Enum
}
