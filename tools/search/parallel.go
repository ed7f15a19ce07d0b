package search

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"sync"
)

// Parallel is Parallel's search over MCP, with a key or without. URL replaces
// its base URL.
type Parallel struct{ URL, Key string }

// sessionID is what Parallel counts requests by. It lasts for one process, so
// that it cannot link a person's searches over time.
var sessionID = sync.OnceValue(rand.Text)

// Name implements [Backend].
func (Parallel) Name() string { return "Parallel" }

// Search implements [Backend].
func (p Parallel) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	if q.Recency != "" {
		return nil, ErrNoRecency
	}
	r, err := callTool(ctx, client, request{base: cmp.Or(p.URL, "https://search.parallel.ai"), key: p.Key},
		"web_search", map[string]any{"objective": q.Text, "search_queries": []string{q.Text}, "session_id": sessionID()})
	if err != nil {
		return nil, err
	}
	hits, err := r.hits("results", Hit{Title: "title", URL: "url", Date: "publish_date"})
	for i, result := range r.get("results").Array()[:len(hits)] {
		for _, excerpt := range result.Get("excerpts").Array() {
			hits[i].Snippet += excerpt.Str + " "
		}
	}
	return hits, err
}
