package declared

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
)

// A shape is what a keyword of JSON Schema takes, in the words of an error.
type shape string

const (
	anything     shape = "any value"
	someText     shape = "text"
	aNumber      shape = "a number"
	aList        shape = "a list, such as [a, b]"
	aSchema      shape = "a schema, such as {type: string}"
	someSchemas  shape = "a list of schemas"
	namedSchemas shape = "a schema for each name, such as {city: {type: string}}"
)

var keywords = []struct {
	name  string
	takes shape
}{
	{"type", anything}, {"const", anything}, {"default", anything}, {"enum", aList}, {"required", aList},
	{"description", someText}, {"pattern", someText}, {"format", someText},
	{"minimum", aNumber}, {"maximum", aNumber}, {"multipleOf", aNumber}, {"exclusiveMinimum", anything}, {"exclusiveMaximum", anything},
	{"minLength", aNumber}, {"maxLength", aNumber}, {"minItems", aNumber}, {"maxItems", aNumber}, {"uniqueItems", anything},
	{"items", aSchema}, {"contains", aSchema}, {"additionalProperties", aSchema}, {"propertyNames", aSchema},
	{"not", aSchema}, {"if", aSchema}, {"then", aSchema}, {"else", aSchema},
	{"allOf", someSchemas}, {"anyOf", someSchemas}, {"oneOf", someSchemas}, {"prefixItems", someSchemas},
	{"properties", namedSchemas}, {"patternProperties", namedSchemas}, {"dependentSchemas", namedSchemas},
	{"$defs", namedSchemas}, {"definitions", namedSchemas},
}

// longestPath is past what a tool file can hold, but not what is imported from JSON.
const longestPath = 1200

// checkSchema finds the slips that a validator would pass over, or meet only at a
// call. at is the schema's path of keys.
func checkSchema(at string, schema gjson.Result) error {
	if len(at) > longestPath {
		return mistake("parameters", "the schema is nested too deeply")
	}
	if !schema.IsObject() && !schema.IsBool() {
		return mistake(at, "%s needs %s", at[strings.LastIndexByte(at, '.')+1:], aSchema)
	}
	for keyword, value := range Object(schema.Raw).all() {
		if err := checkKeyword(at+"."+keyword, keyword, value); err != nil {
			return err
		}
	}
	types := []string{"string", "integer", "number", "boolean", "array", "object", "null"}
	for _, kind := range schema.Get("type").Array() {
		if kind.Type == gjson.Null {
			return mistake(at+".type", `write the type null in quotes, as "null"`)
		} else if !slices.Contains(types, kind.Str) {
			return mistake(at+".type", "%q is not a type; %s", kind.String(), text.Suggest(kind.String(), types))
		}
	}
	return nil
}

func checkKeyword(at, keyword string, value gjson.Result) error {
	name, takes := nearestKeyword(keyword)
	switch {
	case name == "" || value.Type == gjson.Null: // a schema may have keywords of its own
		return nil
	case name != keyword:
		return mistake(at, "%q is not a keyword of a schema; did you mean %q?", keyword, name)
	case name == "required" && value.IsBool(): // as in an early draft
		return nil
	case name == "items" && value.IsArray(): // likewise
		takes = someSchemas
	}
	switch {
	case takes == anything, takes == someText && value.Type == gjson.String,
		takes == aNumber && value.Type == gjson.Number, takes == aList && value.IsArray():
	case takes == aSchema:
		return checkSchema(at, value)
	case takes == someSchemas && value.IsArray(), takes == namedSchemas && value.IsObject():
		for key, inner := range value.ForEach {
			if err := checkSchema(strings.TrimSuffix(at+"."+key.Str, "."), inner); err != nil {
				return err
			}
		}
	default:
		return mistake(at, "%s must be %s", keyword, takes)
	}
	return nil
}

// nearestKeyword returns word's keyword, or one that it is a slip of the pen from.
func nearestKeyword(word string) (name string, takes shape) {
	for _, k := range keywords {
		if k.name == word {
			return k.name, k.takes
		}
	}
	for _, k := range keywords {
		slips := min(len(k.name)/4, 2)
		if len(word) <= len(k.name)+slips && levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(k.name)) <= slips {
			return k.name, k.takes
		}
	}
	return "", anything
}
