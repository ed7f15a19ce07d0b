package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
)

// An operand is what a keyword of JSON Schema takes, in the words of an error.
type operand string

const (
	anything     operand = "any value"
	someText     operand = "text"
	aNumber      operand = "a number"
	aList        operand = "a list, such as [a, b]"
	aSchema      operand = "a schema, such as {type: string}"
	someSchemas  operand = "a list of schemas"
	namedSchemas operand = "a schema for each name, such as {city: {type: string}}"
)

var jsonTypes = []string{"string", "integer", "number", "boolean", "array", "object", "null"}

type keyword struct {
	name  string
	takes operand
}

var keywords = []keyword{
	{"type", anything}, {"const", anything}, {"default", anything}, {"enum", aList}, {"required", aList},
	{"description", someText}, {"pattern", someText}, {"format", someText},
	{"minimum", aNumber}, {"maximum", aNumber}, {"multipleOf", aNumber}, {"exclusiveMinimum", anything}, {"exclusiveMaximum", anything},
	{"minLength", aNumber}, {"maxLength", aNumber}, {"minItems", aNumber}, {"maxItems", aNumber}, {"uniqueItems", anything},
	{"items", aSchema}, {"contains", aSchema}, {"additionalProperties", aSchema}, {"propertyNames", aSchema},
	{"unevaluatedItems", aSchema}, {"unevaluatedProperties", aSchema}, {"additionalItems", aSchema},
	{"not", aSchema}, {"if", aSchema}, {"then", aSchema}, {"else", aSchema},
	{"allOf", someSchemas}, {"anyOf", someSchemas}, {"oneOf", someSchemas}, {"prefixItems", someSchemas},
	{"properties", namedSchemas}, {"patternProperties", namedSchemas}, {"dependentSchemas", namedSchemas},
	{"dependencies", namedSchemas}, {"$defs", namedSchemas}, {"definitions", namedSchemas},
}

func operandOf(name string) operand {
	if i := slices.IndexFunc(keywords, func(k keyword) bool { return k.name == name }); i >= 0 {
		return keywords[i].takes
	}
	return ""
}

// longestPath is past what a tool file can hold, but not what is imported from JSON.
const longestPath = 1200

// A Slip is a mistake at one place in a schema.
type Slip struct {
	error
	Path string // of keys, each after a dot
}

func slip(at, format string, args ...any) error { return Slip{fmt.Errorf(format, args...), at} }

// Lint finds, in a schema that the user can mend, the first [Slip] that [Compile]
// would pass over or word badly.
func Lint(raw json.RawMessage) error { return checkSchema("", gjson.ParseBytes(raw)) }

func checkSchema(at string, schema gjson.Result) error {
	if len(at) > longestPath {
		return slip("", "the schema is nested too deeply")
	}
	if schema.IsBool() {
		return nil
	} else if !schema.IsObject() {
		return slip(at, "%s needs %s", cmp.Or(at[strings.LastIndexByte(at, '.')+1:], "the file"), aSchema)
	}
	for keyword, value := range schema.ForEach {
		if err := checkOperand(at+"."+keyword.Str, keyword.Str, value); err != nil {
			return err
		}
	}
	for _, kind := range schema.Get("type").Array() {
		if kind.Type == gjson.Null {
			return slip(at+".type", `write the type null in quotes, as "null"`)
		} else if !slices.Contains(jsonTypes, kind.Str) {
			return slip(at+".type", "%q is not a type; %s", kind.String(), text.Suggest(kind.String(), jsonTypes))
		}
	}
	if kind := schema.Get("type").Str; kind == "integer" || kind == "number" {
		for _, keyword := range []string{"default", "const", "enum"} {
			for _, value := range schema.Get(keyword).Array() {
				if len(value.Str) > 1 && value.Str[0] == '0' && strings.Trim(value.Str, "0123456789") == "" { // YAML's 010 is text
					return slip(at+"."+keyword, "write the number %s without its leading zeros", value.Str)
				}
			}
		}
	}
	return nil
}

func checkOperand(at, keyword string, value gjson.Result) error {
	name, takes := nearestKeyword(keyword)
	switch {
	case name == "" || value.Type == gjson.Null: // a schema may have keywords of its own
		return nil
	case name != keyword:
		return slip(at, "%q is not a keyword of a schema; did you mean %q?", keyword, name)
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
			if name == "dependencies" && inner.IsArray() { // of names
				continue
			}
			if err := checkSchema(strings.TrimSuffix(at+"."+key.Str, "."), inner); err != nil {
				return err
			}
		}
	default:
		return slip(at, "%s must be %s", keyword, takes)
	}
	return nil
}

// nearestKeyword returns word's keyword, or one that it is a slip of the pen from.
func nearestKeyword(word string) (name string, takes operand) {
	if takes = operandOf(word); takes != "" {
		return word, takes
	}
	if strings.HasPrefix(word, "x-") || strings.HasPrefix(word, "$") {
		return "", anything
	}
	for _, k := range keywords {
		if len(word) > len(k.name)+1 && strings.HasPrefix(word, k.name) { // as descriptionZh
			continue
		}
		slips := min(len(k.name)/4, 2)
		if len(word) <= len(k.name)+slips && levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(k.name)) <= slips {
			return k.name, k.takes
		}
	}
	return "", anything
}
