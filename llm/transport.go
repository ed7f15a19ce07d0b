package llm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/retry"
)

// exchange sends d and reads the answer into r.
func (c *Client) exchange(ctx context.Context, d draft, r *reply) error {
	ctx, w := newWatch(ctx, c.cfg.IdleTimeout)
	defer w.stop()
	w.progressed = r.flush
	if !d.streamed {
		w.silence = w.patience // the whole reply is written before its first byte comes
	}
	h := &hook{Client: c, draft: d, watch: w}
	stream, decode, err := h.open(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	for err == nil {
		var line []byte
		if line, err = stream.RecvRaw(); err != nil {
			break
		}
		for frame := range strings.SplitSeq(string(line[len(separator):]), separator) {
			// Some servers put a finish reason on every piece, so only one that comes alone is the end.
			before := r.size
			if err = decode(r, gjson.Parse(frame)); err != nil {
				break
			}
			w.expectEnd(r.finish != "" && r.size == before)
		}
	}
	r.flush()
	switch broke := errors.Is(err, errBroken) || errors.Is(err, errStalled); {
	case errors.Is(err, errDone):
		w.drain()
	case r.finish != "" && (broke || errors.Is(err, io.EOF)): // whole, though [DONE] never came
	case errors.Is(err, io.EOF):
		return incomplete("the stream ended early")
	default:
		return err
	}
	return r.close()
}

// A hook stands between go-openai and the network. It sends a body that the
// library's types cannot hold, and turns any answer into clean frames or an [Error].
type hook struct {
	*Client
	draft draft
	watch *watch
}

type rawStream interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// open gives the library no model name, as it would refuse some by their names alone.
func (h *hook) open(ctx context.Context) (rawStream, func(*reply, gjson.Result) error, error) {
	cfg := openai.DefaultConfig("")
	cfg.BaseURL, cfg.HTTPClient = h.address(""), h
	library := openai.NewClientWithConfig(cfg)
	if h.draft.api == Responses {
		stream, err := library.CreateResponseStream(ctx, openai.CreateResponseRequest{})
		return stream, (*reply).readEvent, err
	}
	stream, err := library.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
	return stream, (*reply).readChunk, err
}

// Do implements [openai.HTTPDoer].
func (h *hook) Do(req *http.Request) (*http.Response, error) {
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(h.draft.body)), nil }
	req.Body, _ = req.GetBody()
	req.ContentLength = int64(len(h.draft.body))
	// This is never sent. It lets net/http replace a kept connection that has died.
	req.Header["Idempotency-Key"] = nil
	if !h.draft.streamed {
		req.Header.Set("Accept", "application/json")
	}
	resp, err := h.send(req, h.draft.body, h.watch)
	if err != nil {
		return nil, err
	}
	frames := newFrames(resp.Body, h.secrets)
	if h.cfg.Log != nil {
		frames.log = func(frame []byte) { h.log("< %s", frame) }
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{frames, resp.Body}
	return resp, nil
}

// send addresses and signs req, and returns a response that has a good status
// and a body that w watches.
func (c *Client) send(req *http.Request, body []byte, w *watch) (*http.Response, error) {
	req.URL.User, req.URL.RawQuery = c.base.User, c.base.RawQuery
	req.Header.Set("User-Agent", httpx.UserAgent())
	if c.cfg.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+c.cfg.APIKey)
	}
	for name, value := range c.cfg.Headers {
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	c.logRequest(req, body)
	resp, err := w.do(c.cfg.HTTPClient, req)
	if err != nil {
		return nil, c.unreachable(err)
	}
	c.log("< %s %s", resp.Proto, resp.Status)
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	defer resp.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status is enough
	c.log("< %s", said)
	refusal := parseError(resp.StatusCode, string(said), c.secrets)
	refusal.wait = max(refusal.wait, retry.Header(resp.Header))
	return nil, refusal
}

// fetch makes a request that has no body, and returns the whole answer.
func (c *Client) fetch(ctx context.Context, method, path string) ([]byte, error) {
	if c.invalid != nil {
		return nil, c.invalid
	}
	ctx, w := newWatch(ctx, c.cfg.IdleTimeout)
	defer w.stop()
	req, err := http.NewRequestWithContext(ctx, method, c.address(path), nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.send(req, nil, w)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return files.ReadAll(resp.Body, maxFrame)
}
