package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/clock"
	"github.com/goagent/go-agent/tools/page"
	"github.com/goagent/go-agent/tools/search"
	"github.com/goagent/go-agent/tools/weather"
)

type object = map[string]any

type item struct {
	ID, Category string
	Question     [][]struct{ Content string }
	Function     []struct {
		Name, Description string
		Parameters        json.RawMessage
	}
	// Each expected call is {function: {parameter: [accepted values]}}. The value ""
	// lets a parameter be left out, and in our own items "*" accepts anything.
	GroundTruth []map[string]object `json:"ground_truth"`
}

// An attempt is what a model's answer to an item came to.
type attempt struct {
	Calls    []call `json:",omitempty"` // those that could run
	Unusable int    `json:",omitempty"` // calls that could not, and were not corrected
	Mended   int    `json:",omitempty"` // calls that could not, until the model was told why
	Said     string `json:",omitempty"`
}

type call struct {
	Name string
	Args object
}

var pythonType = regexp.MustCompile(`"type": ?"(dict|float|tuple|any)"`)

func (it item) tools() []tools.Tool {
	if it.Function == nil {
		return append(weather.Tools(weather.Config{}), search.Tool(search.Config{}), page.Tool(page.Config{}), clock.Tool())
	}
	types := strings.NewReplacer("dict", "object", "float", "number", "tuple", "array", "any", "string")
	var all []tools.Tool
	for _, f := range it.Function {
		schema := pythonType.ReplaceAllStringFunc(string(f.Parameters), types.Replace)
		all = append(all, tools.Tool{Name: toolName(f.Name), Description: f.Description, Schema: json.RawMessage(schema)})
	}
	return all
}

func toolName(python string) string { return strings.ReplaceAll(python, ".", "_") }

// judge wants the expected calls in any order, and no others.
func (it item) judge(got attempt) string {
	left := slices.Clone(got.Calls)
	for _, expected := range it.GroundTruth {
		for name, parameters := range expected {
			if i := slices.IndexFunc(left, func(c call) bool { return c.Name == toolName(name) && it.fits(c.Args, parameters) }); i >= 0 {
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	switch n, want := len(got.Calls), len(it.GroundTruth); {
	case want == 0 && n+got.Unusable+got.Mended > 0:
		return "wrong: called where no call is right"
	case got.Unusable > 0:
		return "wrong: a call could not run"
	case n == 0 && want > 0:
		return "wrong: made no call"
	case n != want:
		return "wrong: too few or too many calls"
	case len(left) > 0:
		return "wrong: another function or value"
	}
	return "right"
}

// fits holds BFCL's items to every parameter, and our own to those that they name.
func (it item) fits(args, parameters object) bool {
	for name := range args {
		if parameters[name] == nil && it.Function != nil {
			return false
		}
	}
	for name, accepted := range parameters {
		options, _ := accepted.([]any)
		value, given := args[name]
		if !given {
			value = ""
		}
		if !slices.ContainsFunc(options, func(option any) bool { return given && option == "*" || it.same(value, option) }) {
			return false
		}
	}
	return true
}

func (it item) same(value, expected any) bool {
	switch expected := expected.(type) {
	case string:
		s, ok := value.(string)
		return ok && loose(s) == loose(expected)
	case []any:
		list, ok := value.([]any)
		return ok && slices.EqualFunc(list, expected, it.same)
	case object:
		fields, ok := value.(object)
		return ok && it.fits(fields, expected)
	}
	return fmt.Sprintf("%#v", value) == fmt.Sprintf("%#v", expected)
}

func loose(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" ,./-_*^", r) {
			return -1
		}
		return r
	}, strings.ToLower(strings.ReplaceAll(s, "'", `"`)))
}
