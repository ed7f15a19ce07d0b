package mcp

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/sjson"

	"github.com/goagent/go-agent/tools"
)

// Serve offers the registry's tools to one client, until in or ctx ends. It
// leaves out those that [Withheld] names.
func Serve(ctx context.Context, r *tools.Registry, in io.Reader, out io.Writer) error {
	server, err := newServer(r)
	if err != nil {
		return err
	}
	return server.Run(withCaller(ctx), drain(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}}))
}

// Handler is [Serve] over streamable HTTP, for any number of clients. Each
// request must have the header "Authorization: Bearer " followed by the token.
func Handler(r *tools.Registry, token string) (http.Handler, error) {
	if strings.TrimSpace(token) == "" {
		return nil, errors.New("serving tools over HTTP needs a token")
	}
	server, err := newServer(r)
	if err != nil {
		return nil, err
	}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: true, MaxRequestBodyBytes: maxMessage})
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		scheme, given, _ := strings.Cut(req.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the header Authorization: Bearer TOKEN", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, req.WithContext(withCaller(req.Context())))
	}), nil
}

// Withheld names the tools that are not served because a call to them may need
// approval, which nobody is there to give. [tools.Registry.Allow] lets them in.
func Withheld(r *tools.Registry) []string {
	var names []string
	for _, t := range r.All() {
		if t.Unavailable == "" && withholds(r, t) {
			names = append(names, t.Name)
		}
	}
	return names
}

func withholds(r *tools.Registry, t tools.Tool) bool {
	return t.NeedsApproval != nil && !r.Allowed(t.Name)
}

func newServer(r *tools.Registry) (server *sdk.Server, err error) {
	defer func() {
		if refusal := recover(); refusal != nil { // how the SDK reports a schema that it dislikes
			err = fmt.Errorf("a tool cannot be served: %v", refusal)
		}
	}()
	server = sdk.NewServer(implementation(), &sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	s := &service{registry: r, turn: make(chan struct{}, 1)}
	for _, t := range r.All() {
		if t.Unavailable != "" || withholds(r, t) {
			continue
		}
		schema, err := sjson.SetBytes(t.Schema, "type", "object") // which the protocol wants stated
		if err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", t.Name, err)
		}
		server.AddTool(&sdk.Tool{
			Name: t.Name, Description: t.Description, InputSchema: json.RawMessage(schema),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: t.ReadOnly},
		}, s.handle)
	}
	return server, nil
}

type service struct {
	registry *tools.Registry
	turn     chan struct{} // held by the one running call that is not read-only
}

func (s *service) handle(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if caller, ok := ctx.Value(callerKey{}).(context.Context); ok {
		defer context.AfterFunc(caller, cancel)()
	}
	result := s.run(ctx, tools.Call{Name: req.Params.Name, Args: req.Params.Arguments})
	content := []sdk.Content{&sdk.TextContent{Text: result.Text}}
	for _, image := range result.Images {
		content = append(content, &sdk.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	return &sdk.CallToolResult{Content: content, IsError: result.Err != nil}, nil
}

func (s *service) run(ctx context.Context, call tools.Call) tools.Result {
	job, err := s.registry.Prepare(call)
	switch {
	case err != nil:
		return tools.Failure(err)
	case job.NeedsApproval: // the tool was replaced after it was listed
		return tools.Failure(fmt.Errorf("%s needs approval", call.Name))
	case !job.Overlaps:
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
		}
	}
	return job.Run(ctx)
}

type callerKey struct{}

// withCaller lets a call end with ctx, of which the SDK passes on only the values.
func withCaller(ctx context.Context) context.Context { return context.WithValue(ctx, callerKey{}, ctx) }

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }
