package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// A filler puts nodes into Go values. The YAML library's own decoder would make
// the text 1.10 "1.1", speak of Go types in its errors, and take longer.
type filler struct {
	strict bool                              // an unknown key is an error
	fields map[reflect.Type]map[string][]int // each struct's, by key
}

// fill sets the value that v points to, and gives keys their usual spelling.
func (n *node) fill(v any, strict bool) error {
	return filler{strict, map[reflect.Type]map[string][]int{}}.value(n, reflect.ValueOf(v).Elem(), "the file")
}

func (f filler) value(n *node, v reflect.Value, name string) error {
	object, isObject := reflect.TypeAssert[json.Unmarshaler](v.Addr())
	switch kind := v.Kind(); {
	case n.isNull():
	case isObject && n.kind == mapping:
		raw, err := n.appendJSON(nil)
		if err != nil {
			return err
		}
		return object.UnmarshalJSON(raw)
	case isObject:
		return errorAt(n.at, "%s must be %s", name, aMapping)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return f.value(n, v.Elem(), name)
	case kind == reflect.Interface:
		v.Set(reflect.ValueOf(n.plain()))
	case kind == reflect.Struct && n.kind == mapping:
		return f.structure(n, v)
	case kind == reflect.Map && n.kind == mapping:
		return f.mapping(n, v)
	case kind == reflect.Slice && n.kind == list:
		return f.list(n, v, "each item of "+name)
	case n.kind != scalar || !setScalar(n, v):
		return errorAt(n.at, "%s must be %s", name, expected(v.Type()))
	}
	return nil
}

func (f filler) list(n *node, v reflect.Value, name string) error {
	v.Set(reflect.MakeSlice(v.Type(), len(n.items), len(n.items)))
	for i, item := range n.items {
		if item.isNull() && v.Index(i).Kind() == reflect.String {
			v.Index(i).SetString(item.written) // in [ls, ~] it is a word like any other
		} else if err := f.value(item, v.Index(i), name); err != nil {
			return err
		}
	}
	return nil
}

func (f filler) mapping(n *node, v reflect.Value) error {
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.pairs)))
	for _, p := range n.pairs {
		entry := reflect.New(v.Type().Elem()).Elem()
		if err := f.value(p.value, entry, p.key.Value); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(p.key.Value), entry)
	}
	return nil
}

func (f filler) structure(n *node, v reflect.Value) error {
	fields, seen := f.fieldsOf(v.Type()), map[string]bool{}
	for _, p := range n.pairs {
		if fields[p.key.Value] == nil {
			for name := range fields {
				if fold(name) == fold(p.key.Value) {
					p.key.Value = name
				}
			}
		}
		key := p.key.Value
		switch {
		case fields[key] == nil && f.strict:
			return errorAt(p.key, "unknown key %q; %s", text.Line(key, 40), text.Suggest(key, slices.Sorted(maps.Keys(fields))))
		case fields[key] == nil:
			continue
		case seen[key] && f.strict:
			return errorAt(p.key, "%s is given twice; keep one", key)
		}
		seen[key] = true
		if err := f.value(p.value, v.FieldByIndex(fields[key]), key); err != nil {
			return err
		}
	}
	return nil
}

func (f filler) fieldsOf(t reflect.Type) map[string][]int {
	if f.fields[t] == nil {
		f.fields[t] = map[string][]int{}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); field.IsExported() && !field.Anonymous && name != "-" {
				f.fields[t][cmp.Or(name, strings.ToLower(field.Name))] = field.Index
			}
		}
	}
	return f.fields[t]
}

// fold makes base_url, baseURL and BASE-URL one key.
func fold(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

// setScalar reports whether n fits v. A number may be in quotes.
func setScalar(n *node, v reflect.Value) bool {
	digits := strings.ReplaceAll(n.written, "_", "")
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, err := time.ParseDuration(n.written)
		v.SetInt(int64(d))
		return err == nil && d >= 0 && n.written != "0" // which lacks its unit
	case v.Kind() == reflect.String:
		v.SetString(n.written)
		return true
	case v.Kind() == reflect.Bool:
		value, ok := n.value.(bool)
		v.SetBool(value)
		return ok
	case v.CanInt():
		value, err := strconv.ParseInt(digits, 10, v.Type().Bits())
		v.SetInt(value)
		return err == nil
	case v.CanFloat():
		value, err := strconv.ParseFloat(digits, 64)
		v.SetFloat(value)
		return err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
	}
	return false
}

const aMapping = "lines of key: value"

func expected(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration]():
		return "a time with its unit, such as 30s or 2m"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Int || kind == reflect.Int64:
		return "a whole number"
	case kind == reflect.Float64:
		return "a number"
	case kind == reflect.Slice:
		return "a list, such as [a, b]"
	case kind == reflect.String:
		return "text; put it in quotes"
	}
	return aMapping
}
