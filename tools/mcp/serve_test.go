package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

type greetArgs struct {
	Name string `json:"name"`
}

func greet(_ context.Context, in greetArgs) (string, error) { return "Hello, " + in.Name, nil }

func Example() {
	handler, err := mcp.Handler(tools.NewRegistry(tools.New("greet", "Greet someone.", greet)), "a-long-token")
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()

	client := mcp.NewClient(mcp.Server{
		Name: "friend", URL: server.URL,
		Headers: map[string]string{"Authorization": "Bearer a-long-token"},
	}, mcp.Options{})
	defer client.Close()
	list, err := client.Tools(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	result := tools.NewRegistry(list...).Run(context.Background(), "friend_greet", json.RawMessage(`{"name": "Ada"}`))
	fmt.Println(result.Text)
	// Output: Hello, Ada
}

func TestServe(t *testing.T) {
	started := make(chan struct{})
	r := tools.NewRegistry(
		tools.New("allowed", "", greet, tools.NeedsApproval()),
		tools.New("guarded", "", greet, tools.NeedsApproval()),
		tools.Tool{Name: "keyless", Unavailable: "KEY is not set"},
		tools.Tool{Name: "untyped", Schema: json.RawMessage(`{}`), Func: func(context.Context, json.RawMessage) (tools.Output, error) {
			return tools.Output{Text: "a chart", Images: []tools.Image{{MediaType: "image/png", Data: []byte("png")}}}, nil
		}},
		tools.New("wait", "", func(ctx context.Context, _ struct{}) (string, error) {
			close(started)
			<-ctx.Done()
			return "", ctx.Err()
		}))
	r.Allow("allowed")
	if got := mcp.Withheld(r); !slices.Equal(got, []string{"guarded"}) {
		t.Errorf("withheld %v", got)
	}

	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error)
	go func() { served <- mcp.Serve(ctx, r, serverIn, serverOut) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if list, err := session.ListTools(ctx, nil); err != nil || len(list.Tools) != 3 {
		t.Errorf("listed %v, %v", list, err)
	}
	call := func(name, args string) string {
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
		raw, _ := json.Marshal(result)
		return fmt.Sprint(string(raw), err)
	}
	wantParts(t, call("allowed", `{"name":"Ada"}`), "Hello, Ada")
	wantParts(t, call("allowed", `{}`), `"isError":true`, "wrong arguments")
	wantParts(t, call("guarded", `{"name":"Ada"}`), "unknown tool")
	wantParts(t, call("untyped", `{}`), `"mimeType":"image/png"`)

	go call("wait", `{}`)
	<-started
	if stop(); !errors.Is(<-served, context.Canceled) {
		t.Error("Serve did not end with its context")
	}
}

func TestHandlerNeedsItsToken(t *testing.T) {
	if _, err := mcp.Handler(new(tools.Registry), ""); err == nil {
		t.Error("an empty token was taken")
	}
	handler, _ := mcp.Handler(new(tools.Registry), "right")
	for _, header := range []string{"", "Bearer", "Bearer wrong", "right"} {
		s := listen(t, handler.ServeHTTP)
		s.Headers["Authorization"] = header
		client, _ := watch(t, s, mcp.Options{})
		_, err := client.Tools(t.Context())
		wantParts(t, err, "401")
	}
}
