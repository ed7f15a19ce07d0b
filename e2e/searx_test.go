//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// offlineEngine answers from a table in its own query, so searx needs no network.
const offlineEngine = `
engines:
  - name: notes
    engine: sqlite
    shortcut: notes
    categories: general
    database: ":memory:"
    query_str: >-
      SELECT * FROM (SELECT 'Green tea' AS title, 'https://tea.example/green' AS url, 'Steep 绿茶 at 80 °C.' AS content
      UNION SELECT 'Black tea', 'https://tea.example/black', 'Use boiling water.')
      WHERE instr(title || content, :query)

locales:`

func startSearx(t *testing.T, u *user) *url.URL {
	sample, err := os.ReadFile(need(t, "SEARX_SAMPLE_SETTINGS"))
	check(t, err)
	port := freePort(t)
	settings := regexp.MustCompile(`(?s)\nengines:.*\nlocales:`).ReplaceAllLiteralString(string(sample), offlineEngine)
	settings = strings.NewReplacer("port : 8888", "port : "+port, "ultrasecretkey", "for-this-test").Replace(settings)
	cmd := exec.Command("searx-run")
	cmd.Env = append([]string{"SEARX_SETTINGS_PATH=" + u.write("searx.yml", settings)}, u.env...)
	base := &url.URL{Scheme: "http", Host: "127.0.0.1:" + port}
	startServer(t, cmd, base.String())
	return base
}

func TestSearx(t *testing.T) {
	u := newUser(t)
	searx := startSearx(t, u)
	use := func(address string) { u.configure("search: {backends: [{type: searxng, url: '" + address + "'}]}") }

	use(searx.String())
	wantContains(t, u.run("tool", "run", "web_search", "query=tea"), "1. ", "2. ", "Black tea\nhttps://tea.example/black\nUse boiling water.")
	wantContains(t, u.run("tool", "run", "web_search", "query=绿茶"), "1. Green tea\nhttps://tea.example/green\nSteep 绿茶 at 80 °C.")
	wantContains(t, u.run("tool", "run", "web_search", "query=coffee"), "No results")

	// Debian's searx predates the search.formats setting, so a front end switches
	// JSON off: by a 403, as SearXNG does, and by letting searx send its web page.
	proxy := httputil.NewSingleHostReverseProxy(searx)
	for _, front := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "<h1>Forbidden</h1>", http.StatusForbidden)
		},
		func(w http.ResponseWriter, r *http.Request) {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "format=json", "format=html", 1)
			proxy.ServeHTTP(w, r)
		},
	} {
		server := httptest.NewServer(front)
		t.Cleanup(server.Close)
		use(server.URL)
		r := u.try("tool", "run", "web_search", "query=tea")
		if wantContains(t, r.stderr, "add json to search.formats"); r.code != 1 {
			t.Errorf("exit code %d, want 1", r.code)
		}
	}
}
