package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

func TestAToolTurn(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Prompt string }
		_ = json.NewDecoder(r.Body).Decode(&in)
		if _, result, called := strings.Cut(in.Prompt, "\ntool: "); called {
			_ = json.NewEncoder(w).Encode(map[string]string{"text": "It is " + result})
		} else {
			fmt.Fprint(w, `{"tool": "get_time", "args": {"timezone": "Asia/Tokyo"}}`)
		}
	}))
	defer service.Close()
	var out strings.Builder
	if err := run(t.Context(), service.URL, "What time is it in Tokyo?", &out); err != nil || !regexp.MustCompile(`^It is .*\d\d:\d\d`).MatchString(out.String()) {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestACutOffReplyFails(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"text": "It is`) }))
	defer service.Close()
	if err := run(t.Context(), service.URL, "hi", io.Discard); !errors.Is(err, llm.ErrIncomplete) {
		t.Errorf("got %v", err)
	}
}
