package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/declared"
)

// fromDifyProvider converts each tool that a provider file lists, and gives it
// the provider's credentials.
func fromDifyProvider(path string, doc gjson.Result, o Options) (found []*Tool) {
	var credentials []parameter
	for key, spec := range field(doc, "credentials_for_provider").ForEach { // a map by name, or a list
		name := cmp.Or(key.Str, field(spec, "name").Str)
		credentials = append(credentials, parameter{spec, name, field(doc, "identity", "name").Str, o.Locale})
	}
	for _, listed := range field(doc, "tools").Array() {
		t := &Tool{File: declared.File{Name: strings.TrimSuffix(filepath.Base(listed.Str), filepath.Ext(listed.Str))}}
		var tool gjson.Result
		if !filepath.IsLocal(listed.Str) {
			t.Err = fmt.Errorf("%s is outside the plugin's folder", listed.Str)
		} else if _, tool, t.Err = readDocument(filepath.Join(filepath.Dir(path), "..", listed.Str)); t.Err == nil {
			t = fromDify(tool, credentials, o)
		}
		if field(doc, "oauth_schema").Exists() {
			t.note("left out the OAuth sign-in, which needs a Dify server")
		}
		found = append(found, t)
	}
	return found
}

// fromDify converts a tool in today's shape or in the older one, which has no
// form keys and whose description is just a map of languages.
func fromDify(doc gjson.Result, credentials []parameter, o Options) *Tool {
	t := &Tool{unsupplied: errors.New("a Dify file does not hold the tool's code; give --command or --url")}
	t.Name = field(doc, "identity", "name").String()
	description := field(doc, "description")
	t.Description = cmp.Or(
		localised(field(description, "llm"), o.Locale), localised(field(description, "human"), o.Locale),
		localised(description, o.Locale), localised(field(doc, "identity", "label"), o.Locale))

	if len(field(doc, "parameters").Array())+len(credentials) > declared.MaxParameters {
		t.Err = errTooMany
		return t
	}
	var properties declared.Object
	var required, names []string
	for _, spec := range field(doc, "parameters").Array() {
		p := parameter{spec, field(spec, "name").String(), cmp.Or(o.Name, t.Name), o.Locale}
		switch names = append(names, p.name); {
		case p.name == "":
			t.Err = errors.New("one of its parameters has no name")
		case p.needsDify() && p.required():
			t.Err = fmt.Errorf("%s is required, and its type, %s, works only inside Dify", p, p.kind())
		case p.needsDify():
			t.note("left out %s, whose type, %s, works only inside Dify", p, p.kind())
		case p.hidden():
			t.Err = cmp.Or(t.Err, t.addSetting(p, o))
		default:
			properties.Set(p.name, p.schema())
			if _, hasDefault := p.fallback(); p.required() && !hasDefault && !slices.Contains(required, p.name) {
				required = append(required, p.name)
			}
		}
	}
	for _, p := range credentials {
		if !slices.Contains(names, p.name) {
			t.Err = cmp.Or(t.Err, t.addSetting(p, o))
		}
	}
	if len(properties) > 0 {
		t.Parameters.Set("type", "object")
		t.Parameters.Set("properties", properties)
	}
	if len(required) > 0 {
		t.Parameters.Set("required", required)
	}
	return t
}

// addSetting fills a hidden parameter from the options, its default or a variable.
func (t *Tool) addSetting(p parameter, o Options) error {
	t.settable = append(t.settable, p.name)
	written, given := o.Settings[p.name]
	fallback, hasDefault := p.fallback()
	variable := strings.ToUpper(strings.ReplaceAll(cleanName(p.owner+"_"+p.name), "-", "_"))
	switch {
	case given && p.jsonType() == "string" && strings.Contains(written, "${"):
		t.Settings.Set(p.name, written)
	case given && p.secret():
		return fmt.Errorf("%s is a secret, so it is not stored; put it in the variable %s, or name another with --set '%s=${NAME}'", p, variable, p.name)
	case given:
		value, err := p.fit(written)
		if err != nil {
			return fmt.Errorf("--set %s: %w", p.name, err)
		}
		t.Settings.Set(p.name, value)
	case hasDefault && !p.secret():
		t.Settings.Set(p.name, json.RawMessage(literal(string(fallback))))
	case p.required() && p.jsonType() != "string":
		return fmt.Errorf("%s has no default; give it with --set %s=VALUE", p, p.name)
	case p.required():
		t.Settings.Set(p.name, "${"+variable+"}")
		t.note("%s is read from the variable %s", p, variable)
	case p.secret():
		t.Settings.Set(p.name, "${"+variable+":-}")
		t.note("%s is read from the variable %s, if that is set", p, variable)
	default:
		t.note("left out %s, which has no default; --set %s=VALUE would give it one", p, p.name)
	}
	return nil
}

// localised returns a text, or its version in the user's language.
func localised(value gjson.Result, locale string) string {
	texts := map[string]string{"": value.Str}
	for language, version := range entries(value) {
		texts[language] = version.Str
	}
	return strings.TrimSpace(text.Localised(texts, locale))
}
