package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/text"
)

const (
	maxPage      = 10 << 20 // bytes, after decompression
	fetchTimeout = 30 * time.Second
)

// fetch returns a page's final URL and its text.
func (r *reader) fetch(ctx context.Context, u *url.URL) (source, content string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("no whole reply within %v", fetchTimeout))
	defer cancel()
	resp, err := r.get(ctx, u)
	if errors.Is(err, httpx.ErrPrivate) {
		err = fmt.Errorf("%w; the user can allow it under fetch.allow_private in config.yaml", err)
	}
	if err != nil {
		return "", "", fmt.Errorf("cannot fetch %s: %w", u.Redacted(), err)
	}
	defer resp.Body.Close()
	if resp.Request != nil {
		u = resp.Request.URL
	}
	source = text.Line(u.Redacted(), 2000)
	if content, err = readBody(resp, u); err != nil {
		return "", "", fmt.Errorf("cannot read %s: %w", source, err)
	}
	return source, content, nil
}

func (r *reader) get(ctx context.Context, u *url.URL) (resp *http.Response, err error) {
	client := r.Client
	if client == nil {
		if client, err = r.guarded(); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, httpx.Cause(err)
	}
	req.Header.Set("User-Agent", httpx.UserAgent())
	req.Header.Set("Accept", "text/html, text/markdown, text/plain, application/json, */*;q=0.5")
	resp, err = client.Do(req)
	return resp, httpx.Cause(err)
}

func readBody(resp *http.Response, u *url.URL) (string, error) {
	if resp.StatusCode >= 300 {
		return "", fmt.Errorf("the server answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	declared := resp.Header.Get("Content-Type")
	if err := refuseBinary(declared); err != nil && !isUnlabelled(declared) { // before a large download
		return "", err
	}
	body, err := files.ReadAll(resp.Body, maxPage)
	if errors.Is(err, files.ErrTooLarge) {
		err = fmt.Errorf("it is %w", err)
	}
	if err != nil {
		return "", err
	}
	content, err := extract(body, declared, u)
	if content = strings.TrimSpace(text.Clean(content)); err == nil && content == "" {
		err = fmt.Errorf("it has no readable text (HTTP %d); it may need JavaScript or a login", resp.StatusCode)
	}
	return content, err
}
