package llm

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// An object is a JSON object that keeps its order, so that one request is the
// start of the next and providers' prompt caches hit.
type object []field

// A field's value is a string, an object, an []object or a [raw].
type field struct {
	name  string
	value any
}

// raw is JSON that is already encoded.
type raw string

func (o object) index(name string) int {
	return slices.IndexFunc(o, func(f field) bool { return f.name == name })
}

// with returns o with the field replaced, or added at the end.
func (o object) with(name string, value any) object {
	if i := o.index(name); i >= 0 {
		o[i].value = value
		return o
	}
	return append(o, field{name, value})
}

func (o object) without(names ...string) object {
	return slices.DeleteFunc(o, func(f field) bool { return slices.Contains(names, f.name) })
}

func appendJSON(b []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		b = gjson.AppendJSONString(b, v)
	case raw:
		b = append(b, v...)
	case object:
		b = append(b, '{')
		for i, f := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(append(gjson.AppendJSONString(b, f.name), ':'), f.value)
		}
		b = append(b, '}')
	case []object:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendJSON(b, item)
		}
		b = append(b, ']')
	}
	return b
}

// fieldsOf returns the fields of a JSON object, in order.
func fieldsOf(value gjson.Result) object {
	var o object
	for name, v := range value.All() {
		o = append(o, field{name.Str, raw(v.Raw)})
	}
	return o
}

// valid reports whether b is JSON. gjson is the faster, but has no limit on
// nesting, so it gets only what is too short to exhaust the stack.
func valid(b []byte) bool {
	if len(b) < 16<<10 {
		return gjson.ValidBytes(b)
	}
	return json.Valid(b)
}

// first returns the first value that is at one of the paths and not empty.
func first(value gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if v := value.Get(path); !isEmpty(v) {
			return v
		}
	}
	return gjson.Result{}
}

func isEmpty(v gjson.Result) bool {
	return slices.Contains([]string{"", "null", "false", "0", `""`, "{}", "[]"}, v.Raw)
}

// nesting follows JSON a byte at a time, to tell where its values end.
type nesting struct {
	depth           int
	quoted, escaped bool
}

func (n *nesting) step(c byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case n.quoted:
		n.quoted, n.escaped = c != '"', c == '\\'
	case c == '"':
		n.quoted = true
	case c == '{':
		n.depth++
	case c == '}':
		n.depth--
	}
}

func (n *nesting) open() bool { return n.depth > 0 || n.quoted }

// digest returns a short name for s, of letters and digits.
func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return base32.StdEncoding.EncodeToString(sum[:10])
}
