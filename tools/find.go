package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/rank"
	"github.com/goagent/go-agent/internal/text"
)

const finderName = "find_tools"

// Search returns up to n available tools, best first, by the words of their
// names, descriptions and parameters. The first search builds an index.
func (r *Registry) Search(query string, n int) []Tool {
	c := r.catalogue()
	var best []*entry
	named := r.lookup(strings.TrimSpace(query))
	if named != nil && named.Unavailable == "" {
		best = append(best, named)
	}
	for _, i := range c.index().Search(query, n) {
		if c.usable[i] != named {
			best = append(best, c.usable[i])
		}
	}
	return toolsOf(best[:max(0, min(n, len(best)))])
}

func (c *catalogue) buildIndex() *rank.Index {
	documents := make([]rank.Document, len(c.usable))
	for i, e := range c.usable {
		var parameters strings.Builder
		writeWords(&parameters, gjson.ParseBytes(e.Schema), 0)
		documents[i] = rank.Document{Title: e.Name, Body: e.Description, Details: parameters.String()}
	}
	return rank.New(documents)
}

// writeWords writes what a schema's author said, without JSON Schema's own words.
func writeWords(b *strings.Builder, schema gjson.Result, depth int) {
	const deepest = 8
	if depth > deepest {
		return
	}
	for key, value := range schema.ForEach {
		switch key.Str {
		case "description", "enum", "examples":
			for _, item := range value.Array() {
				b.WriteString(item.Str + " ")
			}
		case "properties", "$defs", "definitions", "anyOf", "oneOf", "allOf":
			for name, child := range value.ForEach {
				b.WriteString(name.Str + " ")
				writeWords(b, child, depth+1)
			}
		case "items":
			writeWords(b, value, depth+1)
		}
	}
}

type findArgs struct {
	Query string `json:"query" jsonschema:"maxLength=2000" jsonschema_description:"Keywords for the task, in English unless the tools use another language"`
}

func (r *Registry) newFinder(c *catalogue) Tool {
	description := fmt.Sprintf("Search %d more tools%s. Use it when no tool here fits the task; you can then call what it finds.",
		len(c.usable)-len(c.upFront), c.topics())
	return New(finderName, description, func(_ context.Context, in findArgs) (Output, error) {
		const count, summary = 5, 120
		out := Output{Text: "No tool matches. Try other keywords, or answer without a tool."}
		var list strings.Builder
		for _, t := range r.Search(in.Query, count) {
			out.Tools = append(out.Tools, t.Name)
			fmt.Fprintf(&list, "\n%s: %s", t.Name, text.Line(t.Description, summary))
		}
		if len(out.Tools) > 0 {
			out.Text = "You can now call these tools. If none fits, search with other keywords." + list.String()
		}
		return out, nil
	}, ReadOnly())
}

// topics tells a model what it may find, by the commonest first words of the
// hidden tools' names. For an MCP server's tools, that is the server's name.
func (c *catalogue) topics() string {
	const most = 12
	counts := map[string]int{}
	for _, e := range c.usable {
		if !slices.Contains(c.upFront, e) {
			word, _, _ := strings.Cut(e.Name, "_")
			counts[word]++
		}
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(words) > most {
		words = append(words[:most], "…")
	}
	return " (" + strings.Join(words, ", ") + ")"
}
