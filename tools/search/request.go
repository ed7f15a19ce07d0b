package search

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

const maxReply = 4 << 20

var errUnrecognised error = setback{"its reply was not recognised", time.Minute}

// client names the program, and keeps a key and a query from following a redirect.
func (c *chain) client() *http.Client {
	client := *cmp.Or(c.Client, httpx.Client())
	client.CheckRedirect = httpx.SameOrigin
	client.Transport = identified{cmp.Or(client.Transport, http.DefaultTransport), text.Line(httpx.UserAgent()+" "+c.Contact, 300)}
	return &client
}

type identified struct {
	http.RoundTripper
	userAgent string
}

func (t identified) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", t.userAgent)
	return t.RoundTripper.RoundTrip(req)
}

// A request is a GET, or a POST if it has a form or a JSON body.
type request struct {
	base, path  string
	query, form url.Values
	json        map[string]any
	header      map[string]string
	// The key, if there is one, goes in keyHeader, or else is a bearer token.
	key, keyHeader string
}

// url adds to the base as much of the path as it lacks.
func (r request) url() (string, error) {
	u, err := url.Parse(r.base)
	if err != nil {
		return "", httpx.Cause(err)
	}
	u.Path = strings.TrimRight(u.Path, "/")
	shared := len(r.path)
	for !strings.HasSuffix(u.Path, r.path[:shared]) {
		shared = strings.LastIndexByte(r.path[:shared], '/')
	}
	u.Path += r.path[shared:]
	query := u.Query()
	for name := range r.query {
		if value := r.query.Get(name); value != "" {
			query.Set(name, value)
		}
	}
	u.RawQuery = query.Encode()
	return u.String(), nil
}

func (r request) send(ctx context.Context, client *http.Client) (reply, error) {
	address, err := r.url()
	if err != nil {
		return reply{}, err
	}
	method, body, header := http.MethodGet, "", http.Header{"Accept": {"application/json"}}
	switch {
	case r.json != nil:
		encoded, _ := text.JSON(r.json) // strings and numbers always encode
		method, body = http.MethodPost, string(encoded)
		header.Set("Content-Type", "application/json")
	case r.form != nil:
		method, body = http.MethodPost, r.form.Encode()
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for name, value := range r.header {
		header.Set(name, value)
	}
	if r.key != "" && r.keyHeader != "" {
		header.Set(r.keyHeader, r.key)
	} else if r.key != "" {
		header.Set("Authorization", "Bearer "+r.key)
	}
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return reply{}, httpx.Cause(err)
	}
	req.Header = header
	resp, err := client.Do(req)
	if err != nil {
		return reply{}, fmt.Errorf("cannot be reached: %w", httpx.Cause(err))
	}
	defer resp.Body.Close()
	data, err := files.ReadAll(resp.Body, maxReply)
	if err != nil {
		return reply{}, fmt.Errorf("reading its reply: %w", err)
	}
	return reply{resp.StatusCode, retry.Header(resp.Header), string(data), r.key}, nil
}

type reply struct {
	status int
	wait   time.Duration
	body   string
	key    string
}

// get finds nothing in a failure, or in a body that is not whole JSON.
func (r reply) get(path string) gjson.Result {
	if r.status != http.StatusOK || !gjson.Valid(r.body) {
		return gjson.Result{}
	}
	return gjson.Get(r.body, path)
}

// hits reads the array at a path, given the paths of each hit's fields.
func (r reply) hits(path string, fields Hit) (hits []Hit, err error) {
	list := r.get(path)
	if !list.IsArray() {
		return nil, r.failure()
	}
	for _, item := range list.Array() {
		hits = append(hits, Hit{item.Get(fields.Title).Str, item.Get(fields.URL).Str, item.Get(fields.Snippet).Str, item.Get(fields.Date).Str})
	}
	return hits, nil
}

// failure explains a reply that holds neither hits nor the service's word that there are none.
func (r reply) failure() error {
	var message string
	for _, path := range []string{"error.message", "error.detail", "error.info", "detail.error", "error", "message", "msg"} {
		if message == "" && gjson.Valid(r.body) {
			message = gjson.Get(r.body, path).Str
		}
	}
	return r.failureSaying(message)
}

func (r reply) failureSaying(message string) error {
	detail := text.Line(text.Redact(cmp.Or(message, http.StatusText(r.status)), r.key), 200)
	switch {
	case r.status == http.StatusTooManyRequests:
		return r.rateLimit()
	case r.status == http.StatusUnauthorized && r.key != "":
		return fmt.Errorf("%w (%s)", errKey, detail)
	case r.status == http.StatusForbidden && message == "":
		return setback{"blocked the request (HTTP 403)", time.Minute}
	case r.status >= 300:
		return fmt.Errorf("%s (HTTP %d)", detail, r.status)
	case message != "":
		return fmt.Errorf("reported an error: %s", detail)
	}
	return errUnrecognised
}

func (r reply) rateLimit() error { return setback{"rate limited", cmp.Or(r.wait, time.Minute)} }

// plain returns the text of a fragment of HTML.
func plain(fragment string) string {
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(fragment))
	if err != nil {
		return ""
	}
	return doc.Text()
}
