package schema

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/goagent/go-agent/internal/text"
)

// tagKeywords lists the types on which the reflector heeds each keyword. An
// empty list means all. On an array, a keyword may be for its items.
var tagKeywords = map[string]string{
	"title": "", "description": "", "type": "", "oneof_type": "", "anyof_type": "", "oneof_required": "", "anyof_required": "",
	"default": "string integer number boolean",
	"enum":    "string integer number", "example": "string integer number",
	"minimum": "integer number", "maximum": "integer number", "multipleOf": "integer number",
	"exclusiveMinimum": "integer number", "exclusiveMaximum": "integer number",
	"minLength": "string", "maxLength": "string", "pattern": "string", "format": "string",
	"minItems": "array", "maxItems": "array", "uniqueItems": "array",
}

// checkTags refuses whatever the reflector would drop or cut without a word.
func checkTags(tag reflect.StructTag, keywords []string, s *jsonschema.Schema) error {
	for _, key := range []string{"json", "jsonschema", "jsonschema_description"} {
		if _, ok := tag.Lookup(key); !ok && strings.Contains(" "+string(tag), " "+key+":") {
			return fmt.Errorf(`its %s tag is malformed; quote the value, and double each backslash, as in \\,`, key)
		}
	}
	for key, lost := range map[string]bool{"description": s.Description == "", "desc": s.Description == "", "enum": s.Enum == nil, "default": s.Default == nil} {
		if _, ok := tag.Lookup(key); ok && lost {
			return fmt.Errorf(`a %s tag is not read; write jsonschema_description:"…" and jsonschema:"enum=a,enum=b,default=a"`, key)
		}
	}
	previous := ""
	for _, keyword := range keywords {
		if keyword == "required" || keyword == "nullable" {
			continue
		}
		key, value, hasValue := strings.Cut(keyword, "=")
		_, known := tagKeywords[key]
		_, spaced := tagKeywords[strings.TrimSpace(key)]
		switch {
		case !known && spaced && hasValue:
			return fmt.Errorf("remove the space around %s", strings.TrimSpace(key))
		case key == "required" || key == "nullable":
			return fmt.Errorf("write %s without a value", key)
		case known && !hasValue:
			return fmt.Errorf("%s needs a value, as in %[1]s=…", key)
		case !known && hasValue && !strings.Contains(key, " "):
			return fmt.Errorf("jsonschema has no keyword %q; %s", key, text.Suggest(key, slices.Sorted(maps.Keys(tagKeywords))))
		case !known && previous == "enum":
			return errors.New("enum is cut at the comma; write enum=a,enum=b")
		case !known && previous != "" && previous != "description":
			return fmt.Errorf(`%s is cut at the comma before %q; write a comma as \\,`, previous, keyword)
		case !known:
			return fmt.Errorf(`%q would be lost from the description; put all of it in jsonschema_description:"…"`, keyword)
		}
		if err := checkKeyword(key, value, s); err != nil {
			return fmt.Errorf("%s: %w", keyword, err)
		}
		previous = key
	}
	low, lowErr := s.Minimum.Float64()
	if high, highErr := s.Maximum.Float64(); lowErr == nil && highErr == nil && low > high {
		return errors.New("its minimum is above its maximum")
	}
	if s.Default != nil && slices.Contains(keywords, "required") {
		return errors.New("it is required and has a default; keep one of the two")
	}
	return nil
}

func checkKeyword(key, value string, s *jsonschema.Schema) error {
	types := strings.Fields(tagKeywords[key])
	if len(types) == 0 {
		return nil
	}
	kind := s.Type
	if kind == "array" && types[0] != "array" {
		if kind = s.Items.Type; strings.Contains(value, "=") {
			return errors.New("on a slice, a value cannot hold =")
		}
	}
	if !slices.Contains(types, kind) {
		return fmt.Errorf("this keyword is for %s fields only", strings.Join(types, " or "))
	}
	var err error
	switch {
	case key == "pattern":
		_, err = regexp.Compile(value)
		return err
	case strings.HasSuffix(key, "Length") || key == "minItems" || key == "maxItems":
		_, err = strconv.ParseUint(value, 10, 64)
	case key == "uniqueItems" && value != "true":
		return errors.New("leave it out to allow repeats")
	case kind == "integer":
		_, err = strconv.ParseInt(value, 10, 64)
	case kind == "number":
		_, err = strconv.ParseFloat(value, 64)
	case kind == "boolean" && value != "true" && value != "false":
		err = strconv.ErrSyntax
	}
	if err != nil {
		return fmt.Errorf("%q does not suit a field of type %s", value, kind)
	}
	return nil
}

// splitTag splits as the reflector does: at commas with no backslash before them.
func splitTag(tag string) []string {
	keywords := strings.FieldsFunc(strings.ReplaceAll(tag, `\,`, "\x00"), func(r rune) bool { return r == ',' })
	for i, keyword := range keywords {
		keywords[i] = strings.ReplaceAll(keyword, "\x00", ",")
	}
	return keywords
}
