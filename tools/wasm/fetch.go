package wasm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

const maxHead = 64 << 10 // bytes of a request's URL and headers

// fetch serves http-request. A redirect goes back to the guest, whose next
// request is checked like any other.
func (c *call) fetch(ctx context.Context, head worker.HTTP, body []byte) (worker.HTTP, []byte, *worker.Fault) {
	limits := c.Grants.Limits
	timeout := min(cmp.Or(head.Timeout, time.Duration(limits.Seconds)*time.Second), maxSeconds*time.Second)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no reply within %v", timeout))
	defer cancel()

	req, fault := newRequest(ctx, head, body)
	if fault == nil {
		fault = cmp.Or(c.checkRoute(req), checkSize(body, limits.RequestBytes))
	}
	if fault == nil {
		fault = c.recent.admit(time.Now(), limits)
	}
	if fault != nil {
		return worker.HTTP{}, nil, fault
	}
	asked := req.URL.Scheme + "://" + req.URL.Host + req.URL.EscapedPath()
	injected := c.inject(req)
	resp, err := c.send(req)
	if errors.Is(err, httpx.ErrPrivate) {
		return worker.HTTP{}, nil, refuse("%s: %v; only the user can grant it, under private_hosts in the tool's settings", asked, err)
	}
	if err == nil {
		defer resp.Body.Close()
		c.log("%s %s%s: %s", req.Method, asked, injected, resp.Status)
		body, err = files.ReadAll(resp.Body, int64(limits.ResponseBytes))
	}
	switch {
	case errors.Is(err, files.ErrTooLarge):
		fault = worker.Faultf(worker.TooLarge, "the sandbox refused the reply from %s: it is %v (http.max_response_bytes)", asked, err)
	case err != nil:
		fault = worker.Faultf(worker.Unreachable, "the request to %s failed: %v", asked, cmp.Or(context.Cause(ctx), err))
	case len(c.masked) > 0 && len(body) > 0 && isEncoded(resp):
		fault = refuse("the reply from %s: it is in an encoding that could hide a secret", asked)
	default:
		masked := c.maskBytes(body)
		if len(masked) != len(body) {
			resp.Header.Del("Content-Length")
		}
		return worker.HTTP{Status: resp.StatusCode, Headers: c.responseHeaders(resp.Header)}, masked, nil
	}
	fault.Sent = true
	return worker.HTTP{}, nil, fault
}

func newRequest(ctx context.Context, head worker.HTTP, body []byte) (*http.Request, *worker.Fault) {
	method := strings.ToUpper(head.Method)
	if !isMethod(method) {
		return nil, refuse("the method %.20q: only GET, HEAD, POST, PUT, PATCH and DELETE can be granted", method)
	}
	if len(head.URL)+len(head.Headers) > maxHead {
		return nil, refuse("a request whose URL and headers pass the limit of %s", text.Size(maxHead))
	}
	req, err := http.NewRequestWithContext(ctx, method, head.URL, bytes.NewReader(body))
	if err != nil || req.URL.User != nil || !isHostname(req.URL.Hostname()) {
		return nil, refuse("%.200q: it is not a URL with an ASCII host and no user name", head.URL)
	}
	u := req.URL.ResolveReference(&url.URL{}) // without dot segments
	u.Host = strings.ToLower(u.Host)
	// Guests that join strings leave in what other clients would escape.
	u.RawQuery = escapeQuery(u.RawQuery)
	// A server may find ".." in what is escaped, or before a ";" or a "\".
	if slices.Contains(strings.FieldsFunc(u.Path, func(r rune) bool { return strings.ContainsRune(`/\;`, r) }), "..") {
		return nil, refuse("%.200q: its path hides a ..", head.URL)
	}
	req.URL, req.Host = u, ""

	var headers map[string]string
	if json.Unmarshal([]byte(cmp.Or(head.Headers, "{}")), &headers) != nil {
		return nil, worker.Faultf(worker.BadInput, "a request's headers must be a JSON object of strings")
	}
	req.Header.Set("User-Agent", httpx.UserAgent())
	for name, value := range headers {
		if !isReservedHeader(name) {
			req.Header.Set(name, value)
		}
	}
	return req, nil
}

func escapeQuery(query string) string {
	var escaped []byte
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

// isReservedHeader reports a header that could change where a request goes or what
// it does, or bring back a reply in which a secret cannot be found.
func isReservedHeader(name string) bool {
	return slices.Contains([]string{
		"host", "connection", "upgrade", "te", "proxy-authorization", "accept-encoding", "accept-charset",
		"x-http-method-override", "x-http-method", "x-method-override", "x-forwarded-host", "x-original-url", "x-rewrite-url",
	}, strings.ToLower(name))
}

// hostPort is the form in which a URL is held to host patterns.
func hostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

func (c *call) checkRoute(req *http.Request) *worker.Fault {
	u, host := req.URL, hostPort(req.URL)
	private := anyHostCovers(c.settings.PrivateHosts, host)
	if u.Scheme != "https" && (u.Scheme != "http" || !private) {
		return refuse("%s://%s: only HTTPS is allowed, unless the user lists the host under private_hosts in the tool's settings", u.Scheme, u.Host)
	}
	if anyHostCovers(c.settings.Hosts, host) {
		return nil
	}
	wanted := route{Host: host, Path: u.EscapedPath(), Methods: []string{req.Method}}
	var nearest []string
	for _, r := range c.Grants.routesTo(host) {
		if r.covers(wanted) {
			return nil
		}
		nearest = append(nearest, r.String())
	}
	switch {
	case len(nearest) > 0:
		return refuse("%s %s%.200s: the tool may send only %s", req.Method, u.Host, wanted.Path, strings.Join(nearest, " and "))
	case !private:
		return refuse("the host %s: it is not granted; the user can add it to the config as wasm: {%s: {hosts: [%[1]s]}}", u.Host, c.Name)
	}
	return nil
}

func checkSize(body []byte, limit int) *worker.Fault {
	if len(body) > limit {
		return refuse("a request of %s: the limit is %s (http.max_request_bytes)", text.Size(len(body)), text.Size(limit))
	}
	return nil
}

func (c *call) send(req *http.Request) (*http.Response, error) {
	if base, moved := c.settings.Endpoints[req.URL.Hostname()]; moved {
		var err error
		if req.URL, err = url.Parse(base + req.URL.RequestURI()); err != nil {
			return nil, httpx.Cause(err)
		}
		return httpx.Client().Transport.RoundTrip(req) // the user chose this host
	}
	client, err := c.client()
	if err != nil {
		return nil, err
	}
	return client.Transport.RoundTrip(req)
}

// isEncoded reports a body that the transport has not decoded.
func isEncoded(resp *http.Response) bool {
	encoding := resp.Header.Get("Content-Encoding")
	return encoding != "" && !strings.EqualFold(encoding, "identity")
}

func (c *call) responseHeaders(header http.Header) string {
	object := map[string]string{}
	for name, values := range header {
		object[strings.ToLower(name)] = c.mask(strings.Join(values, ", "))
	}
	encoded, _ := json.Marshal(object) // strings always encode
	return string(encoded)
}

func (c *call) maskBytes(data []byte) []byte {
	if len(c.masked) == 0 {
		return data
	}
	return []byte(c.mask(string(data)))
}
