package config

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
	"github.com/goagent/go-agent/internal/text"
)

// Limits of a YAML file.
const (
	MaxYAML      = 1 << 20 // bytes
	maxYAMLDepth = 100
	maxYAMLKeys  = 5000 // in one mapping
	maxYAMLPath  = 1024 // bytes of the keys that lead to one value

	// With aliases expanded:
	maxYAMLNodes = 500_000
	maxYAMLText  = 8 << 20
)

func tooDeep(at *token.Token) error {
	return errorAt(at, "nested deeper than the limit of %d levels", maxYAMLDepth)
}

// checkTokens comes before parsing, whose cost grows with the square of the depth
// and of a mapping's keys, and which copies the path of keys into every value.
func checkTokens(tokens token.Tokens) error {
	type level struct {
		bracket      bool
		column, keys int
		base, path   int // the path's bytes without and with the latest key
	}
	open := []level{{}}
	top := func() *level { return &open[len(open)-1] }
	column := 0 // where the current key or item starts
	for _, t := range tokens {
		if t.Prev == nil || t.Prev.Position.Line != t.Position.Line || t.Prev.Type == token.SequenceEntryType || t.Prev.Type == token.MappingKeyType {
			column = t.Position.Column
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, level{bracket: true, base: top().path, path: top().path})
		case token.SequenceEndType, token.MappingEndType:
			if top().bracket {
				open = open[:len(open)-1]
			}
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			for top().column > max(column, 0) {
				open = open[:len(open)-1]
			}
			if !top().bracket && top().column < column {
				open = append(open, level{column: column, base: top().path, path: top().path})
			}
			if t.Type == token.MappingValueType && t.Prev != nil {
				top().keys++
				top().path = top().base + len(t.Prev.Value)
			}
		}
		switch {
		case len(open)-1 > maxYAMLDepth:
			return tooDeep(t)
		case top().keys > maxYAMLKeys:
			return errorAt(t, "one mapping passes the limit of %d keys", maxYAMLKeys)
		case top().path > maxYAMLPath:
			return errorAt(t, "the keys that lead here pass the limit of %s", text.Size(maxYAMLPath))
		}
	}
	return nil
}

// A sizer measures a document as if its aliases were expanded.
type sizer struct {
	nodes, bytes   int
	depth, deepest int
	anchors        map[string]*anchor // nil until the anchor's value ends
	err            error
}

type anchor struct{ nodes, bytes, depth int }

func (s *sizer) Visit(node ast.Node) ast.Visitor {
	if s.err != nil || node == nil {
		return nil
	}
	switch node := node.(type) {
	case *ast.AnchorNode:
		name, before := node.Name.GetToken().Value, *s
		s.anchors[name], s.deepest = nil, s.depth
		ast.Walk(s, node.Value)
		s.anchors[name] = &anchor{s.nodes - before.nodes, s.bytes - before.bytes, s.deepest - s.depth}
		s.deepest = max(s.deepest, before.deepest)
	case *ast.AliasNode:
		if a, known := s.anchors[node.Value.GetToken().Value]; a != nil {
			s.add(node, a.nodes, a.bytes, a.depth)
		} else if known {
			s.err = errorAt(node.GetToken(), "an alias cannot be inside its own anchor")
		}
	case *ast.MappingNode:
		walkInside(s, node, node.Values)
	case *ast.SequenceNode:
		walkInside(s, node, node.Values)
	case *ast.MappingValueNode:
		return s
	default:
		s.add(node, 1, len(node.GetToken().Value), 0)
		return s
	}
	return nil
}

func walkInside[N ast.Node](s *sizer, parent ast.Node, children []N) {
	s.add(parent, 1, 0, 1)
	s.depth++
	for _, child := range children {
		ast.Walk(s, child)
	}
	s.depth--
}

func (s *sizer) add(at ast.Node, nodes, bytes, depth int) {
	s.nodes, s.bytes, s.deepest = s.nodes+nodes, s.bytes+bytes, max(s.deepest, s.depth+depth)
	switch {
	case s.deepest > maxYAMLDepth:
		s.err = tooDeep(at.GetToken())
	case s.nodes > maxYAMLNodes || s.bytes > maxYAMLText:
		s.err = errorAt(at.GetToken(), "with its aliases expanded, the file passes the limit of %d values or %s", maxYAMLNodes, text.Size(maxYAMLText))
	}
}
