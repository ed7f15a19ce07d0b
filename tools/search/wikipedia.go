package search

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// Wikipedia searches the encyclopaedia, in Chinese for a query in Han script and
// otherwise in English. URL replaces the base URL of its API.
type Wikipedia struct{ URL string }

// Name implements [Backend].
func (Wikipedia) Name() string { return "Wikipedia" }

// Search implements [Backend].
func (w Wikipedia) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	if q.Recency != "" {
		return nil, ErrNoRecency
	}
	site := "https://en.wikipedia.org"
	if strings.ContainsFunc(q.Text, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		site = "https://zh.wikipedia.org"
	}
	if u, err := url.Parse(w.URL); err == nil && strings.HasSuffix(u.Host, ".wikipedia.org") {
		site = "https://" + u.Host
	}
	r, err := request{
		base: cmp.Or(w.URL, site), path: "/w/api.php",
		query: url.Values{"action": {"query"}, "list": {"search"}, "srsearch": {q.Text}, "srlimit": {strconv.Itoa(q.Count)}, "format": {"json"}},
	}.send(ctx, client)
	if err != nil {
		return nil, err
	}
	hits, err := r.hits("query.search", Hit{Title: "title", Snippet: "snippet"})
	for i, hit := range hits {
		article := url.URL{Path: "/wiki/" + strings.ReplaceAll(hit.Title, " ", "_")}
		hits[i].URL, hits[i].Snippet = site+article.EscapedPath(), plain(hit.Snippet)
	}
	return hits, err
}
