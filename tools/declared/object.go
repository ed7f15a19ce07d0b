package declared

import (
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/token"
	"github.com/invopop/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
)

// An Object is the text of a JSON object. Unlike a map it keeps its keys in the
// order written, which is the order in which a model fills in arguments.
type Object []byte

// Set gives key a value that JSON can hold. A new key goes last.
func (o *Object) Set(key string, value any) {
	raw, _ := text.JSON(value)
	if old := o.get(key); old.Exists() {
		*o = fmt.Appendf(nil, "%s%s%s", (*o)[:old.Index], raw, (*o)[old.Index+len(old.Raw):])
		return
	}
	var fields fields
	for name, value := range o.all() {
		fields.add(name, value.Raw)
	}
	fields.add(key, string(raw))
	*o = Object(fields.String())
}

func (o Object) get(key string) gjson.Result {
	for name, value := range o.all() {
		if name == key {
			return value
		}
	}
	return gjson.Result{}
}

func (o Object) all() iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if root := gjson.ParseBytes(o); root.IsObject() {
			root.ForEach(func(key, value gjson.Result) bool { return yield(key.Str, value) })
		}
	}
}

func (o Object) keys() (keys []string) {
	for key := range o.all() {
		keys = append(keys, key)
	}
	return keys
}

// fields builds a JSON object.
type fields []byte

func (f *fields) add(key, raw string) { *f = fmt.Appendf(*f, ",%s:%s", quoteJSON(key), raw) }

func (f fields) String() string { return "{" + string(f[min(1, len(f)):]) + "}" }

func quoteJSON(s string) string {
	quoted, _ := text.JSON(s) // a string always encodes
	return string(quoted)
}

// MarshalJSON implements [json.Marshaler].
func (o Object) MarshalJSON() ([]byte, error) { return json.RawMessage(o).MarshalJSON() }

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Object) UnmarshalJSON(data []byte) error { return (*json.RawMessage)(o).UnmarshalJSON(data) }

// JSONSchema describes an Object to editors.
func (Object) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "object"} }

// MarshalYAML implements [yaml.InterfaceMarshaler].
func (o Object) MarshalYAML() (any, error) { return toYAML(gjson.ParseBytes(o)), nil }

func toYAML(value gjson.Result) any {
	switch {
	case value.IsObject():
		mapping := yaml.MapSlice{}
		for key, item := range value.ForEach {
			mapping = append(mapping, yaml.MapItem{Key: key.Str, Value: toYAML(item)})
		}
		return mapping
	case value.IsArray():
		items := []any{}
		for _, item := range value.Array() {
			items = append(items, toYAML(item))
		}
		return items
	case value.Type == gjson.Number:
		return yaml.RawMessage(value.Raw)
	}
	return value.Value()
}

var plainYAML = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL_/]([\pL\pN_./ (),'-]*[\pL\pN_./)])?$`)
})

// quoteYAML quotes all but the plainest text. The encoder's own choice of style
// does not always read back as it was.
func quoteYAML(s string) ([]byte, error) {
	if plainYAML().MatchString(s) && !token.IsNeedQuoted(s) {
		return []byte(s), nil
	}
	return strconv.AppendQuote(nil, s), nil
}
