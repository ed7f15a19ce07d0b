package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/goagent/go-agent/internal/httpx"
)

// maxEvent bounds an event of many lines, which the wire sees one at a time. It
// allows for the quotes that the wire adds.
const maxEvent = 2 * maxMessage

// dialURL tries streamable HTTP, and then SSE if the server does not know it.
func (l *link) dialURL(protocol string) (session *sdk.ClientSession, err error) {
	s := l.client.server
	origin, err := url.Parse(s.URL)
	if err != nil || origin.Host == "" || origin.Scheme != "http" && origin.Scheme != "https" {
		return nil, errors.New("its url must be a web address, such as https://example.com/mcp")
	}
	t := &transport{link: l, origin: origin}
	if !s.SSE {
		t.streamable = true
		session, err = l.handshake(&sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: t}, MaxEventSize: maxEvent}, protocol)
		if status := int(t.refusal.Load()); err == nil || !isUnknownRequest(status) && status != http.StatusMethodNotAllowed {
			return session, explainStatus(err, status)
		}
		t = &transport{link: l, origin: origin}
	}
	session, sseErr := l.handshake(&sdk.SSEClientTransport{Endpoint: s.URL, HTTPClient: &http.Client{Transport: t}, MaxEventSize: maxEvent}, protocol)
	if err != nil && sseErr != nil && !t.streamed.Load() {
		return nil, fmt.Errorf("%w; check its url", err)
	}
	return session, explainStatus(sseErr, int(t.refusal.Load()))
}

// isUnknownRequest is true of the ways in which servers say that they have no
// such session or endpoint. Either way they have not acted on the request.
func isUnknownRequest(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusNotFound
}

func explainStatus(err error, status int) error {
	if err != nil && (status == http.StatusUnauthorized || status == http.StatusForbidden) {
		return fmt.Errorf("it answered %d %s; give it a valid token in its headers (signing in with OAuth is not supported)", status, http.StatusText(status))
	}
	return err
}

// statusKey is a context's key to an *atomic.Int32 for the status of its POST.
type statusKey struct{}

// A transport adds the headers, stays on one origin, and ends with its link.
type transport struct {
	link       *link
	origin     *url.URL
	streamable bool

	refusal  atomic.Int32 // the last status that was an error
	streamed atomic.Bool  // some reply was a stream of events
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	// Here and not only on redirects, as an SSE server names the URL to post to.
	if err := httpx.SameOrigin(req, []*http.Request{{URL: t.origin}}); err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	ctx, cancel := context.WithCancel(req.Context())
	// The grace lets the goodbye reach a server that is still there.
	detach := context.AfterFunc(t.link.life, func() { time.AfterFunc(grace, cancel) })
	release := func() { detach(); cancel() }

	req = req.Clone(ctx)
	req.Header.Set("User-Agent", httpx.UserAgent())
	for name, value := range t.link.client.server.Headers {
		req.Header.Set(name, value)
	}
	// The SDK waits without end for the optional stream of notifications, which
	// proxies often hold back, and gives up the session if it fails.
	optional := t.streamable && req.Method == http.MethodGet && req.Header.Get("Last-Event-ID") == ""
	if optional {
		defer time.AfterFunc(2*time.Second, cancel).Stop()
	}
	resp, err := httpx.Client().Transport.RoundTrip(req)
	if err != nil {
		if release(); optional {
			return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody}, nil
		}
		return nil, err
	}

	if status, ok := ctx.Value(statusKey{}).(*atomic.Int32); ok && req.Method == http.MethodPost {
		status.Store(int32(resp.StatusCode))
	}
	if resp.StatusCode >= http.StatusBadRequest {
		t.refusal.Store(int32(resp.StatusCode))
	}
	shape := asWhole
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		shape = asEvents
		t.streamed.Store(true)
	}
	resp.Body = t.link.newWire(body{resp.Body, release}, shape)
	return resp, nil
}

type body struct {
	io.ReadCloser
	release func()
}

func (b body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
