package declared

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// references matches ${VARIABLE}, its escape $${…}, and {argument}.
var references = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\$\{[^}]*\}|\{[\pL_][\pL\pN_.-]*\}`)
})

// placeholder returns the name in a text that is one {argument}.
func placeholder(s string) (name string, ok bool) {
	if !strings.HasPrefix(s, "{") || references().FindString(s) != s {
		return "", false
	}
	return s[1 : len(s)-1], true
}

// placeholders returns the arguments that the templates name.
func placeholders(templates ...string) (names []string) {
	for _, template := range templates {
		for _, reference := range references().FindAllString(template, -1) {
			if name, ok := placeholder(reference); ok {
				names = append(names, name)
			}
		}
	}
	return names
}

// A filler puts one call's values into templates. It makes a single pass, so
// that no value is ever read as a template itself.
type filler struct {
	args   map[string]gjson.Result // without nulls
	getenv func(string) string
}

// fill returns the text, with each argument and variable passed through its
// escape. It is incomplete if the call lacks one of the arguments.
func (f filler) fill(template string, escapeArgument, escapeVariable func(string) string) (filled string, complete bool) {
	complete = true
	filled = references().ReplaceAllStringFunc(template, func(reference string) string {
		name, ok := placeholder(reference)
		if !ok {
			return escapeVariable(expand(reference, f.getenv))
		}
		value, given := f.args[name]
		complete = complete && given
		return escapeArgument(strings.Join(words(value), ","))
	})
	return filled, complete
}

func verbatim(s string) string { return s }

// object fills each text in a template, and leaves out the incomplete ones. A
// text that is one {argument} takes that argument's type.
func (f filler) object(template Object) Object {
	return Object(rewrite(gjson.ParseBytes(template), func(s string) string {
		if name, ok := placeholder(s); ok {
			return f.args[name].Raw
		}
		if filled, complete := f.fill(s, verbatim, verbatim); complete && (filled != "" || s == "") {
			return quoteJSON(filled)
		}
		return ""
	}))
}

// words writes a value for a URL or a header: one word, or one for each item.
func words(value gjson.Result) (words []string) {
	for _, item := range value.Array() {
		if item.Type == gjson.String {
			words = append(words, item.Str)
		} else {
			words = append(words, item.Raw)
		}
	}
	return words
}

// rewrite replaces each string in value with the JSON that replace returns for
// it, and leaves it out if that is empty.
func rewrite(value gjson.Result, replace func(string) string) string {
	switch {
	case value.Type == gjson.String:
		return replace(value.Str)
	case value.Type != gjson.JSON:
		return value.Raw
	}
	var object fields
	var items []string
	for key, item := range value.ForEach {
		switch raw := rewrite(item, replace); {
		case raw == "":
		case value.IsArray():
			items = append(items, raw)
		default:
			object.add(key.Str, raw)
		}
	}
	if value.IsArray() {
		return list(items)
	}
	return object.String()
}

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// texts returns the strings in o, at any depth.
func (o Object) texts() (texts []string) {
	rewrite(gjson.ParseBytes(o), func(s string) string {
		texts = append(texts, s)
		return ""
	})
	return texts
}
