package llm_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/goagent/go-agent/llm"
)

func TestBaseURLs(t *testing.T) {
	for base, want := range map[string]string{
		"http://llm.test/v1//":                      "http://llm.test/v1/chat/completions",
		"http://llm.test":                           "http://llm.test/chat/completions",
		"https://llm.test/v1/chat/completions/?v=1": "https://llm.test/v1/chat/completions?v=1",
		"http://llm.test/a%2Fb/v1/responses":        "http://llm.test/a%2Fb/v1/responses",
	} {
		s := serve(says("Hi"))
		if got := ask(s.client(llm.Config{BaseURL: " " + base + "\n"}), question()); got.err != nil || s.last.URL.String() != want {
			t.Errorf("%q: got %v at %s", base, got.err, s.last.URL)
		}
	}
}

func TestFailuresToConnect(t *testing.T) {
	start := func(start func(*httptest.Server)) *httptest.Server {
		s := httptest.NewUnstartedServer(http.RedirectHandler("http://elsewhere.test/", http.StatusTemporaryRedirect))
		s.Config.ErrorLog = log.New(io.Discard, "", 0)
		start(s)
		t.Cleanup(s.Close)
		return s
	}
	plain, secure, closed := start((*httptest.Server).Start), start((*httptest.Server).StartTLS), start((*httptest.Server).Start)
	closed.Close()
	for want, cfg := range map[string]llm.Config{
		"nothing is listening":   {BaseURL: closed.URL + "/v1?key=" + key},
		"private authority":      {BaseURL: secure.URL},
		"with http://":           {BaseURL: strings.Replace(plain.URL, "http", "https", 1)},
		"redirected to another":  {BaseURL: plain.URL},
		"stray character":        {BaseURL: plain.URL, APIKey: key + "\nx"},
		"an http:// or https://": {BaseURL: "localhost:8080"},
		`not "soap"`:             {BaseURL: plain.URL, API: "soap"},
		"setting f cannot":       {BaseURL: plain.URL, ExtraBody: map[string]any{"f": func() {}}},
	} {
		got := ask(llm.New(cfg), question())
		if got.err == nil || !strings.Contains(got.err.Error(), want) || strings.Contains(got.err.Error(), key) || got.retries != nil {
			t.Errorf("got %v after %d retries, want %q", got.err, len(got.retries), want)
		}
	}
}

func TestOneConnection(t *testing.T) {
	var connections atomic.Int32
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent, _ := io.ReadAll(r.Body); strings.Contains(string(sent), "stream_options") {
			http.Error(w, "unknown field stream_options", http.StatusBadRequest)
		} else if r.Method == http.MethodPost {
			fmt.Fprint(w, data(chunkHi), done)
			w.(http.Flusher).Flush()
			fmt.Fprint(w, "\n")
		}
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	s.Start()
	defer s.Close()
	client := llm.New(llm.Config{BaseURL: s.URL})
	if client.Warm(t.Context()); connections.Load() != 1 {
		t.Fatal("Warm opened no connection")
	}
	hello := func() {
		if got := ask(client, question()); got.text != "Hi" {
			t.Errorf("got %+v", got)
		}
	}
	for range 3 {
		hello()
	}
	if n := connections.Load(); n != 1 {
		t.Errorf("used %d connections", n)
	}
	var all sync.WaitGroup // for the race detector
	for range 20 {
		all.Go(hello)
	}
	all.Wait()
}

func TestLog(t *testing.T) {
	var logged strings.Builder
	req := question()
	req.Messages[0].Images = picture
	ask(serve(says("Saw "+key+" hunter2 opensesame letmein\u009b")).client(llm.Config{
		BaseURL: "http://me:letmein@llm.test/v1?sig=opensesame", Headers: map[string]string{"X-Auth": "Basic hunter2"},
		ExtraBody: map[string]any{"api_token": "abracadabra"}, Log: &logged,
	}), req)
	for _, want := range []string{"> POST http://llm.test/v1/chat/completions\n", "> X-Auth: [redacted]\n", `"text":"hi"`, `"Saw [redacted]`, "< [DONE]"} {
		if !strings.Contains(logged.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &logged)
		}
	}
	for _, secret := range []string{key, "hunter2", "opensesame", "letmein", "abracadabra", "cG5n", "\u009b"} {
		if strings.Contains(logged.String(), secret) {
			t.Errorf("the log shows %q:\n%s", secret, &logged)
		}
	}
}

func TestModels(t *testing.T) {
	for list, want := range map[string][]llm.ModelInfo{
		`{"data":[{"id":"a","created":1.5},{"id":"models/g","owned_by":"google"},{}]}`: {{ID: "a"}, {ID: "g"}},
		`{"data":[{"id":"a","context_length":8,"pricing":{"prompt":"0.00000015","completion":"0"},"supported_parameters":["tools","reasoning"],
			"architecture":{"input_modalities":["image"]}},{"id":"auto","pricing":{"prompt":"-1","completion":"-1"}}]}`: {
			{ID: "a", Context: 8, Price: &llm.Price{Input: 0.15}, Features: []string{"tools", "vision", "reasoning"}}, {ID: "auto"},
		},
		`[{"id":"a","max_model_len":8,"pricing":{"input":1,"output":2},"capabilities":{"function_calling":true,"vision":false}}]`: {
			{ID: "a", Context: 8, Price: &llm.Price{Input: 1, Output: 2}, Features: []string{"tools"}},
		},
		`{"object":"list","data":null}`: nil,
	} {
		got, err := serve(body(list)).client(llm.Config{}).Models(t.Context())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", list, err, diff)
		}
	}
	for want, a := range map[string]answer{"no list of models": body("<html>"), "refused the key": refusal(401, ""), "Oops": body(message("Oops"))} {
		if _, err := serve(a).client(llm.Config{}).Models(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
