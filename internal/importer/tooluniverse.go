package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/goagent/go-agent/tools/declared"
)

func fromToolUniverse(spec gjson.Result) *Tool {
	t := new(Tool)
	t.Name, t.Description = field(spec, "name").String(), field(spec, "description").String()
	if t.Name == "" {
		t.Err = errors.New("it has no name, so it is not a ToolUniverse spec")
		return t
	}
	schema := cmp.Or(field(spec, "parameter").Raw, field(spec, "parameters").Raw, "{}")
	if t.Parameters = declared.Object(schema); schema[0] != '{' {
		t.Err = errors.New("its parameter is not a JSON Schema")
		return t
	}
	for _, key := range field(spec, "required_api_keys").Array() {
		t.Requires, t.keys = append(t.Requires, key.Str), append(t.keys, key.Str)
		t.Err = cmp.Or(t.Err, checkVariable(key.Str))
	}
	for _, key := range field(spec, "optional_api_keys").Array() {
		t.keys = append(t.keys, key.Str+":-")
		t.Err = cmp.Or(t.Err, checkVariable(key.Str))
	}
	if seconds := field(spec, "cache_ttl").Float(); seconds >= 1 && seconds < 1e9 && field(spec, "cacheable").Type != gjson.False {
		t.Cache = time.Duration(seconds) * time.Second
	}
	unused := slices.DeleteFunc([]string{"return_schema", "test_examples", "aliases"}, func(key string) bool { return !field(spec, key).Exists() })
	if len(unused) > 0 {
		t.note("left out %s, which a call does not need", strings.Join(unused, ", "))
	}

	switch class := field(spec, "type").String(); class {
	case "BaseRESTTool":
		t.Err = cmp.Or(t.Err, t.fromREST(field(spec, "fields")))
	case "", "function":
		t.unsupplied = errors.New("its file does not say what it does; give --command or --url")
	default:
		t.unsupplied = fmt.Errorf("it needs the Python class %s; give --command, or use ToolUniverse's own server: agent mcp add tooluniverse uvx tooluniverse", class)
	}
	return t
}

// fromREST follows the class BaseRESTTool: a GET, tried three times.
func (t *Tool) fromREST(fields gjson.Result) error {
	r := &declared.Request{URL: literal(field(fields, "endpoint").Str), Headers: map[string]string{}, Aliases: map[string]string{}}
	if r.URL == "" {
		return errors.New("it has no fields.endpoint")
	}
	if len(field(fields, "params").Map()) > declared.MaxParameters {
		return errTooMany
	}
	t.HTTP, t.ReadOnly, t.Timeout, t.Retries = r, true, 30*time.Second, 2

	for name, value := range entries(field(fields, "params")) {
		// An argument overrides a fixed parameter, which makes that its default.
		switch property := "properties." + gjson.Escape(name); {
		case value.Type == gjson.Null:
		case gjson.GetBytes(t.Parameters, property).IsObject():
			t.Parameters, _ = sjson.SetRawBytes(t.Parameters, property+".default", []byte(value.Raw))
		case value.Type == gjson.String:
			r.Query.Set(name, literal(value.Str))
		default:
			r.Query.Set(name, json.RawMessage(literal(value.Raw)))
		}
	}
	for name, value := range entries(field(fields, "headers")) {
		r.Headers[name] = literal(value.String())
	}
	for alias, name := range entries(field(fields, "path_aliases")) {
		r.Aliases[alias] = name.Str
	}
	r.Extract = gjson.Escape(field(fields, "extract_path").Str)
	if field(fields, "client_side_limit").Bool() && gjson.GetBytes(t.Parameters, "properties.limit").Exists() {
		r.Limit = "limit"
	}
	if auth := field(fields, "auth_header"); auth.Exists() {
		variable := field(auth, "env_var").Str
		r.Headers[field(auth, "header").Str] = "${" + variable + "}"
		t.Requires = slices.DeleteFunc(t.Requires, func(name string) bool { return name == variable })
		if at := field(auth, "register_url").Str; at != "" {
			t.note("a key for %s comes from %s", variable, at)
		}
		return checkVariable(variable)
	}
	return nil
}

// entries yields the fields of an object in order, and nothing for other values.
func entries(object gjson.Result) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if object.IsObject() {
			object.ForEach(func(key, value gjson.Result) bool { return yield(key.Str, value) })
		}
	}
}
