package declared

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/secret"
)

// Variables returns the names of the environment variables that f reads: those
// that must be set, and all of them.
func (f *File) Variables() (required, all []string) {
	required = slices.Clone(f.Requires)
	for _, s := range slices.Concat(slices.Collect(maps.Values(f.expandable()))...) {
		for _, name := range sortedSet(config.Variables(s)) {
			allButThis := func(other string) string {
				if other == name {
					return ""
				}
				return "set"
			}
			if _, _, err := config.Expand(s, allButThis); err != nil {
				required = append(required, name)
			}
			all = append(all, name)
		}
	}
	return sortedSet(required), sortedSet(append(all, required...))
}

// checkVariables refuses a reference that no value of a variable would mend.
func (f *File) checkVariables() error {
	for key, texts := range f.expandable() {
		for _, s := range texts {
			if _, _, err := config.Expand(s, func(string) string { return "set" }); err != nil {
				return mistake(key, "%w", err)
			}
		}
	}
	return nil
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// expandable returns, by key, each text in which ${VARIABLE} is replaced. The
// command is not among them, as any user can read a process's arguments.
func (f *File) expandable() map[string][]string {
	texts := map[string][]string{"env": slices.Collect(maps.Values(f.Env)), "settings": f.Settings.texts()}
	if f.HTTP != nil {
		texts["http"] = f.HTTP.templates()
	}
	return texts
}

// whyUnavailable names the required variables that are unset, if any are.
func whyUnavailable(required []string, getenv func(string) string) string {
	switch unset := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return getenv(name) != "" }); len(unset) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("the variable %s is not set", unset[0])
	default:
		return fmt.Sprintf("the variables %s are not set", strings.Join(unset, ", "))
	}
}

// expand replaces the variables in s. Only an available tool runs, so none is unset.
func expand(s string, getenv func(string) string) string {
	expanded, _, _ := config.Expand(s, getenv)
	return expanded
}

// secrets returns what must not reach the model: the values of f's variables,
// and keys that were written into the file.
func (f *File) secrets(getenv func(string) string) []string {
	found := secret.InCommand(f.Command)
	_, variables := f.Variables()
	for _, name := range variables {
		found = append(found, secret.InVariable(name, getenv(name))...)
	}
	written := func(name, value string) { found = append(found, secret.InSetting(name, expand(value, getenv))...) }
	request := cmp.Or(f.HTTP, new(Request))
	written("", request.URL)
	for _, values := range []map[string]string{f.Env, request.Headers} {
		for name, value := range values {
			written(name, value)
		}
	}
	for objects := []Object{f.Settings, request.Query, request.Body}; len(objects) > 0; objects = objects[1:] {
		for name, value := range objects[0].all() {
			if written(name, value.Str); value.IsObject() {
				objects = append(objects, Object(value.Raw))
			}
		}
	}
	return sortedSet(found)
}

// withSettings adds the settings to a call's arguments. The model cannot give
// one, even when an optional variable leaves it out.
func (f *File) withSettings(args json.RawMessage, getenv func(string) string) Object {
	if len(f.Settings) == 0 {
		return Object(args)
	}
	var all fields
	for name, value := range Object(args).all() {
		if !f.Settings.get(name).Exists() {
			all.add(name, value.Raw)
		}
	}
	settings := rewrite(gjson.ParseBytes(f.Settings), func(s string) string {
		if expanded := expand(s, getenv); expanded != "" || s == "" {
			return quoteJSON(expanded)
		}
		return ""
	})
	for name, value := range Object(settings).all() {
		all.add(name, value.Raw)
	}
	return Object(all.String())
}
