package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/text"
)

// An API is one of OpenAI's two wire formats.
type API string

// The APIs. The empty one is Chat.
const (
	Chat      API = "chat"
	Responses API = "responses"
)

// DefaultIdleTimeout is how long a provider may stay silent, unless set.
const DefaultIdleTimeout = 2 * time.Minute

// Config says where a model is and how to ask it. Only BaseURL and Model must be set.
type Config struct {
	BaseURL, APIKey, Model string
	API                    API
	Headers                map[string]string
	ExtraBody              map[string]any
	Temperature, TopP      *float64
	MaxTokens              int
	ReasoningEffort        string
	IdleTimeout            time.Duration
	HTTPClient             *http.Client
	CacheDir               string
	Log                    io.Writer
}

// A Client is a [Model] behind an OpenAI-compatible server.
type Client struct {
	cfg Config
	api *openai.Client
}

// New returns a client.
func New(cfg Config) *Client {
	api := openai.DefaultConfig(cfg.APIKey)
	api.BaseURL = strings.TrimSuffix(strings.TrimRight(cfg.BaseURL, "/"), "/chat/completions")
	api.HTTPClient = cmp.Or(cfg.HTTPClient, httpx.Client())
	return &Client{cfg, openai.NewClientWithConfig(api)}
}

// Warm opens the connection ahead of the first request.
func (c *Client) Warm(ctx context.Context) { _, _ = c.Models(ctx) }

// ModelInfo is what a server says of one model. All but ID may be missing.
type ModelInfo struct {
	ID       string
	Context  int      // in tokens
	Price    *Price   // nil if unknown
	Features []string // among "tools", "vision" and "reasoning"
}

// A Price is in US dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Models lists the server's models.
func (c *Client) Models(ctx context.Context) ([]ModelInfo, error) {
	list, err := c.api.ListModels(ctx)
	var models []ModelInfo
	for _, m := range list.Models {
		models = append(models, ModelInfo{ID: m.ID})
	}
	return models, c.explain(err)
}

// An Error is a provider's refusal. It matches the package's sentinels by [errors.Is].
type Error struct {
	Status  int
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// Is reports whether e is of the kind that target stands for.
func (e *Error) Is(target error) bool {
	return target == ErrAuth && e.Status == 401 || target == ErrNoModel && e.Status == 404
}

func (c *Client) explain(err error) error {
	if e, ok := errors.AsType[*openai.APIError](err); ok {
		code, _ := e.Code.(string)
		return &Error{e.HTTPStatusCode, code, text.Redact(e.Message, c.cfg.APIKey)}
	}
	return err
}

// Stream implements [Model].
func (c *Client) Stream(ctx context.Context, req Request) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		r := openai.ChatCompletionRequest{Model: c.cfg.Model}
		if req.System != "" {
			r.Messages = append(r.Messages, openai.ChatCompletionMessage{Role: "system", Content: req.System})
		}
		for _, m := range req.Messages {
			w := openai.ChatCompletionMessage{Role: string(m.Role), Content: m.Text, ToolCallID: m.CallID}
			for _, call := range m.Calls {
				w.ToolCalls = append(w.ToolCalls, openai.ToolCall{ID: call.ID, Type: "function", Function: openai.FunctionCall{Name: call.Name, Arguments: string(call.Args)}})
			}
			r.Messages = append(r.Messages, w)
		}
		for _, t := range req.Tools {
			r.Tools = append(r.Tools, openai.Tool{Type: "function", Function: &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema}})
		}
		stream, err := c.api.CreateChatCompletionStream(ctx, r)
		if err != nil {
			yield(nil, c.explain(err))
			return
		}
		defer stream.Close()
		m := Message{Role: RoleAssistant}
		for {
			chunk, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				yield(nil, c.explain(err))
				return
			}
			for _, choice := range chunk.Choices {
				m.Text += choice.Delta.Content
				if choice.Delta.Content != "" && !yield(Text{choice.Delta.Content}, nil) {
					return
				}
				for _, d := range choice.Delta.ToolCalls {
					if d.ID != "" || len(m.Calls) == 0 {
						m.Calls = append(m.Calls, Call{ID: d.ID, Name: d.Function.Name})
					}
					last := &m.Calls[len(m.Calls)-1]
					last.Args = append(last.Args, d.Function.Arguments...)
				}
			}
		}
		for i, call := range m.Calls {
			if !json.Valid(call.Args) {
				m.Calls[i].Args, m.Calls[i].Malformed = json.RawMessage("{}"), string(call.Args)
			}
		}
		yield(Done{Message: m}, nil)
	}
}
