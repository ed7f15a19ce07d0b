package schema

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// modernise rewrites, in place, what other drafts and regular-expression
// dialects allow but the validator refuses. It returns each $ref's target.
func modernise(root any) (map[string]any, error) {
	targets := map[string]any{}
	for _, node := range subschemas(root, nil) {
		for _, key := range []string{"$schema", "$id", "$dynamicRef"} {
			if _, ok := node[key].(string); ok {
				delete(node, key)
			}
		}
		if hasUnknownType(node) { // such as Python's float
			delete(node, "type")
		}
		if pattern, ok := node["pattern"].(string); ok {
			if _, err := regexp.Compile(pattern); err != nil { // such as look-ahead: the tool checks it
				delete(node, "pattern")
			}
		}
		if _, ok := node["required"].(bool); ok {
			delete(node, "required")
		}
		for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
			if on, ok := node[flag].(bool); ok {
				if delete(node, flag); on {
					node[flag] = node[bound]
					delete(node, bound)
				}
			}
		}
		if tuple, ok := node["items"].([]any); ok {
			node["prefixItems"] = tuple
			delete(node, "items")
		}
		if ref, ok := node["$ref"].(string); ok {
			if targets[ref] = follow(root, ref); targets[ref] == nil {
				return nil, fmt.Errorf("the schema's $ref %q points to nothing within it", ref)
			}
		}
	}
	costs := map[string]int{}
	for ref := range targets {
		if expansion(map[string]any{"$ref": ref}, targets, costs) >= maxExpansion {
			return nil, fmt.Errorf("the schema's $ref %q loops, or multiplies past %d parts", ref, maxExpansion)
		}
	}
	return targets, nil
}

func hasUnknownType(node map[string]any) bool {
	listed, _ := node["type"].([]any)
	return slices.ContainsFunc(append(listed, node["type"]), func(written any) bool {
		kind, ok := written.(string)
		return ok && !slices.Contains(jsonTypes, kind)
	})
}

// subschemas appends a schema, or a list's, and all within them to found. An
// object in a default or an enum is data, however it looks.
func subschemas(node any, found []map[string]any) []map[string]any {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			found = subschemas(item, found)
		}
	case map[string]any:
		found = append(found, node)
		for keyword, value := range node {
			switch operandOf(keyword) {
			case namedSchemas:
				named, _ := value.(map[string]any)
				found = subschemas(slices.Collect(maps.Values(named)), found)
			case aSchema, someSchemas:
				found = subschemas(value, found)
			}
		}
	}
	return found
}

// follow returns what a reference such as "#/$defs/Item" points to, or nil.
func follow(node any, ref string) any {
	ref, _ = url.PathUnescape(ref)
	steps := strings.Split(ref, "/")
	if steps[0] != "#" {
		return nil
	}
	for _, step := range steps[1:] {
		switch parent := node.(type) {
		case map[string]any:
			node = parent[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			node = parent[i]
		default:
			return nil
		}
	}
	return node
}

const maxExpansion = 10_000

// expansion counts the schemas that one value meets under node, up to
// maxExpansion. A loop among them would overflow the validator's stack.
func expansion(node any, targets map[string]any, costs map[string]int) int {
	total := 1
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			total += expansion(item, targets, costs)
		}
	case map[string]any:
		if ref, ok := node["$ref"].(string); ok {
			if _, seen := costs[ref]; !seen {
				costs[ref] = maxExpansion // what a loop finds
				costs[ref] = expansion(targets[ref], targets, costs)
			}
			total += costs[ref]
		}
		for _, key := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
			if child, ok := node[key]; ok {
				total += expansion(child, targets, costs)
			}
		}
		dependents, _ := node["dependentSchemas"].(map[string]any)
		for _, child := range dependents {
			total += expansion(child, targets, costs)
		}
	}
	return min(total, maxExpansion)
}
