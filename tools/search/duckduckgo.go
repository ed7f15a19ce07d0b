package search

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
)

// DuckDuckGo reads DuckDuckGo's HTML page. URL replaces its base URL.
type DuckDuckGo struct{ URL string }

// Name implements [Backend].
func (DuckDuckGo) Name() string { return "DuckDuckGo" }

// Search implements [Backend].
func (d DuckDuckGo) Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error) {
	form := url.Values{"q": {q.Text}, "b": {""}, "kl": {"wt-wt"}}
	if q.Recency != "" {
		form.Set("df", q.Recency[:1])
	}
	r, err := request{
		base: cmp.Or(d.URL, "https://html.duckduckgo.com"), path: "/html/",
		form: form, header: map[string]string{"Accept": "text/html"},
	}.send(ctx, client)
	if err != nil {
		return nil, err
	}
	page, err := goquery.NewDocumentFromReader(strings.NewReader(r.body))
	if err != nil {
		return nil, errUnrecognised
	}
	var hits []Hit
	for _, result := range page.Find(".result:not(.result--ad):not(.result--no-result)").EachIter() {
		title := result.Find("a.result__a").First()
		if target := unwrap(title.AttrOr("href", "")); target != "" {
			hits = append(hits, Hit{Title: title.Text(), URL: target, Snippet: result.Find(".result__snippet").Text()})
		}
	}
	// The page repeats the query, so its markers count only as elements.
	switch {
	case len(hits) > 0:
		return hits, nil
	case r.status == http.StatusForbidden, r.status == http.StatusTooManyRequests,
		page.Find(`#challenge-form, [class*="anomaly-modal"]`).Length() > 0:
		return nil, setback{"blocked this address as a bot", cmp.Or(r.wait, 30*time.Minute)}
	case page.Find(".result--no-result, .no-results").Length() > 0:
		return nil, nil
	}
	return nil, r.failure()
}

// unwrap returns where a result's link leads, or nothing for an advertisement.
func unwrap(href string) string {
	u, err := url.Parse(href)
	switch {
	case err != nil:
		return ""
	case u.Host != "" && u.Host != "duckduckgo.com":
		return href
	case u.Path == "/l/":
		return unwrap(u.Query().Get("uddg"))
	case u.Path == "/y.js":
		return ""
	}
	return href
}
