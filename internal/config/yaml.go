package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/goagent/go-agent/internal/text"
)

// Decode reads a file in one of our own formats, as YAML or JSON, into the struct
// at v. Keys may be in any letter case, and an unknown one is an [Error] that
// gives its line and the nearest valid key. Free-form mappings become maps, or
// go to a [encoding/json.Unmarshaler] with their keys in order.
func Decode(file, source string, v any) error {
	return locate(file, source, decode(source, v, true))
}

// DecodeForeign is Decode for another system's file: it passes over unknown keys,
// and a repeated key keeps its last value.
func DecodeForeign(file, source string, v any) error {
	return locate(file, source, decode(source, v, false))
}

// ToJSON returns any YAML or JSON file as JSON, read as [DecodeForeign] would.
func ToJSON(file, source string) (string, error) {
	if json.Valid([]byte(source)) { // which also bounds its depth
		return source, nil
	}
	if len(source) > MaxYAML {
		return "", Errorf("%s is not valid JSON, and passes the limit of %s for YAML", file, text.Size(MaxYAML))
	}
	var raw []byte
	root, err := read(source, false)
	if err == nil {
		raw, err = root.appendJSON(nil)
	}
	return string(raw), locate(file, source, err)
}

// Line returns the line of the entry under keys, or else that of its nearest parent.
func Line(source string, keys []string) int {
	line := 1
	n, err := read(source, false)
	for ; err == nil && len(keys) > 0; keys = keys[1:] {
		i := slices.IndexFunc(n.pairs, func(p pair) bool { return fold(p.key.Value) == fold(keys[0]) })
		if i < 0 {
			break
		}
		line, n = n.pairs[i].key.Position.Line, n.pairs[i].value
	}
	return line
}

func decode(source string, v any, strict bool) error {
	root, err := read(source, strict)
	if err != nil {
		return err
	}
	return root.fill(v, strict)
}

func read(source string, strict bool) (*node, error) {
	root, err := parse(source, strict)
	if err != nil {
		return nil, err
	}
	return resolve(root, strict)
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

// parse returns the file's one document, or nil.
func parse(source string, strict bool) (ast.Node, error) {
	tokens := lexer.Tokenize(strings.ReplaceAll(source, "\r\n", "\n"))
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	var options []parser.Option
	if !strict {
		options = append(options, parser.AllowDuplicateMapKey())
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
	return root, nil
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
	case strings.Contains(line, `"`) && strings.Contains(line, `\`):
		return "; put a value with \\ in single quotes"
	case strings.Count(line, ":") > 1:
		return "; put a name or value that holds a colon in quotes"
	}
	return ""
}
