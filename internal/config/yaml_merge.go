package config

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
)

// A merger resolves a document's merge keys. It holds the anchors seen so far.
type merger map[string]ast.Node

func (anchors merger) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.AnchorNode:
		anchors[node.Name.GetToken().Value] = node.Value
	case *ast.MappingNode:
		for _, pair := range node.Values {
			ast.Walk(anchors, pair)
		}
		anchors.merge(node)
		return nil
	}
	return anchors
}

// merge replaces "<<: *name" with the pairs that m lacks. The decoder would call
// an overridden key a duplicate, or let whichever came last win.
func (anchors merger) merge(m *ast.MappingNode) {
	at := slices.IndexFunc(m.Values, func(pair *ast.MappingValueNode) bool { return pair.Key.IsMergeKey() })
	if at < 0 {
		return
	}
	sources := []ast.Node{m.Values[at].Value}
	if list, ok := sources[0].(*ast.SequenceNode); ok {
		sources = list.Values
	}
	own := map[string]*ast.MappingValueNode{}
	for _, pair := range m.Values {
		own[pair.Key.GetToken().Value] = pair
	}
	pairs := slices.Clone(m.Values[:at])
	for _, source := range sources {
		if alias, ok := source.(*ast.AliasNode); ok {
			source = anchors[alias.Value.GetToken().Value]
		}
		mapping, ok := source.(*ast.MappingNode)
		if !ok {
			return // the decoder reads it, or says what is wrong
		}
		for _, pair := range mapping.Values {
			// An override keeps the key's place, unless that could put an alias before its anchor.
			if key := pair.Key.GetToken().Value; own[key] == nil {
				own[key] = new(*pair)
				pairs = append(pairs, own[key])
			} else if len(ast.Filter(ast.AliasType, own[key])) == 0 {
				pairs = append(pairs, own[key])
			}
		}
	}
	placed := map[*ast.MappingValueNode]bool{}
	m.Values = slices.DeleteFunc(append(pairs, m.Values[at+1:]...), func(pair *ast.MappingValueNode) bool {
		again := placed[pair]
		placed[pair] = true
		return again
	})
}
