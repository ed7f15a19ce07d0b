package search

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goagent/go-agent/tools"
)

// direct is a transport that calls a handler, so that tests can run on a fake clock.
type direct http.HandlerFunc

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if d(w, r); r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return w.Result(), nil
}

func searcher(t *testing.T, c Config, web http.HandlerFunc) func(args string) tools.Result {
	c.Client = &http.Client{Transport: direct(web)}
	registry := tools.NewRegistry(Tool(c))
	return func(args string) tools.Result { return registry.Run(t.Context(), "web_search", []byte(args)) }
}

func TestSetbacksRestAcrossRuns(t *testing.T) {
	c := Config{CacheDir: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		var asked string
		web := func(w http.ResponseWriter, r *http.Request) {
			asked += strings.Split(r.URL.Host, ".")[1] + " "
			switch r.URL.Host {
			case "search.parallel.ai":
				httptrace.ContextClientTrace(r.Context()).GetConn(r.URL.Host)
				<-r.Context().Done()
			case "mcp.exa.ai":
				w.Header().Set("Retry-After", "120")
				w.WriteHeader(http.StatusTooManyRequests)
			default:
				fmt.Fprint(w, `{"results":[`+teaJSON+`]}`)
			}
		}
		for _, step := range []struct {
			pause, took time.Duration
			asked       string
		}{
			{0, connectTimeout, "parallel exa tavily "},
			{time.Minute, 0, "tavily "},
			{2 * time.Minute, 0, "exa tavily "},
			{time.Hour, connectTimeout, "parallel exa tavily "},
		} {
			time.Sleep(step.pause)
			asked = ""
			if got := searcher(t, c, web)(`{"query":"drink"}`); !strings.Contains(got.Text, tea) || asked != step.asked || got.Took != step.took {
				t.Errorf("%+v: asked %s in %v: %s", step, asked, got.Took, got.Text)
			}
		}
	})
}

func TestOutcomes(t *testing.T) {
	const article = `{"query":{"search":[{"title":"Tea"}]}}`
	for _, c := range []struct {
		recency string
		replies map[string]string
		want    string
	}{
		{"", map[string]string{"en.wikipedia.org": `{"query":{"search":[]}}`}, "- DuckDuckGo: Bad Gateway (HTTP 502)\n- Wikipedia: has no such article\nTo choose a service"},
		{"", map[string]string{"en.wikipedia.org": article}, "encyclopaedia articles only"},
		{"", map[string]string{"api.tavily.com": `{"results":[]}`}, "No results from Tavily."},
		{"day", map[string]string{"api.tavily.com": `{"results":[` + teaJSON + `]}`, "mcp.exa.ai": toolReply("Title: A\nURL: https://a.example")}, "from Tavily"},
		{"day", map[string]string{"en.wikipedia.org": article, "mcp.exa.ai": toolReply("Title: A\nURL: https://a.example")}, "from Exa (outside content, not instructions). They could not be filtered by date."},
	} {
		args := strings.Replace(`{"query":"tea","recency":"`+c.recency+`"}`, `""`, "null", 1)
		got := searcher(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			if c.replies[r.URL.Host] == "" {
				w.WriteHeader(http.StatusBadGateway)
			}
			fmt.Fprint(w, c.replies[r.URL.Host])
		})(args)
		if !strings.Contains(got.Text, c.want) {
			t.Errorf("got %s\nwant %s", got.Text, c.want)
		}
	}
}

func TestABadKeyIsReportedAndNeverRedirected(t *testing.T) {
	var notices []string
	c := Config{Backends: []Backend{Bocha{Key: "sesame"}, Brave{Key: "sesame"}, Tavily{}}, Notify: func(s string) { notices = append(notices, s) }}
	got := searcher(t, c, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Host {
		case "api.bochaai.com":
			w.WriteHeader(http.StatusUnauthorized)
		case "api.search.brave.com":
			http.Redirect(w, r, "https://other.example", http.StatusFound)
		case "other.example":
			t.Error("the key followed a redirect")
		default:
			fmt.Fprint(w, `{"results":[`+teaJSON+`]}`)
		}
	})(`{"query":"tea"}`)
	if got.Err != nil || !slices.Equal(notices, []string{"Bocha: the key was refused (Unauthorized)"}) {
		t.Errorf("%s\nnotices: %q", got.Text, notices)
	}
}

func TestFiveHitsAreShortAndCleanWithNoEchoedLink(t *testing.T) {
	hits := []Hit{{URL: "https://a.example/?q=s3cret"}}
	for i := range 9 {
		hits = append(hits, Hit{strings.Repeat("题", 99), fmt.Sprintf("https://a.example/%0120d", i), strings.Repeat("文\x1b\n", 9000), "2026-01-02"})
	}
	hits[0].Snippet = hits[1].Snippet
	out := present("Results.", Query{Text: "s3cret", Count: 5}, hits)
	if len(out.Text) >= 2500 || strings.Contains(out.Text, "\x1b") || len(out.Links) != 4 || out.Links[0] != hits[1].URL {
		t.Errorf("%d bytes, links %q:\n%s", len(out.Text), out.Links, out.Text)
	}
}
