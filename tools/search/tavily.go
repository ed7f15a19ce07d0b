package search

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// Tavily is the Tavily API, with a key or without. URL replaces its base URL.
type Tavily struct{ URL, Key string }

// Name implements [Backend].
func (Tavily) Name() string { return "Tavily" }

// Search implements [Backend].
func (t Tavily) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	req := request{
		base: cmp.Or(t.URL, "https://api.tavily.com"), path: "/search", key: t.Key,
		json: map[string]any{"query": q.Text, "max_results": q.Count, "search_depth": "basic"},
	}
	if q.Recency != "" {
		req.json["time_range"] = q.Recency
	}
	if t.Key == "" {
		req.header = map[string]string{"X-Tavily-Access-Mode": "keyless"}
	}
	r, err := req.send(ctx, client)
	if err != nil {
		return nil, err
	}
	if seconds := gjson.Get(r.body, "error.retry_after_seconds").Int(); seconds > 0 {
		r.wait = time.Duration(min(seconds, 24*60*60)) * time.Second
		return nil, r.rateLimit()
	}
	return r.hits("results", Hit{Title: "title", URL: "url", Snippet: "content", Date: "published_date"})
}
