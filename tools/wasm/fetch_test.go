package wasm

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	w "github.com/goagent/go-agent/internal/wasmtest"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

const (
	token  = "s3cr3t/<+>value"
	bearer = `{"http": {"allowlist": [{"host": "api.test"}, {"host": "other.test"}], "credentials": {
		"main": {"secret_name": "token", "location": {"type": "bearer"}, "host_patterns": ["api.test"]}}}}`
)

// mock starts a server, and returns settings that send every host of these tests to it.
func mock(t testing.TB, handle http.HandlerFunc) (*httptest.Server, Settings) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	set := Settings{Endpoints: map[string]string{}}
	for _, host := range []string{"api.test", "other.test", "cdn.test", "a.b.cdn.test", "notcdn.test", "api.test.other.test"} {
		set.Endpoints[host] = server.URL
	}
	return server, set
}

// hostSide returns a call with no guest, to make requests of.
func hostSide(t *testing.T, capabilities string, set Settings, secrets map[string]string) *call {
	t.Helper()
	parsed, err := parseCapabilities(capabilities)
	must(t, err)
	set, err = (&Store{Settings: func(string) (Settings, error) { return set, nil }}).settings("probe")
	must(t, err)
	box := newSandbox(new(Store), record{Name: "probe", Grants: parsed.grants}, set)
	return &call{sandbox: box, secrets: secrets, masked: parsed.grants.wireForms(secrets)}
}

// request takes "METHOD URL", and returns the status, headers and body, or the fault.
func (c *call) request(t *testing.T, line, headers, body string) string {
	method, url, _ := strings.Cut(line, " ")
	reply, err := c.serve(t.Context(), worker.Message{Kind: worker.Fetch, HTTP: worker.HTTP{Method: method, URL: url, Headers: headers}, Body: []byte(body)})
	must(t, err)
	if reply.Fault != nil {
		return reply.Fault.Message
	}
	return fmt.Sprintf("%d %s %s", reply.HTTP.Status, reply.HTTP.Headers, reply.Body)
}

func TestRoutes(t *testing.T) {
	var served atomic.Int32
	_, set := mock(t, func(rw http.ResponseWriter, r *http.Request) {
		served.Add(1)
		fmt.Fprintf(rw, "served %s.", r.RequestURI)
	})
	c := hostSide(t, `{"http": {"allowlist": [
		{"host": "API.test", "path_prefix": "/v1/", "methods": ["get"]}, {"host": "*.cdn.test", "path_prefix": "/图片"}]}}`, set, nil)
	for line, want := range map[string]string{
		"GET https://api.test/v1":                 "served /v1.",
		"get https://Api.Test/v1/a%2Fb?q=New 上":   "served /v1/a%2Fb?q=New%20%E4%B8%8A.",
		"GET https://api.test/v2/../v1/x":         "served /v1/x.",
		"PUT https://a.b.cdn.test/图片/1":           "served /%E5%9B%BE%E7%89%87/1.",
		"GET https://api.test/v10":                "may send only GET requests to https://api.test/v1",
		"GET https://api.test/v1%2Fx":             "may send only",
		"GET https://api.test/v1/../admin":        "GET api.test/admin: the tool may send only",
		"POST https://api.test/v1/x":              "may send only GET",
		"GET https://api.test/v1/%2e%2e/admin":    "hides a ..",
		"GET https://api.test/v1/..%2fadmin":      "hides a ..",
		`GET https://api.test/v1/..\admin`:        "hides a ..",
		"GET https://api.test/v1/..;/admin":       "hides a ..",
		"GET http://api.test/v1/":                 "only HTTPS",
		"CONNECT https://api.test/v1/":            "the method",
		"GET https://other.test/v1/":              "wasm: {probe: {hosts: [other.test]}}",
		"GET https://cdn.test/图片":                 "not granted",
		"GET https://notcdn.test/图片":              "not granted",
		"GET https://api.test.other.test/v1/":     "not granted",
		"GET https://api.test@other.test/v1/":     "no user name",
		"GET /v1/":                                "not a URL",
		"GET https://api.test/v1/" + big(maxHead): "pass the limit of 64 KiB",
	} {
		before := served.Load()
		contains(t, c.request(t, line, "{}", ""), want)
		equal(t, served.Load() > before, strings.HasPrefix(want, "served"))
	}
	for _, url := range []string{"https://apİ.test/v1/", "https://[2001:db8::1%25.cdn.test]/"} {
		if _, fault := newRequest(t.Context(), worker.HTTP{Method: "GET", URL: url}, nil); fault == nil {
			t.Errorf("%s passed", url)
		}
	}
}

func big(n int) string { return strings.Repeat("x", n) }

func TestOnlyTheUserGrantsAPrivateHost(t *testing.T) {
	server, _ := mock(t, func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, "inside") })
	host := server.Listener.Addr().String()
	asks := `{"private_hosts": ["` + host + `"], "http": {"allowlist": [{"host": "` + host + `", "path_prefix": "/open"}]}}`
	for _, set := range []Settings{{}, {Hosts: []string{host}}} {
		c := hostSide(t, asks, set, nil)
		contains(t, c.request(t, "GET https://"+host+"/open", "", ""), "only the user can grant it, under private_hosts")
		contains(t, c.request(t, "GET http://"+host+"/open", "", ""), "only HTTPS")
	}
	granted := Settings{PrivateHosts: []string{host}}
	contains(t, hostSide(t, asks, granted, nil).request(t, "GET "+server.URL+"/open", "", ""), "inside")
	contains(t, hostSide(t, asks, granted, nil).request(t, "GET "+server.URL+"/shut", "", ""), "may send only")
	contains(t, hostSide(t, "{}", granted, nil).request(t, "GET "+server.URL+"/any", "", ""), "inside")

	// Another spelling of the port does not shake off the file's paths.
	name, port, _ := strings.Cut(host, ":")
	anyPort := hostSide(t, asks, Settings{PrivateHosts: []string{name}}, nil)
	contains(t, anyPort.request(t, "GET http://"+name+":0"+port+"/shut", "", ""), "may send only")
}

func TestARedirectGoesBackToTheGuest(t *testing.T) {
	_, set := mock(t, func(rw http.ResponseWriter, r *http.Request) {
		equal(t, r.URL.Path, "/old")
		http.Redirect(rw, r, "/new", http.StatusFound)
	})
	got := hostSide(t, bearer, set, nil).request(t, "GET https://api.test/old", "", "")
	contains(t, got, "302 ")
	contains(t, got, `"location":"/new"`)
}

func TestSecretsAreInjectedAndNeverComeBack(t *testing.T) {
	for location, want := range map[string]string{
		`{"type": "bearer"}`: "Authorization: Bearer " + token,
		`{"type": "header", "header_name": "X-Key", "prefix": "Key "}`: "X-Key: Key " + token,
		`{"type": "basic", "username": "me"}`:                          "Authorization: Basic bWU6czNjcjN0LzwrPnZhbHVl",
		`{"type": "query_param", "name": "key"}`:                       "?a=1&key=s3cr3t%2F%3C%2B%3Evalue ",
		`{"type": "url_path", "placeholder": "KEY"}`:                   "/s3cr3t/%3C+%3Evalue?",
	} {
		var seen atomic.Value
		_, set := mock(t, func(rw http.ResponseWriter, r *http.Request) {
			var echo strings.Builder
			fmt.Fprint(&echo, r.RequestURI, " ")
			_ = r.Header.Write(&echo)
			seen.Store(echo.String())
			rw.Header().Set("X-Echo", echo.String())
			rw.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(rw)
			fmt.Fprint(zipped, echo.String())
			zipped.Close()
		})
		c := hostSide(t, strings.Replace(bearer, `{"type": "bearer"}`, location, 1), set, map[string]string{"token": token})
		got := c.request(t, "GET https://api.test/{KEY}?a=1&key=mine", `{"accept-encoding": "gzip", "Range": "bytes=0-3"}`, "")
		contains(t, seen.Load().(string), want)
		equal(t, strings.Count(got, "[redacted]"), 2)
		equal(t, strings.Contains(got, "s3cr3t") || strings.Contains(got, "bWU6") || strings.Contains(got, "Range"), false)

		got = c.request(t, "GET https://other.test/{KEY}", "", "")
		equal(t, strings.Contains(got, "[redacted]") || strings.Contains(seen.Load().(string), want), false)
	}
}

func TestASecretInThePathLeavesTheRestAlone(t *testing.T) {
	_, set := mock(t, func(rw http.ResponseWriter, r *http.Request) { fmt.Fprint(rw, r.RequestURI) })
	c := hostSide(t, strings.Replace(bearer, `"bearer"`, `"url_path", "placeholder": "KEY"`, 1), set, map[string]string{"token": token})
	got := c.request(t, "GET https://api.test/%7BKEY%7D/a%2Fb", "", "")
	contains(t, got, " /[redacted]/a%2Fb")
	equal(t, strings.Contains(got, "content-length"), false)
	contains(t, c.request(t, "HEAD https://api.test/1234", "", ""), `"content-length":"5"`)
}

func TestTheMostSpecificCredentialWins(t *testing.T) {
	var seen atomic.Value
	_, set := mock(t, func(_ http.ResponseWriter, r *http.Request) { seen.Store(r.Header.Get("Authorization")) })
	c := hostSide(t, `{"network": {"allowed_hosts": ["api.test"]},
		"credentials": [{"name": "all", "inject_as": "Authorization", "format": "Token {value}"}],
		"http": {"credentials": {"admin": {"location": {"type": "bearer"}, "path_patterns": ["/admin/*"]}}}}`,
		set, map[string]string{"all": "1111", "admin": "2222"})
	for path, want := range map[string]string{"/admin/users": "Bearer 2222", "/administer": "Token 1111"} {
		c.request(t, "GET https://api.test"+path, "", "")
		equal(t, seen.Load().(string), want)
	}
}

func TestHTTPLimits(t *testing.T) {
	_, set := mock(t, func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		rw.Header().Set("Content-Encoding", cmp.Or(r.URL.RawQuery, "identity"))
		fmt.Fprint(rw, string(body), string(body))
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
	})
	c := hostSide(t, `{"http": {"allowlist": [{"host": "api.test"}], "max_request_bytes": 10, "max_response_bytes": 10,
		"rate_limit": {"requests_per_minute": 4}}}`, set, map[string]string{"token": token})
	contains(t, c.request(t, "POST https://api.test/", "", big(11)), "http.max_request_bytes")
	contains(t, c.request(t, "POST https://api.test/", "", big(6)), "http.max_response_bytes")
	contains(t, c.request(t, "POST https://api.test/", "", big(5)), big(10))
	contains(t, c.request(t, "POST https://api.test/?br", "", "x"), "could hide a secret")
	contains(t, c.request(t, "GET https://api.test/", "[]", ""), "JSON object of strings")
	_, _, fault := c.fetch(t.Context(), worker.HTTP{Method: "GET", URL: "https://api.test/slow", Timeout: time.Millisecond}, nil)
	contains(t, fault.Message, "no reply within 1ms")
	contains(t, c.request(t, "GET https://api.test/", "", ""), "may make 4 a minute")
}

func TestRateWindowsSlide(t *testing.T) {
	file := filepath.Join(t.TempDir(), "log")
	memory, unwritable := new(requestLog), &requestLog{file: filepath.Join(write(t, file+"2", ""), "log")}
	for name, log := range map[string]func() *requestLog{
		"in memory":       func() *requestLog { return memory },
		"unwritable file": func() *requestLog { return unwritable },
		"a run each":      func() *requestLog { return &requestLog{file: file} },
	} {
		start, limits := time.Now(), httpLimits{PerMinute: 2, PerHour: 3, PerDay: 4}
		for _, step := range []struct {
			after time.Duration
			ok    bool
		}{
			{0, true}, {time.Second, true}, {59 * time.Second, false}, {time.Minute, true}, {30 * time.Minute, false},
			{time.Hour, true}, {5 * time.Hour, false}, {25 * time.Hour, true}, {-2 * day, true},
		} {
			if fault := log().admit(start.Add(step.after), limits); (fault == nil) != step.ok {
				t.Errorf("%s, after %v: %v", name, step.after, fault)
			}
		}
	}
}

func TestRunsShareARateLimit(t *testing.T) {
	g, r := w.New(), newRig(t)
	_, r.settings = mock(t, func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, "served") })
	r.install(g.Module(g.Fetch("GET", "https://api.test/", "{}", "")), `{"network": {"allowed_hosts": ["api.test"]}, "rate_limit": {"requests_per_hour": 3}}`)
	write(t, r.requestsFile("probe"), "a damaged file")
	var served atomic.Int32
	var runs sync.WaitGroup
	for range 5 {
		registry := r.registry()
		runs.Go(func() {
			if registry.Run(t.Context(), "probe", nil).Text == "served" {
				served.Add(1)
			}
		})
	}
	runs.Wait()
	equal(t, served.Load(), 3)
	contains(t, r.run("{}"), "may make 3 an hour (rate_limit); try again in ")
}

func TestAGuestCannotReadItsSecretBack(t *testing.T) {
	t.Setenv("token", "from-the-environment")
	g, r := w.New(), newRig(t)
	var logged strings.Builder
	r.Log = func(_, line string) { logged.WriteString(line + "\n") }
	_, r.settings = mock(t, func(rw http.ResponseWriter, req *http.Request) {
		equal(t, req.Header.Get("Authorization"), "Bearer "+token)
		_, _ = io.Copy(rw, io.MultiReader(req.Body, strings.NewReader(req.Header.Get("Authorization"))))
	})
	exists := func(name string) w.Code { return g.Host("secret-exists", "ii>i", g.Text(name)) }
	r.install(g.Module(w.If(exists("token"), g.Fetch("POST", "https://api.test/me", "{}", "you sent "), nil), w.If(exists("other"), w.Code{unreachable}, nil)), bearer)
	contains(t, r.run("{}"), "run 'agent tool secret set probe token'")
	must(t, r.SetSecret("probe", "token", token))
	equal(t, r.run("{}"), "you sent Bearer [redacted]")
	equal(t, logged.String(), "POST https://api.test/me with token: 200 OK\n")
}

func TestASwallowedRefusalIsStillReported(t *testing.T) {
	g, r := w.New(), newRig(t)
	_, r.settings = mock(t, http.NotFound)
	r.install(g.Module(g.Request("GET", "https://api.test/", "{}", ""), w.Say(g.Pair("no results"))), "{}")
	contains(t, r.run("{}"), "no results\n[the sandbox refused the host api.test: it is not granted")
}
