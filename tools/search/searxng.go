package search

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// SearXNG is the user's own SearXNG or searx server, at the base URL.
type SearXNG struct{ URL string }

// Name implements [Backend].
func (SearXNG) Name() string { return "SearXNG" }

// Search implements [Backend].
func (s SearXNG) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	r, err := request{
		base: s.URL, path: "/search",
		query: url.Values{"q": {q.Text}, "format": {"json"}, "time_range": {q.Recency}},
	}.send(ctx, client)
	if err != nil {
		return nil, err
	}
	const remedy = "add json to search.formats in the server's settings.yml"
	switch {
	case r.status == http.StatusForbidden:
		return nil, errors.New("JSON is switched off (HTTP 403); " + remedy)
	case r.status == http.StatusOK && strings.HasPrefix(strings.TrimSpace(r.body), "<"):
		return nil, fmt.Errorf("%w, being a web page (check the url, or %s)", errUnrecognised, remedy)
	}
	hits, err := r.hits("results", Hit{Title: "title", URL: "url", Snippet: "content", Date: "publishedDate"})
	var silent []string
	for _, engine := range r.get("unresponsive_engines").Array() {
		silent = append(silent, engine.Get("0").Str+": "+engine.Get("1").Str)
	}
	if len(hits) == 0 && len(silent) > 0 {
		return nil, setback{"its engines are blocked or down (" + text.Line(strings.Join(silent, ", "), 200) + ")", time.Minute}
	}
	return hits, err
}
