package schema

import (
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/goagent/go-agent/internal/text"
)

// allows checks value against the rules that [describe] can put into words.
func allows(s *jsonschema.Schema, value any) bool {
	own, err := (&jsonschema.Schema{
		Type: s.Type, Types: s.Types, Enum: fixedValues(s), MultipleOf: s.MultipleOf,
		Minimum: s.Minimum, Maximum: s.Maximum, ExclusiveMinimum: s.ExclusiveMinimum, ExclusiveMaximum: s.ExclusiveMaximum,
		MinLength: s.MinLength, MaxLength: s.MaxLength, Pattern: s.Pattern,
		MinItems: s.MinItems, MaxItems: s.MaxItems, UniqueItems: s.UniqueItems,
	}).Resolve(nil)
	return err == nil && own.Validate(plain(value)) == nil
}

// describe says what s takes, as in "an integer from 1 to 16".
func describe(s *jsonschema.Schema) string {
	if choices := fixedValues(s); len(choices) > 0 {
		list, _ := text.JSON(choices)
		return "one of " + text.Line(string(list), 600)
	}
	var kinds []string
	for _, kind := range types(s) {
		switch kind {
		case "null":
		case "boolean":
			kinds = append(kinds, "true or false")
		case "integer", "object", "array":
			kinds = append(kinds, "an "+kind)
		default:
			kinds = append(kinds, "a "+kind)
		}
	}
	words := strings.Join(kinds, " or ")
	if words == "" {
		words = "a value"
	}
	words += between(s.Minimum, s.Maximum, " from ", "") +
		between(s.MinLength, s.MaxLength, " of ", " characters") +
		between(s.MinItems, s.MaxItems, " of ", " items")
	if s.ExclusiveMinimum != nil {
		words += " above " + number(*s.ExclusiveMinimum)
	}
	if s.ExclusiveMaximum != nil {
		words += " below " + number(*s.ExclusiveMaximum)
	}
	if s.MultipleOf != nil {
		words += " in steps of " + number(*s.MultipleOf)
	}
	if s.Pattern != "" {
		words += " that matches " + s.Pattern
	}
	if s.UniqueItems {
		words += " without repeats"
	}
	return words
}

func between[N int | float64](low, high *N, lead, unit string) string {
	switch {
	case low != nil && high != nil:
		return lead + number(*low) + " to " + number(*high) + unit
	case low != nil:
		return " of at least " + number(*low) + unit
	case high != nil:
		return " of at most " + number(*high) + unit
	}
	return ""
}

func number[N int | float64](n N) string { return strconv.FormatFloat(float64(n), 'f', -1, 64) }
