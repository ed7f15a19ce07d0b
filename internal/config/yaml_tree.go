package config

import (
	"encoding/json"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/goagent/go-agent/internal/text"
)

// A node is a YAML value with its aliases, merges and tags resolved.
type node struct {
	at      *token.Token
	kind    kind
	pairs   []pair  // of a mapping
	items   []*node // of a list
	value   any     // of a scalar
	written string  // the scalar as text, in which 1.10 is not 1.1
	size    size
}

type kind int

const (
	scalar kind = iota
	mapping
	list
)

type pair struct {
	key   *token.Token
	value *node
}

func (n *node) isNull() bool { return n.kind == scalar && n.value == nil }

// A resolver turns the parser's tree into nodes. An alias shares its anchor's.
type resolver struct {
	anchors map[string]*node // nil until the anchor's value ends
	strict  bool
}

func resolve(root ast.Node, strict bool) (*node, error) {
	if root == nil {
		return new(node), nil
	}
	return resolver{map[string]*node{}, strict}.node(root)
}

func (r resolver) node(source ast.Node) (n *node, err error) {
	switch source := source.(type) {
	case *ast.MappingNode:
		return r.mapping(source)
	case *ast.SequenceNode:
		return r.list(source)
	case *ast.MappingKeyNode:
		return r.node(source.Value)
	case *ast.LiteralNode:
		return newScalar(source.Start, source.Value.Value, source.Value.Value), nil
	case *ast.TagNode:
		return r.tagged(source)
	case *ast.AnchorNode:
		name := source.Name.GetToken().Value
		r.anchors[name] = nil
		n, err = r.node(source.Value)
		r.anchors[name] = n
		return n, err
	case *ast.AliasNode:
		n, known := r.anchors[source.Value.GetToken().Value]
		if !known {
			return nil, errorAt(source.Start, "this alias has no anchor above it; put text that starts with * in quotes")
		} else if n == nil {
			return nil, errorAt(source.Start, "an alias cannot be inside its own anchor")
		}
		return n, nil
	case ast.ScalarNode:
		return readScalar(source), nil
	}
	return nil, errorAt(source.GetToken(), "a value is missing here")
}

func (r resolver) tagged(source *ast.TagNode) (*node, error) {
	if !strings.HasPrefix(source.Start.Value, "!!") { // such as !env, which would do nothing
		return nil, errorAt(source.Start, "tags are not read; put text that starts with ! in quotes, or write ${NAME} for a variable")
	}
	n, err := r.node(source.Value)
	if err == nil && n.kind == scalar && source.Start.Value == "!!str" {
		n = newScalar(n.at, n.written, n.written)
	}
	return n, err
}

func (r resolver) list(source *ast.SequenceNode) (*node, error) {
	n := &node{at: source.Start, kind: list, items: make([]*node, len(source.Values)), size: size{depth: 1}}
	for i, item := range source.Values {
		var err error
		if n.items[i], err = r.node(item); err != nil {
			return nil, err
		}
		if err := n.size.add(n.items[i].size, item.GetToken()); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func (r resolver) mapping(source *ast.MappingNode) (*node, error) {
	n := &node{at: source.Start, kind: mapping, pairs: make([]pair, 0, len(source.Values)), size: size{depth: 1}}
	places := map[string]int{}
	for _, entry := range source.Values {
		pairs, err := r.pairs(entry, &n.size)
		if err != nil {
			return nil, err
		}
		for _, p := range pairs {
			if i, taken := places[p.key.Value]; !taken {
				places[p.key.Value], n.pairs = len(n.pairs), append(n.pairs, p)
			} else if !entry.Key.IsMergeKey() {
				n.pairs[i] = p
			}
		}
	}
	return n, nil
}

// pairs returns an entry's one pair, or all those that a "<<" brings.
func (r resolver) pairs(entry *ast.MappingValueNode, total *size) (pairs []pair, err error) {
	// YAML reads {about: a, b} as two keys, and {name} as one.
	if r.strict && entry.Start.Type != token.MappingValueType && entry.Key.Type() != ast.MappingKeyType {
		return nil, errorAt(entry.Key.GetToken(), "a key has no value; put text with a comma or with { } in quotes")
	}
	key, err := r.node(entry.Key)
	if err != nil {
		return nil, err
	}
	value, err := r.node(entry.Value)
	if err != nil {
		return nil, err
	}
	if err := total.add(size{value.size.values, value.size.bytes + key.size.bytes, value.size.depth}, entry.Start); err != nil {
		return nil, err
	}
	if key.kind != scalar || key.at.Type == token.LiteralType || key.at.Type == token.FoldedType {
		return nil, errorAt(entry.Start, "a key must be one line of text")
	}
	if !entry.Key.IsMergeKey() {
		return []pair{{key.at, value}}, nil
	}
	merged := []*node{value}
	if value.kind == list {
		merged = value.items
	}
	for _, m := range merged {
		if m.kind != mapping {
			return nil, errorAt(entry.Start, "<< takes the alias of a mapping, or a list of them")
		}
		pairs = append(pairs, m.pairs...)
	}
	return pairs, nil
}

func newScalar(at *token.Token, value any, written string) *node {
	return &node{at: at, value: value, written: written, size: size{bytes: len(written)}}
}

// readScalar mends what the parser misreads in a value with no quotes.
func readScalar(source ast.ScalarNode) *node {
	at := source.GetToken()
	value, written := source.GetValue(), at.Value
	switch at.Type {
	case token.ImplicitNullType:
		written = ""
	case token.OctetIntegerType:
		if !strings.Contains(written, "o") { // 02134 is a postcode, not 1116
			value = written
		}
	case token.StringType:
		if isNumber(written) { // 1e-5, or too long for 64 bits
			value = json.Number(written)
		} else if origin := strings.TrimSpace(at.Origin); strings.ReplaceAll(origin, "\t", "") == written { // it drops tabs
			value, written = origin, origin
		}
	}
	return newScalar(at, value, written)
}

// isNumber reports whether s is a number as JSON writes them.
func isNumber(s string) bool {
	return s != "" && strings.IndexByte("-0123456789", s[0]) >= 0 && json.Valid([]byte(s))
}

// plain returns the value in maps and slices.
func (n *node) plain() any {
	switch n.kind {
	case mapping:
		m := make(map[string]any, len(n.pairs))
		for _, p := range n.pairs {
			m[p.key.Value] = p.value.plain()
		}
		return m
	case list:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.plain()
		}
		return items
	default:
		return n.value
	}
}

// appendJSON keeps the order of keys, and each number's digits.
func (n *node) appendJSON(b []byte) (_ []byte, err error) {
	switch _, isText := n.value.(string); {
	case n.kind == mapping:
		b = append(b, '{')
		for i, p := range n.pairs {
			if i > 0 {
				b = append(b, ',')
			}
			key, _ := text.JSON(p.key.Value) // a string always encodes
			if b, err = p.value.appendJSON(append(append(b, key...), ':')); err != nil {
				return nil, err
			}
		}
		return append(b, '}'), nil
	case n.kind == list:
		b = append(b, '[')
		for i, item := range n.items {
			if i > 0 {
				b = append(b, ',')
			}
			if b, err = item.appendJSON(b); err != nil {
				return nil, err
			}
		}
		return append(b, ']'), nil
	case !isText && isNumber(n.written):
		return append(b, n.written...), nil
	}
	encoded, err := text.JSON(n.value)
	if err != nil {
		return nil, errorAt(n.at, "JSON cannot hold this value; put it in quotes")
	}
	return append(b, encoded...), nil
}
