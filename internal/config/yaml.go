package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/goagent/go-agent/internal/text"
)

// Limits of a YAML file.
const (
	MaxYAML      = 1 << 20 // bytes
	maxYAMLDepth = 100
	maxYAMLNodes = 500_000 // with aliases expanded
)

// Decode reads a file in one of our own formats, as YAML or JSON, into the struct
// at v. Keys may be in any letter case, and an unknown one is an [Error] that
// gives its line and the nearest valid key. Free-form mappings become maps.
func Decode(file, source string, v any) error {
	root, err := parse(source)
	if err == nil && root != nil {
		if err = checkNode(root, reflect.TypeOf(v), ""); err == nil {
			err = yaml.NodeToValue(root, v)
		}
	}
	return locate(file, err)
}

// DecodeForeign is Decode for another system's file: it passes over unknown keys,
// and a repeated key keeps its last value.
func DecodeForeign(file, source string, v any, options ...yaml.DecodeOption) error {
	root, err := parse(source, parser.AllowDuplicateMapKey())
	if err == nil && root != nil {
		err = yaml.NodeToValue(root, v, append(options, yaml.AllowDuplicateMapKey())...)
	}
	return locate(file, err)
}

type yamlError struct {
	at      *token.Token
	message string
}

func (e *yamlError) Error() string { return e.message }

func errorAt(at *token.Token, format string, args ...any) error {
	return &yamlError{at, fmt.Sprintf(format, args...)}
}

// locate gives the line but never quotes the source, which may hold a key.
func locate(file string, err error) error {
	if theirs, ok := errors.AsType[yaml.Error](err); ok {
		err = errorAt(theirs.GetToken(), "%s", theirs.GetMessage())
	}
	if ours, ok := errors.AsType[*yamlError](err); ok && ours.at != nil {
		return Errorf("%s, line %d: %s", file, ours.at.Position.Line, ours.message)
	}
	if err != nil {
		return Errorf("%s: %w", file, err)
	}
	return nil
}

// parse returns the file's one document, or nil, within the limits.
func parse(source string, options ...parser.Option) (ast.Node, error) {
	tokens := lexer.Tokenize(strings.ReplaceAll(source, "\r\n", "\n"))
	depth, inline := 0, 0
	for _, t := range tokens { // before parsing, whose cost grows with the square of the depth
		if t.Prev != nil && t.Prev.Position.Line != t.Position.Line {
			inline = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.SequenceEntryType, token.MappingKeyType:
			inline++
		}
		if depth+inline > maxYAMLDepth {
			return nil, errorAt(t, "nested deeper than the limit of %d levels", maxYAMLDepth)
		}
	}
	file, err := parser.Parse(tokens, 0, options...)
	if err != nil {
		return nil, err
	}
	var root ast.Node
	for _, doc := range file.Docs {
		switch {
		case doc.Body == nil || doc.Body.Type() == ast.DirectiveType || doc.Body.Type() == ast.NullType:
		case root != nil:
			return nil, errorAt(doc.Body.GetToken(), "a second document starts here; remove the --- before it")
		default:
			root = doc.Body
		}
	}
	size := &sizer{anchors: map[string]int{}}
	if root != nil {
		if ast.Walk(size, root); size.nodes >= maxYAMLNodes {
			return nil, fmt.Errorf("with its aliases expanded, it passes the limit of %d values", maxYAMLNodes)
		}
	}
	return root, nil
}

// A sizer counts nodes as if aliases were expanded, without expanding them.
type sizer struct {
	nodes   int
	anchors map[string]int
}

func (s *sizer) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.AnchorNode:
		before := s.nodes
		ast.Walk(s, node.Value)
		s.anchors[node.Name.GetToken().Value] = s.nodes - before
		return nil
	case *ast.AliasNode:
		s.nodes += s.anchors[node.Value.GetToken().Value]
	}
	s.nodes = min(s.nodes+1, maxYAMLNodes)
	return s
}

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
			for _, item := range n.Values {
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
		if err := checkNode(pair.Value, fields[key], key); err != nil {
			return err
		}
	}
	return nil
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
		// Text stays as written: the decoder would turn 1.10 into "1.1" and 007 into "7".
		switch n := node.(type) {
		case *ast.IntegerNode:
			n.Value = n.Token.Value
		case *ast.FloatNode:
			return fmt.Sprint(n.Value) == n.Token.Value
		}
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
