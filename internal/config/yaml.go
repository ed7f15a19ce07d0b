package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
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
