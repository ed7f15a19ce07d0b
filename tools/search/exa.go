package search

import (
	"cmp"
	"context"
	"net/http"
	"strings"
)

// Exa is Exa's search over MCP, with a key or without. URL replaces its base URL.
type Exa struct{ URL, Key string }

// Name implements [Backend].
func (Exa) Name() string { return "Exa" }

// Search implements [Backend].
func (e Exa) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	if q.Recency != "" {
		return nil, ErrNoRecency
	}
	r, err := callTool(ctx, client, request{base: cmp.Or(e.URL, "https://mcp.exa.ai"), key: e.Key, keyHeader: "X-Api-Key"},
		"web_search_exa", map[string]any{"query": q.Text, "objective": q.Text, "numResults": q.Count})
	if err != nil || strings.HasPrefix(r.body, "No search results found") {
		return nil, err
	}
	blocks, ok := strings.CutPrefix(strings.TrimSpace(r.body), "Title: ")
	if !ok {
		return nil, errUnrecognised
	}
	var hits []Hit
	for block := range strings.SplitSeq(blocks, "\n\n---\n\nTitle: ") { // a highlight may hold a rule too
		field := func(label string) string {
			_, rest, _ := strings.Cut("\nTitle: "+block, "\n"+label+": ")
			value, _, _ := strings.Cut(rest, "\n")
			return strings.TrimPrefix(value, "N/A")
		}
		_, snippet, ok := strings.Cut(block, "\nHighlights:")
		if !ok {
			_, snippet, _ = strings.Cut(block, "\nText: ")
		}
		hits = append(hits, Hit{field("Title"), field("URL"), snippet, field("Published")})
	}
	return hits, nil
}
