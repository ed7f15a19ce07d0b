package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/tools/mcp"
)

func greeter(*http.Request) *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "greeter"}, nil)
	s.AddTool(&sdk.Tool{Name: "greet", InputSchema: json.RawMessage(orderedSchema)}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "hello"}}}, nil
	})
	return s
}

func listen(t *testing.T, h http.HandlerFunc) mcp.Server {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return mcp.Server{Name: "web", URL: server.URL + "/mcp?key=in-the-query", Headers: map[string]string{"X-Team": "search"}}
}

func TestTransports(t *testing.T) {
	streamable := sdk.NewStreamableHTTPHandler(greeter, nil)
	stateless := sdk.NewStreamableHTTPHandler(greeter, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	for name, handler := range map[string]http.Handler{
		"streamable": streamable,
		"plain JSON": stateless,
		"SSE":        sdk.NewSSEHandler(greeter, nil),
		"no handshake": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Mcp-Protocol-Version") < "2026" {
				body, _ := io.ReadAll(r.Body)
				http.Error(w, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`, gjson.GetBytes(body, "id").Raw), http.StatusBadRequest)
				return
			}
			stateless.ServeHTTP(w, r)
		}),
		"a proxy holds back the stream": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				<-r.Context().Done()
				return
			}
			streamable.ServeHTTP(w, r)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := connect(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("X-Team") != "search" {
					t.Errorf("a %s came without the header", r.Method)
				}
				handler.ServeHTTP(w, r)
			}))
			wantParts(t, r.Run(t.Context(), "web_greet", nil).Text, "hello")
			wantParts(t, string(r.All()[0].Schema), orderedSchema)
		})
	}
}

func TestAForgottenSessionIsRenewed(t *testing.T) {
	var handler atomic.Pointer[sdk.StreamableHTTPHandler]
	handler.Store(sdk.NewStreamableHTTPHandler(greeter, nil))
	r := connect(t, listen(t, func(w http.ResponseWriter, r *http.Request) { handler.Load().ServeHTTP(w, r) }))
	handler.Store(sdk.NewStreamableHTTPHandler(greeter, nil))
	wantParts(t, r.Run(t.Context(), "web_greet", nil).Text, "hello")
}

func TestRefusalsAreExplained(t *testing.T) {
	elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went to another origin") })
	for want, handler := range map[string]http.HandlerFunc{
		"401 Unauthorized; give it a valid token": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"Not Found; check its url":                http.NotFound,
		"redirected to another address":           http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP,
		"another address": func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.WriteHeader(http.StatusMethodNotAllowed)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere.URL)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
		"larger than the limit of 16 MiB": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.Repeat("[", 17<<20))
		},
	} {
		client, _ := watch(t, listen(t, handler), mcp.Options{})
		_, err := client.Tools(t.Context())
		if wantParts(t, err, want); strings.Contains(fmt.Sprint(err), "in-the-query") {
			t.Errorf("the key shows in %v", err)
		}
	}
}
