package declared_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/goagent/go-agent/tools"
)

const abc = "parameters: {properties: {a: {}, b: {}, c: {}}}\n"

func serve(t *testing.T, handler http.HandlerFunc) vars {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return vars{"URL": server.URL, "KEY": "s3cret+/&key", "UNITS": "metric"}
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprint(w, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, r.Header.Get("X-Echo"), body)), " "))
}

func TestRequests(t *testing.T) {
	env := serve(t, echo)
	for _, c := range []struct{ file, args, want string }{
		{`http: {url: "${URL}/x/{a}"}`, `{"a": "10.1/é ?#", "b": [1, "&"], "c": 12345678901234567890}`, "GET /x/10.1%2F%C3%A9%20%3F%23?b=1&b=%26&c=12345678901234567890"},
		{`http: {url: "${URL}/x?q=eq.{a}&n={b}&s=你 好"}`, `{"a": "1&admin=1"}`, "GET /x?q=eq.1%26admin%3D1&s=%E4%BD%A0%20%E5%A5%BD"},
		{`http: {url: "${URL}/x/{a}"}`, `{}`, "GET /x"},
		{`http: {url: "${URL}/x/{a}", method: DELETE}`, `{}`, `Error: "a" is part of the path, so it needs a value`},
		{`http: {url: "${URL}/{a}/x"}`, `{}`, `Error: "a" is part of the path, so it needs a value`},
		{`http: {url: "${URL}/x/{a}", method: delete}`, `{"a": ""}`, `Error: "a" is part of the path, so it needs a value`},
		{`http: {url: "${URL}/x/{a}"}`, `{"a": "b/../../admin"}`, `Error: an argument cannot put ".." in the path`},
		{`http: {url: "${URL}/x/{a}{b}/y"}`, `{"a": ".", "b": "."}`, `Error: an argument cannot put ".." in the path`},
		{`http: {url: "${URL}/x?a=fixed", query: {b: "${UNITS}", o: "${UNSET:-}"}}`, `{"a": "mine", "b": "mine"}`, "GET /x?a=fixed&b=metric"},
		{`http: {url: "${URL}/x/{a}"}`, `{"a": "${KEY}{b}", "b": 1}`, "GET /x/%24%7BKEY%7D%7Bb%7D?b=1"},
		{`http: {url: "${URL}/x?key=${KEY}", headers: {X-Echo: "Bearer ${KEY}"}}`, `{}`, "GET /x?key=[redacted] [redacted]"},
		{`http: {url: "${URL}/x/{a}?api_key=k-123", body: {user: {token: t-456}}}`, `{"a": 1}`, `POST /x/1?api_key=[redacted] {"user":{"token":"[redacted]"}}`},
		{`http: {url: "${URL}/x", headers: {X-Echo: "{a}"}}`, `{"a": "1\r\nX-Admin: 1"}`, "Error: the X-Echo header cannot hold a line break or a control character"},
		{`http: {url: "${URL}/x/{a}", method: PUT}`, `{"a": 1, "b": {"n": "\"}"}}`, `PUT /x/1 {"b":{"n":"\"}"}}`},
		{`http: {url: "${URL}", body: {in: ["{a}", "say {b}", "{c}"]}}`, `{"a": 1, "b": "\",\"x"}`, `POST / {"in":[1,"say \",\"x"]}`},
		{`http: {url: "${URL}", method: POST, headers: {content-type: application/x-www-form-urlencoded}}`, `{"a": "x&y=1"}`, "POST / a=x%26y%3D1"},
		{`http: {url: "${URL}/{a}", aliases: {b: a}}`, `{"b": "x"}`, "GET /x"},
		{"settings: {n: 5, key: '${KEY}'}\nhttp: {url: '${URL}/{n}', method: POST}", `{"a": 1}`, `POST /5 {"a":1,"key":"[redacted]"}`},
	} {
		if got := call(t, tool(t, abc+c.file, env), c.args); got != c.want {
			t.Errorf("%s with %s:\ngot  %s\nwant %s", c.file, c.args, got, c.want)
		}
	}
	if got := call(t, tool(t, `http: {url: "${URL}/x"}`, env), `{"_method": "DELETE"}`); got != "GET /x" {
		t.Errorf("an invented argument was sent: %s", got)
	}
}

func TestAnArgumentStaysInItsPlace(t *testing.T) {
	it := tool(t, abc+`http: {url: "${URL}/items/{a}/view?q={b}"}`, serve(t, echo))
	registry := tools.NewRegistry(it)
	values := rapid.StringMatching(`([./\\%?#&=@:;{}$ é]|%2e|\.\.|a){1,6}`)
	rapid.Check(t, func(rt *rapid.T) {
		a, b := values.Draw(rt, "a"), values.Draw(rt, "b")
		args, _ := json.Marshal(vars{"a": a, "b": b})
		result := registry.Run(t.Context(), it.Name, args)
		if result.Err != nil && strings.Contains(a, ".") {
			return
		}
		got, err := url.ParseRequestURI(strings.TrimPrefix(result.Text, "GET "))
		if err != nil || got.Path != "/items/"+a+"/view" || strings.Count(got.EscapedPath(), "/") != 3 ||
			!strings.HasPrefix(path.Clean(got.Path), "/items/") || len(got.Query()) != 1 || got.Query().Get("q") != b {
			rt.Fatalf("the server got %s", result.Text)
		}
	})
}

func TestReplies(t *testing.T) {
	var tries, strays atomic.Int32
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { strays.Add(1) })
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch w.Header().Set("Retry-After-Ms", "1"); r.URL.Path {
		case "/list":
			fmt.Fprint(w, `{"data": [1, 2, 3]}`)
		case "/none":
			fmt.Fprint(w, `{"data": null}`)
		case "/gbk":
			w.Header().Set("Content-Type", "text/plain; charset=GBK")
			fmt.Fprint(w, "\xc4\xe3\xba\xc3")
		case "/empty":
			w.WriteHeader(http.StatusNoContent)
		case "/image":
			fmt.Fprint(w, "\x89PNG\r\n\x1a\n\x00\x00")
		case "/away":
			http.Redirect(w, r, elsewhere["URL"], http.StatusFound)
		case "/busy":
			if tries.Add(1) < 3 {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			fmt.Fprint(w, "try ", tries.Load())
		case "/denied":
			http.Error(w, fmt.Sprint("bad key s3cret+/&key, try ", tries.Add(1)), http.StatusForbidden)
		case "/endless":
			for r.Context().Err() == nil {
				fmt.Fprint(w, strings.Repeat("[", 1<<16))
			}
		}
	})
	for _, c := range []struct{ request, want string }{
		{`url: "${URL}/list", extract: data, limit: a`, "[1,2]"},
		{`url: "${URL}/list", extract: absent`, `{"data": [1, 2, 3]}`},
		{`url: "${URL}/none", extract: data`, "null"},
		{`url: "${URL}/gbk"`, "你好"},
		{`url: "${URL}/empty"`, "HTTP 204 No Content"},
		{`url: "${URL}/image"`, "Error: the reply is image/png, not text"},
		{`url: "${URL}/away"`, "redirected to another address"},
		{`url: "${URL}/busy"`, "try 3"},
		{`url: "${URL}/denied?k=${KEY}"`, "Error: HTTP 403 Forbidden: bad key [redacted], try 1"},
		{`url: "${URL}/endless"`, "[Cut: this is the first 64 KiB"},
		{`url: "${URL}/endless", extract: data`, "larger than the limit of 8 MiB"},
	} {
		tries.Store(0)
		if got := call(t, tool(t, abc+"retries: 2\nhttp: {"+c.request+"}", env), `{"a": 2}`); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.200s, want %s", c.request, got, c.want)
		}
	}
	if strays.Load() > 0 {
		t.Error("a redirect left the tool's host")
	}
}
