package config

import (
	"github.com/goccy/go-yaml/token"

	"github.com/goagent/go-agent/internal/text"
)

// Limits of a YAML file.
const (
	MaxYAML       = 1 << 20 // bytes
	maxYAMLTokens = 100_000 // keys, values and marks such as : and -
	maxYAMLDepth  = 100
	maxYAMLKeys   = 5000 // in one mapping
	maxYAMLPath   = 1024 // bytes of the keys that lead to one value

	// With aliases expanded:
	maxYAMLNodes = 500_000
	maxYAMLText  = 8 << 20
)

func tooDeep(at *token.Token) error {
	return errorAt(at, "nested deeper than the limit of %d levels", maxYAMLDepth)
}

// checkTokens comes before parsing, whose cost grows with the square of the depth,
// of a mapping's keys and of the empty values, and which copies the path of keys
// into every value.
func checkTokens(tokens token.Tokens) error {
	type level struct {
		bracket      bool
		column, keys int
		base, path   int // the path's bytes without and with the latest key
	}
	open := []level{{}}
	top := func() *level { return &open[len(open)-1] }
	column := 0 // where the current key or item starts
	for i, t := range tokens {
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
		case i == maxYAMLTokens:
			return errorAt(t, "the file passes the limit of %d keys, values and punctuation marks", maxYAMLTokens)
		case top().keys > maxYAMLKeys:
			return errorAt(t, "one mapping passes the limit of %d keys", maxYAMLKeys)
		case top().path > maxYAMLPath:
			return errorAt(t, "the keys that lead here pass the limit of %s", text.Size(maxYAMLPath))
		}
	}
	return nil
}

// A size measures what is inside a node as if its aliases were expanded.
type size struct{ values, bytes, depth int }

func (s *size) add(child size, at *token.Token) error {
	*s = size{s.values + child.values + 1, s.bytes + child.bytes, max(s.depth, child.depth+1)}
	switch {
	case s.depth > maxYAMLDepth:
		return tooDeep(at)
	case s.values > maxYAMLNodes || s.bytes > maxYAMLText:
		return errorAt(at, "with its aliases expanded, the file passes the limit of %d values or %s", maxYAMLNodes, text.Size(maxYAMLText))
	}
	return nil
}
