package declared

import (
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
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

// JSONSchema describes an Object to editors.
func (Object) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "object"} }

// UnmarshalYAML implements [yaml.NodeUnmarshaler].
func (o *Object) UnmarshalYAML(node ast.Node) error {
	raw, err := anchors{}.toJSON(node)
	switch {
	case err != nil || raw == "null":
		return err
	case raw[0] != '{':
		return &yaml.SyntaxError{Token: node.GetToken(), Message: "expected lines of key: value"}
	}
	*o = Object(raw)
	return nil
}

// anchors holds the JSON of each anchor met so far.
type anchors map[string]string

// toJSON walks the tree because the decoder would lose the order of keys, read
// 1e-5 as text and round long numbers.
func (a anchors) toJSON(node ast.Node) (raw string, err error) {
	switch n := node.(type) {
	case nil:
		return "null", nil
	case *ast.AnchorNode:
		raw, err = a.toJSON(n.Value)
		a[n.Name.GetToken().Value] = raw
		return raw, err
	case *ast.AliasNode:
		if raw = a[n.Value.GetToken().Value]; raw == "" {
			err = &yaml.SyntaxError{Token: n.GetToken(), Message: "this alias needs its anchor above it, under the same top-level key"}
		}
		return raw, err
	case *ast.MappingNode:
		return a.mappingToJSON(n)
	case *ast.SequenceNode:
		items := make([]string, len(n.Values))
		for i, item := range n.Values {
			if items[i], err = a.toJSON(item); err != nil {
				return "", err
			}
		}
		return list(items), nil
	}
	if t := node.GetToken(); t.Type != token.SingleQuoteType && gjson.Parse(t.Value).Type == gjson.Number &&
		t.Type != token.DoubleQuoteType && gjson.Valid(t.Value) {
		return t.Value, nil
	}
	var value any
	if err := yaml.NodeToValue(node, &value); err != nil {
		return "", err
	}
	encoded, err := text.JSON(value)
	if err != nil {
		return "", &yaml.SyntaxError{Token: node.GetToken(), Message: "JSON cannot hold this value; put it in quotes"}
	}
	return string(encoded), nil
}

func (a anchors) mappingToJSON(mapping *ast.MappingNode) (string, error) {
	var keys []string
	values := map[string]string{}
	set := func(key, raw string, replace bool) {
		if values[key] == "" {
			keys = append(keys, key)
		}
		if values[key] == "" || replace {
			values[key] = raw
		}
	}
	for _, pair := range mapping.Values {
		raw, err := a.toJSON(pair.Value)
		if err != nil {
			return "", err
		}
		if !pair.Key.IsMergeKey() {
			set(pair.Key.GetToken().Value, raw, true)
			continue
		}
		for _, merged := range gjson.Parse(raw).Array() {
			for key, value := range Object(merged.Raw).all() {
				set(key, value.Raw, false)
			}
		}
	}
	var object fields
	for _, key := range keys {
		object.add(key, values[key])
	}
	return object.String(), nil
}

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
