package search

import (
	"cmp"
	"context"
	"net/http"
)

// Bocha is the API of 博查, in mainland China, which needs a key. URL replaces
// its base URL.
type Bocha struct{ URL, Key string }

// Name implements [Backend].
func (Bocha) Name() string { return "Bocha" }

// Search implements [Backend].
func (b Bocha) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	freshness := map[string]string{"": "noLimit", "day": "oneDay", "week": "oneWeek", "month": "oneMonth", "year": "oneYear"}
	r, err := request{
		base: cmp.Or(b.URL, "https://api.bochaai.com"), path: "/v1/web-search", key: b.Key,
		json: map[string]any{"query": q.Text, "count": q.Count, "summary": true, "freshness": freshness[q.Recency]},
	}.send(ctx, client)
	if err != nil {
		return nil, err
	}
	// The code is a number on success and a string on failure, whatever the HTTP status.
	if code := int(r.get("code").Int()); code != http.StatusOK {
		r.status = cmp.Or(code, r.status)
		return nil, r.failure()
	}
	var hits []Hit
	for _, page := range r.get("data.webPages.value").Array() {
		hits = append(hits, Hit{page.Get("name").Str, page.Get("url").Str, cmp.Or(page.Get("summary").Str, page.Get("snippet").Str), page.Get("datePublished").Str})
	}
	return hits, nil
}
