// Package search is the web_search tool. It works with no key, through a chain
// of keyless services, or asks only the back ends that it is given.
//
// A block page, a rate limit or a reply that is not understood is never taken
// for "no results": the tool moves on, and rests that back end for a while.
package search

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/internal/link"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

// Config holds the settings of the tool. The zero value works.
type Config struct {
	// Backends are tried in order. By default they are Parallel, Exa, Tavily,
	// DuckDuckGo and Wikipedia, all without a key.
	Backends []Backend
	// Contact, an email address or URL, is added to the User-Agent header.
	Contact string
	// CacheDir remembers which back ends are resting from one process to the next.
	CacheDir string
	// Client makes the requests, in place of a shared one.
	Client *http.Client
	// Notify, if set, hears of a refused key, even when another back end answers.
	Notify func(message string)
}

// A Backend is one search service.
type Backend interface {
	Name() string
	// Search returns no hits and no error only if the service said that it has none.
	Search(ctx context.Context, client *http.Client, q Query) ([]Hit, error)
}

// A Query holds the arguments of web_search.
type Query struct {
	Text    string `json:"query" jsonschema:"maxLength=400" jsonschema_description:"Keywords"`
	Count   int    `json:"count" jsonschema:"minimum=1,maximum=20,default=5"`
	Recency string `json:"recency,omitempty" jsonschema:"enum=day,enum=week,enum=month,enum=year" jsonschema_description:"Omit unless the user names a period"`
}

// Validate refuses a query with nothing to look for.
func (q Query) Validate() error {
	if strings.TrimSpace(q.Text) == "" {
		return errors.New(`"query" is empty: it takes the words to search for`)
	}
	return nil
}

// A Hit is one result, in plain text. Date, if known, starts with 2006-01-02.
type Hit struct{ Title, URL, Snippet, Date string }

// Tool returns web_search.
func Tool(c Config) tools.Tool {
	if len(c.Backends) == 0 {
		c.Backends = []Backend{Parallel{}, Exa{}, Tavily{}, DuckDuckGo{}, Wikipedia{}}
	}
	chain := &chain{Config: c, resting: cache.Cache{Dir: c.CacheDir}}
	return tools.New("web_search", "Search the web by keywords for news and recent facts. Cite the links.", chain.search, tools.ReadOnly())
}

// present numbers the hits. Their snippets share what room the rest leaves.
func present(heading string, q Query, hits []Hit) tools.Output {
	const bytesPerHit, longestSnippet = 490, 400
	hits = hits[:min(len(hits), q.Count)]
	var out tools.Output
	entries := make([]string, len(hits))
	room := bytesPerHit*max(5, len(hits)) - len(heading)
	for i, hit := range hits {
		title := text.Line(hit.Title, 150)
		if len(hit.Date) >= 10 && hit.Date[4] == '-' {
			title += " (" + text.Line(hit.Date[:10], 10) + ")"
		}
		entries[i] = fmt.Sprintf("\n\n%d. %s\n%s", i+1, title, hit.URL)
		room -= len(entries[i])
		if !link.Echoes(hit.URL, q.Text) {
			out.Links = append(out.Links, hit.URL)
		}
	}
	for i, hit := range hits {
		if snippet := text.Line(hit.Snippet, min(longestSnippet, max(60, room/len(hits)))); snippet != "" {
			entries[i] += "\n" + snippet
		}
	}
	out.Text = heading + strings.Join(entries, "")
	return out
}

// usable keeps each hit with a web URL, once.
func usable(hits []Hit) (kept []Hit) {
	seen := map[string]bool{}
	for _, hit := range hits {
		hit.URL = strings.ReplaceAll(strings.TrimSpace(text.Clean(hit.URL)), " ", "%20")
		if _, err := link.Parse(hit.URL); err == nil && strings.HasPrefix(hit.URL, "http") && !seen[hit.URL] {
			seen[hit.URL] = true
			kept = append(kept, hit)
		}
	}
	return kept
}
