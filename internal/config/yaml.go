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

// Decode reads a file in one of our own formats, as YAML or JSON, into the struct
// at v. Keys may be in any letter case, and an unknown one is an [Error] that
// gives its line and the nearest valid key. Free-form mappings become maps.
func Decode(file, source string, v any) error {
	root, err := parse(source)
	if err == nil && root != nil {
		ast.Walk(merger{}, root)
		if err = checkNode(root, reflect.TypeOf(v), ""); err == nil {
			err = yaml.NodeToValue(root, v)
		}
	}
	return locate(file, source, err)
}

// DecodeForeign is Decode for another system's file: it passes over unknown keys,
// and a repeated key keeps its last value.
func DecodeForeign(file, source string, v any, options ...yaml.DecodeOption) error {
	root, err := parse(source, parser.AllowDuplicateMapKey())
	if err == nil && root != nil {
		ast.Walk(merger{}, root)
		err = yaml.NodeToValue(root, v, append(options, yaml.AllowDuplicateMapKey())...)
	}
	return locate(file, source, err)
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
func locate(file, source string, err error) error {
	if theirs, ok := errors.AsType[yaml.Error](err); ok {
		err = errorAt(theirs.GetToken(), "%s%s", theirs.GetMessage(), advice(source, theirs.GetToken()))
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
	if err := checkTokens(tokens); err != nil {
		return nil, err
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
	if root == nil {
		return nil, nil
	}
	s := &sizer{anchors: map[string]*anchor{}}
	ast.Walk(s, root)
	return root, s.err
}

// advice names the usual causes of the parser's errors, which speak of tokens.
func advice(source string, at *token.Token) string {
	lines := strings.Split(source, "\n")
	if at == nil || at.Position.Line < 1 || at.Position.Line > len(lines) {
		return ""
	}
	switch line := lines[at.Position.Line-1]; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.ContainsAny(line, "\u00a0\u3000："):
		return "; the line has a no-break or full-width space or colon, so retype it"
	case strings.HasPrefix(line, "```"):
		return "; remove the lines of ```"
	case strings.Contains(line, "${") || strings.Contains(line, "*"):
		return "; put a value with ${ or * in quotes"
	}
	return ""
}
