package declared

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html/charset"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

const (
	maxJSONReply = 8 << 20 // what is read when a part is to be picked from it
	maxErrorBody = 1000
)

// send makes the tool's request. The host is the user's choice, so it may be a
// private one, and the client follows no redirect away from it.
func (r *runner) send(ctx context.Context, args Object) (string, error) {
	f := filler{r.HTTP.arguments(args), r.getenv}
	req, err := r.HTTP.build(ctx, f)
	if err != nil {
		return "", tools.Permanent(r.masked(err))
	}
	resp, err := httpx.Client().Do(req)
	if err != nil {
		failure := r.masked(fmt.Errorf("the request to %s failed: %w", req.URL.Host, httpx.Cause(err)))
		if errors.Is(err, httpx.ErrRedirect) {
			failure = tools.Permanent(failure)
		}
		return "", failure
	}
	defer resp.Body.Close()

	failed := resp.StatusCode/100 != 2
	picks := !failed && (r.HTTP.Extract != "" || f.args[r.HTTP.Limit].Exists())
	body, cut, err := readBody(resp, picks)
	if err != nil {
		return "", r.masked(fmt.Errorf("reading the reply: %w", err))
	}
	if picks {
		body = pick(body, r.HTTP.Extract, f.args[r.HTTP.Limit])
	}
	if user, password, ok := req.BasicAuth(); ok || req.URL.User != nil {
		if !ok { // the client makes the header from the URL
			user = req.URL.User.Username()
			password, _ = req.URL.User.Password()
		}
		body = text.Redact(body, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	body = r.result(body, cut)
	switch {
	case failed:
		return "", statusError(resp, body)
	case strings.TrimSpace(body) == "":
		return status(resp), nil
	case strings.Contains(body, "\x00"):
		return "", tools.Permanent(fmt.Errorf("the reply is %s, not text", http.DetectContentType([]byte(body))))
	}
	return body, nil
}

// readBody returns all of a reply if whole is set, and otherwise its start.
func readBody(resp *http.Response, whole bool) (body string, cut bool, err error) {
	var reader io.Reader = resp.Body
	_, params, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	if encoding, _ := charset.Lookup(params["charset"]); encoding != nil {
		reader = encoding.NewDecoder().Reader(reader)
	}
	if whole {
		data, err := files.ReadAll(reader, maxJSONReply)
		if errors.Is(err, files.ErrTooLarge) {
			err = tools.Permanent(err)
		}
		return string(data), false, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxKept))
	return string(data), len(data) == maxKept, err
}

// pick keeps a part of a JSON reply. One that lacks the part stays whole, as it
// is likely to say why.
func pick(body, path string, limit gjson.Result) string {
	if !gjson.Valid(body) {
		return body
	}
	part := gjson.Parse(body)
	if found := part.Get(path); path != "" && found.Exists() {
		part = found
	}
	if part.Type == gjson.Null {
		return "null"
	}
	if !part.IsArray() || !limit.Exists() || limit.Int() < 0 {
		return part.String()
	}
	var items []string
	for _, item := range part.ForEach {
		if int64(len(items)) == limit.Int() {
			break
		}
		items = append(items, item.Raw)
	}
	return list(items)
}

func status(resp *http.Response) string {
	return fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}

func statusError(resp *http.Response, body string) error {
	err := errors.New(strings.TrimSuffix(status(resp)+": "+text.Line(body, maxErrorBody), ": "))
	if retry.Transient(resp.StatusCode) {
		return retry.After(err, retry.Header(resp.Header))
	}
	return tools.Permanent(err)
}
