package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goagent/go-agent/internal/text"
)

// checkNode holds a node to the type that it will fill, and gives its keys their
// usual spelling. The decoder's own messages would speak of Go types.
func checkNode(node ast.Node, t reflect.Type, name string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if _, ownReader := reflect.PointerTo(t).MethodByName("UnmarshalYAML"); ownReader || t.Kind() == reflect.Interface {
		return nil
	}
	fits := false
	switch n := node.(type) {
	case nil, *ast.NullNode, *ast.AliasNode, *ast.TagNode:
		return nil
	case *ast.AnchorNode:
		return checkNode(n.Value, t, name)
	case *ast.MappingNode:
		if t.Kind() == reflect.Struct || t.Kind() == reflect.Map {
			return checkMapping(n, t)
		}
	case *ast.SequenceNode:
		if fits = t.Kind() == reflect.Slice; fits && t != reflect.TypeFor[yaml.MapSlice]() {
			for i, item := range n.Values {
				n.Values[i] = asWritten(item, t.Elem())
				if err := checkNode(item, t.Elem(), "each item of "+name); err != nil {
					return err
				}
			}
		}
	default:
		fits = scalarFits(node, t)
	}
	if !fits && t != reflect.TypeFor[yaml.MapSlice]() {
		if name == "" {
			name = "the file"
		}
		return errorAt(node.GetToken(), "%s must be %s", name, expected(t))
	}
	return nil
}

func checkMapping(mapping *ast.MappingNode, t reflect.Type) error {
	fields := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		collectFields(t, fields)
	}
	seen := map[string]bool{}
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			continue
		}
		key := pair.Key.GetToken().Value
		if t.Kind() == reflect.Map {
			fields[key] = t.Elem()
		} else if fields[key] == nil {
			names := slices.Sorted(maps.Keys(fields))
			i := slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(key) })
			written, ok := pair.Key.(*ast.StringNode)
			if i < 0 || !ok {
				return errorAt(pair.Key.GetToken(), "unknown key %q; %s", text.Line(key, 40), text.Suggest(key, names))
			}
			key, written.Value = names[i], names[i]
		}
		if seen[key] {
			return errorAt(pair.Key.GetToken(), "%s is given twice; keep one", key)
		}
		seen[key] = true
		pair.Value = asWritten(pair.Value, fields[key])
		if err := checkNode(pair.Value, fields[key], key); err != nil {
			return err
		}
	}
	return nil
}

// asWritten keeps text as it stands: the decoder would make 1.10 "1.1" and 007 "7".
func asWritten(node ast.Node, t reflect.Type) ast.Node {
	switch node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		if t.Kind() == reflect.String {
			return ast.String(node.GetToken())
		}
	}
	return node
}

func collectFields(t reflect.Type, fields map[string]reflect.Type) {
	for f := range t.Fields() {
		switch name, options, _ := strings.Cut(f.Tag.Get("yaml"), ","); {
		case strings.Contains(options, "inline"):
			collectFields(f.Type, fields)
		case name != "" && name != "-":
			fields[name] = f.Type
		}
	}
}

func fold(key string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(key))
}

func scalarFits(node ast.Node, t reflect.Type) bool {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration]():
		d, err := time.ParseDuration(node.GetToken().Value)
		return err == nil && d >= 0 && node.Type() == ast.StringType
	case kind == reflect.Bool:
		return node.Type() == ast.BoolType
	case kind == reflect.Int || kind == reflect.Int64:
		return node.Type() == ast.IntegerType
	case kind == reflect.Float64:
		return node.Type() == ast.IntegerType || node.Type() == ast.FloatType
	case kind == reflect.String:
		return true
	}
	return false
}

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
	return "lines of key: value"
}
