package search

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"
	"testing"
)

// The replies are synthetic, in each service's shape. Most hold this hit.
const (
	tea       = "1. Tea & cake\nhttps://tea.example/a?b=1\nHot tea."
	teaJSON   = `{"title":"Tea & cake","url":"https://tea.example/a?b=1","content":"Hot tea."}`
	ddgHit    = `<div class="result web-result"><a class="result__a" href="%s">Tea &amp; cake</a><a class="result__snippet">Hot <b>tea</b>.</a></div>`
	noResults = "No results from"
)

func toolReply(text string) string {
	return `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":` + strconv.Quote(text) + `}]}}`
}

func TestReplies(t *testing.T) {
	searx := SearXNG{URL: "http://searx.example"}
	for _, c := range []struct {
		Backend
		status     int
		body, want string
	}{
		{searx, 200, `{"results":[{"url":"magnet:?x"},` + teaJSON + `,` + teaJSON + `],"unresponsive_engines":[["bing","CAPTCHA"]]}`, tea},
		{searx, 200, `{"results":[],"unresponsive_engines":[]}`, noResults},
		{searx, 200, `{"results":[],"unresponsive_engines":[["bing","CAPTCHA"]]}`, "blocked or down (bing: CAPTCHA)"},
		{searx, 403, `<h1>Forbidden</h1>`, "add json to search.formats"},
		{Brave{}, 200, `{"type":"search","web":{"results":[{"title":"Tea &amp; cake","url":"https://tea.example/a?b=1","description":"Hot <strong>tea</strong>."}]}}`, tea},
		{Brave{}, 200, `{"type":"search"}`, noResults},
		{Brave{Key: "sesame"}, 422, `{"type":"ErrorResponse","error":{"code":"SUBSCRIPTION_TOKEN_INVALID"}}`, "the key was refused"},
		{Tavily{}, 200, `{"answer":null,"results":[` + teaJSON + `]}`, tea},
		{Tavily{}, 200, `{"results":[]}`, noResults},
		{Tavily{}, 429, `{"error":{"code":"hourly_cap_reached","retry_after_seconds":900}}`, "rate limited"},
		{Tavily{Key: "sesame"}, 401, `{"detail":{"error":"sesame is wrong"}}`, "the key was refused ([redacted] is wrong)"},
		{Bocha{}, 200, `{"code":200,"data":{"webPages":{"value":[{"name":"茶","url":"https://tea.example/","snippet":"热茶","datePublished":"2026-05-04T08:00:00+08:00"}]}}}`, "1. 茶 (2026-05-04)\nhttps://tea.example/\n热茶"},
		{Bocha{}, 200, `{"code":200,"data":{}}`, noResults},
		{Bocha{}, 200, `{"code":"403","message":"no balance"}`, "no balance"},
		{Bocha{Key: "sesame"}, 401, `{"code":"401","message":"bad"}`, "the key was refused"},
		{DuckDuckGo{}, 200, `<input value="anomaly.js challenge-form">` +
			fmt.Sprintf(ddgHit, "//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1") +
			fmt.Sprintf(ddgHit, "//duckduckgo.com/l/?uddg=https%3A%2F%2Ftea.example%2Fa%3Fb%3D1&amp;rut=0"), tea},
		{DuckDuckGo{}, 200, fmt.Sprintf(ddgHit, "https://tea.example/a?b=1"), tea},
		{DuckDuckGo{}, 202, `<div class="result result--no-result"><div class="no-results">None</div></div>`, noResults},
		{DuckDuckGo{}, 200, `<form id="challenge-form" action="/anomaly.js"></form>`, "blocked"},
		{Wikipedia{}, 200, `{"query":{"search":[{"title":"Tea for two?","snippet":"<span>Hot</span> &amp; sweet"}]}}`, "https://en.wikipedia.org/wiki/Tea_for_two%3F\nHot & sweet"},
		{Wikipedia{}, 200, `{"error":{"code":"busy","info":"Search is busy"}}`, "Search is busy"},
		{Parallel{}, 200, toolReply(`{"results":[{"url":"https://tea.example/a?b=1","title":"Tea & cake","publish_date":null,"excerpts":["Hot","tea."]}]}`), tea},
		{Parallel{}, 200, toolReply(`{"results":[]}`), noResults},
		{Parallel{}, 200, toolReply(`{"results":{}}`), "not recognised"},
		{Parallel{}, 200, `{"error":{"code":-32602,"message":"bad params"}}`, "bad params"},
		{Exa{}, 200, "event: message\r\ndata: " + toolReply("Title: Tea & cake\nURL: https://tea.example/a?b=1\nPublished: N/A\nHighlights:\nHot tea.\n\n---\n\nMore\n\n---\n\nTitle: Two\nURL: https://two.example\nText: Second") + "\r\n\r\n",
			tea + " --- More\n\n2. Two\nhttps://two.example\nSecond"},
		{Exa{}, 200, toolReply("No search results found."), noResults},
		{Exa{}, 200, `{"result":{"_meta":{"ai.exa/rateLimited":true},"content":[{"text":"Later"}]}}`, "rate limited"},
		{Exa{}, 200, `{"result":{"isError":true,"content":[{"text":"It broke"}]}}`, "It broke"},
	} {
		got := searcher(t, Config{Backends: []Backend{c.Backend}}, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, c.status) })(`{"query":"drink"}`)
		if succeeds := c.want == noResults || strings.Contains(c.want, "https://"); !strings.Contains(got.Text, c.want) || (got.Err == nil) != succeeds {
			t.Errorf("%s, given %s:\n got %s\nwant %s", c.Name(), c.body, got.Text, c.want)
		}
	}
}

func TestAnUnknownReplyIsNeverEmpty(t *testing.T) {
	for _, b := range []Backend{SearXNG{URL: "http://searx.example"}, Brave{}, Tavily{}, Bocha{}, DuckDuckGo{}, Wikipedia{}, Parallel{}, Exa{}} {
		for _, body := range []string{"", "{}", "[]", "<html>Log in to this network</html>", `{"results":[`, `{"results":[{"link":"x"}]}`, toolReply("?")} {
			got := searcher(t, Config{Backends: []Backend{b}}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })(`{"query":"tea"}`)
			if got.Err == nil || !strings.Contains(got.Text, "not recognised") || !strings.Contains(got.Text, "; resting") {
				t.Errorf("%s, given %s: %s", b.Name(), body, got.Text)
			}
		}
	}
}

func TestRequests(t *testing.T) {
	for b, wants := range map[Backend][]string{
		SearXNG{URL: "http://s.example/sub/"}:       {"GET /sub/search?format=json&q=%E8%8C%B6+%26+x&time_range=week"},
		SearXNG{URL: "http://s.example/search"}:     {"GET /search?"},
		Brave{Key: "k"}:                             {"GET /res/v1/web/search?count=3&freshness=pw", "X-Subscription-Token: k"},
		Tavily{}:                                    {"POST /search", "X-Tavily-Access-Mode: keyless", `"time_range":"week"`},
		Bocha{URL: "http://b.example/v1", Key: "k"}: {"POST /v1/web-search", "Authorization: Bearer k", `"freshness":"oneWeek"`},
		DuckDuckGo{}:                                {"POST /html/", "df=w", "me@example.com"},
		Wikipedia{}:                                 {"Host: zh.wikipedia.org", "srlimit=3"},
		Parallel{}:                                  {"POST /mcp", `"search_queries":["茶 & x"]`, "text/event-stream"},
		Exa{Key: "k"}:                               {"X-Api-Key: k", `"name":"web_search_exa"`, `"objective":"茶 & x"`},
	} {
		var sent []byte
		searcher(t, Config{Backends: []Backend{b}, Contact: "me@example.com"}, func(_ http.ResponseWriter, r *http.Request) {
			sent, _ = httputil.DumpRequest(r, true)
		})(`{"query":"茶 & x","count":3,"recency":"week"}`)
		for _, want := range wants {
			if !strings.Contains(string(sent), want) {
				t.Errorf("%s is missing from:\n%s", want, sent)
			}
		}
	}
}
