package search

import (
	"cmp"
	"context"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// Brave is the Brave Search API, which needs a key. URL replaces its base URL.
type Brave struct{ URL, Key string }

// Name implements [Backend].
func (Brave) Name() string { return "Brave" }

// Search implements [Backend].
func (b Brave) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	query := url.Values{"q": {q.Text}, "count": {strconv.Itoa(q.Count)}, "text_decorations": {"false"}}
	if q.Recency != "" {
		query.Set("freshness", "p"+q.Recency[:1])
	}
	r, err := request{
		base: cmp.Or(b.URL, "https://api.search.brave.com"), path: "/res/v1/web/search",
		query: query, key: b.Key, keyHeader: "X-Subscription-Token",
	}.send(ctx, client)
	switch {
	case err != nil:
		return nil, err
	case r.get("type").Str == "search" && !r.get("web").Exists():
		return nil, nil
	case r.status == http.StatusUnprocessableEntity && strings.Contains(r.body, "SUBSCRIPTION_TOKEN_INVALID"):
		return nil, errKey
	}
	hits, err := r.hits("web.results", Hit{Title: "title", URL: "url", Snippet: "description", Date: "page_age"})
	for i, hit := range hits {
		hits[i].Title, hits[i].Snippet = html.UnescapeString(hit.Title), plain(hit.Snippet)
	}
	return hits, err
}
