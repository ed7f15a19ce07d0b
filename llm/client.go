package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/internal/httpx"
)

// An API is one of OpenAI's two wire formats.
type API string

// The APIs. A client on Chat moves to Responses if the provider insists.
const (
	Chat      API = "chat"
	Responses API = "responses"
)

var paths = map[API]string{Chat: "/chat/completions", Responses: "/responses"}

// DefaultIdleTimeout is how long a provider may stay silent, unless set.
const DefaultIdleTimeout = 2 * time.Minute

// Config says where a model is and how to ask it. Only BaseURL and Model must be set.
type Config struct {
	// BaseURL is such as "https://api.openai.com/v1". It may have a query.
	BaseURL string
	// APIKey is sent as a bearer token.
	APIKey string
	Model  string
	// API is [Chat] unless set.
	API API
	// Headers go with every request, and replace any of the same name.
	Headers map[string]string
	// ExtraBody adds fields to each request, or replaces them. Nil removes one.
	ExtraBody map[string]any

	// These four are sent only if set. One that the provider refuses is left
	// out, with a [Notice].
	Temperature, TopP *float64
	MaxTokens         int
	ReasoningEffort   string

	// IdleTimeout replaces [DefaultIdleTimeout].
	IdleTimeout time.Duration
	// HTTPClient replaces one that honours the proxy variables and follows no
	// redirect to another host.
	HTTPClient *http.Client
	// CacheDir is where the client remembers what a provider refuses, so that
	// later runs do not ask for it again. If it is empty, only this client does.
	CacheDir string
	// Log gets each request and reply, with the key and header values masked.
	Log io.Writer
}

// A Client is a [Model] behind an OpenAI-compatible server. It is safe for
// concurrent use.
type Client struct {
	cfg     Config
	base    url.URL
	invalid error  // what is wrong with cfg
	origin  string // names the endpoint and model without giving either away
	secrets []string

	memory  memory
	schemas cache.Cache
	noticed sync.Map // the notices already given
	logging sync.Mutex
}

// New returns a client. It does no I/O, and a fault in cfg is the error of the
// first request.
func New(cfg Config) *Client {
	cfg.APIKey = strings.TrimSpace(cfg.APIKey)
	cfg.HTTPClient = cmp.Or(cfg.HTTPClient, httpx.Client())
	cfg.IdleTimeout = cmp.Or(max(cfg.IdleTimeout, 0), DefaultIdleTimeout)
	base, pasted, err := parseBase(cfg.BaseURL)
	if cfg.API = cmp.Or(cfg.API, pasted, Chat); paths[cfg.API] == "" {
		err = fmt.Errorf("the API must be %q or %q, not %q", Chat, Responses, cfg.API)
	}
	c := &Client{cfg: cfg, base: base, invalid: err, secrets: secrets(cfg, base)}
	c.origin = digest(c.address("") + " " + cfg.Model)
	c.memory.key, c.memory.store.Dir = "changes 1 "+c.origin, cfg.CacheDir
	return c
}

// parseBase also returns the API whose path was pasted with the base, if any.
func parseBase(address string) (base url.URL, pasted API, err error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return base, "", errors.New("the base URL must be an http:// or https:// address, such as https://api.openai.com/v1")
	}
	u.RawPath = strings.TrimRight(u.EscapedPath(), "/")
	for api, path := range paths {
		if rest, ok := strings.CutSuffix(u.RawPath, path); ok {
			u.RawPath = strings.TrimRight(rest, "/")
			return *u, api, nil
		}
	}
	return *u, "", nil
}

// address returns the URL of a path, without the parts that may be secret.
func (c *Client) address(path string) string {
	return c.base.Scheme + "://" + c.base.Host + c.base.RawPath + path
}

// Warm opens the connection ahead of the first request, which is left to report
// any failure.
func (c *Client) Warm(ctx context.Context) {
	_, _ = c.fetch(ctx, http.MethodHead, "/models")
}
