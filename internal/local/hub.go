package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

const (
	maxListing  = 8 << 20
	listTimeout = 20 * time.Second
)

// A hubFile is an entry in the hub's list of a repository's files.
type hubFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	LFS  struct {
		SHA256 string `json:"oid"`
	} `json:"lfs"`
}

// listFiles returns a repository's GGUF files.
func listFiles(ctx context.Context, repo string) (all []hubFile, err error) {
	err = retry.Do(ctx, 2, nil, func() error {
		ctx, cancel := context.WithTimeoutCause(ctx, listTimeout, errSilent)
		defer cancel()
		resp, err := askHub(ctx, "api/models/"+repo+"/tree/main", "recursive=true", 0)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		data, err := files.ReadAll(resp.Body, maxListing)
		if err == nil && json.Unmarshal(data, &all) != nil {
			return retry.Stop(fmt.Errorf("the answer is not a list of files: %s", text.Line(string(data), 100)))
		}
		return err
	})
	return slices.DeleteFunc(all, func(f hubFile) bool { return !isGGUF(f.Path) || !filepath.IsLocal(f.Path) }), err
}

var errSilent = errors.New("the hub stopped answering")

func hubURL() (*url.URL, error) {
	u, err := url.Parse(cmp.Or(strings.TrimSpace(os.Getenv("HF_ENDPOINT")), "https://huggingface.co"))
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, config.Errorf("HF_ENDPOINT must be an address such as https://hf-mirror.com")
	}
	return u, nil
}

// askHub requests a path from the given byte on. Its errors carry advice for retry.Do.
func askHub(ctx context.Context, path, query string, from int64) (*http.Response, error) {
	u, err := hubURL()
	if err != nil {
		return nil, retry.Stop(err)
	}
	u.Path, u.RawQuery = strings.TrimRight(u.Path, "/")+"/"+path, query
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, retry.Stop(err)
	}
	req.Header.Set("User-Agent", httpx.UserAgent())
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if from > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	client := http.Client{Transport: httpx.Client().Transport, CheckRedirect: followWithoutToken}
	resp, err := client.Do(req)
	if err != nil {
		return nil, httpx.Cause(err)
	}
	if resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusPartialContent {
		return resp, nil
	}
	resp.Body.Close()
	if retry.Transient(resp.StatusCode) {
		return nil, retry.After(refusal(resp.StatusCode), retry.Header(resp.Header))
	}
	return nil, retry.Stop(refusal(resp.StatusCode))
}

// followWithoutToken lets the hub hand a download to its storage hosts, which
// must not see the token. net/http would still send it to a subdomain.
func followWithoutToken(next *http.Request, via []*http.Request) error {
	err := httpx.SameOrigin(next, via)
	if errors.Is(err, httpx.ErrRedirect) && len(via) < 10 {
		next.Header.Del("Authorization")
		return nil
	}
	return err
}

// A refusal is an HTTP status.
type refusal int

func (r refusal) Error() string {
	s := fmt.Sprintf("%d %s", int(r), http.StatusText(int(r)))
	if r == http.StatusUnauthorized || r == http.StatusForbidden || r == http.StatusNotFound {
		s += " (the name is wrong, the model needs a valid HF_TOKEN, or this network blocks it)"
	}
	return s
}

// hubFailure adds the ways round a hub that cannot be used.
func hubFailure(repo string, err error) error {
	if _, disk := errors.AsType[*fs.PathError](err); disk {
		return fmt.Errorf("cannot save %s: %w; make room, or set XDG_DATA_HOME to another disk", repo, err)
	}
	u, badURL := hubURL()
	if badURL != nil {
		return badURL
	}
	return fmt.Errorf("cannot download %s from %s: %w\n"+
		"Use a mirror, such as HF_ENDPOINT=https://hf-mirror.com, or get a GGUF file another way and pass --local=FILE", repo, u.Host, err)
}
