package local

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	repo   = "maker/Tiny-GGUF"
	single = "tiny-Q4_K_M.gguf"
)

var weights = append([]byte("GGUF"), bytes.Repeat([]byte("0123456789"), 30_000)...)

// A fakeHub lists its files as Hugging Face does, and like it leaves the
// downloads to another host.
type fakeHub struct {
	*httptest.Server

	mu     sync.Mutex
	ranges []string // one for each download request
}

func serveWeights(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights))
}

func startHub(t *testing.T, serve http.HandlerFunc, paths ...string) *fakeHub {
	hub := new(fakeHub)
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token reached the storage host")
		}
		hub.mu.Lock()
		hub.ranges = append(hub.ranges, r.Header.Get("Range"))
		hub.mu.Unlock()
		serve(w, r)
	}))
	mux := http.NewServeMux()
	mux.HandleFunc("/hf/api/models/"+repo+"/tree/main", func(w http.ResponseWriter, _ *http.Request) {
		list := []map[string]any{{"type": "file", "path": "README.md", "size": 5}}
		for _, path := range paths {
			list = append(list, map[string]any{"type": "file", "path": path, "size": len(weights), "lfs": map[string]any{"oid": fmt.Sprintf("%x", sha256.Sum256(weights))}})
		}
		_ = json.NewEncoder(w).Encode(list)
	})
	mux.HandleFunc("/hf/"+repo+"/resolve/main/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hf_secret" {
			http.Error(w, "gated", http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, storage.URL, http.StatusFound)
	})
	hub.Server = httptest.NewServer(mux)
	t.Cleanup(storage.Close)
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL+"/hf/")
	t.Setenv("HF_TOKEN", "hf_secret")
	return hub
}

func newHost(t *testing.T) Host {
	return Host{
		Dir: t.TempDir(), Notify: t.Logf, Progress: func(int64, int64) {},
		Confirm: func(context.Context, string) bool { return false },
	}
}

// obtain is Serve without the server.
func obtain(ctx context.Context, h Host, spec string) (model, error) {
	m, err := h.findModel(ctx, spec)
	for _, f := range m.missing {
		if err == nil {
			err = h.download(ctx, f)
		}
	}
	return m, err
}

func wantWeights(t *testing.T, h Host, spec string) model {
	t.Helper()
	m, err := obtain(t.Context(), h, spec)
	if got, _ := os.ReadFile(m.path); err != nil || !bytes.Equal(got, weights) {
		t.Errorf("got %d of %d bytes: %v", len(got), len(weights), err)
	}
	return m
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestDownloadResumes(t *testing.T) {
	dropEarly := func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		serveWeights(whole, r)
		w.Header().Set("Content-Length", whole.Header().Get("Content-Length"))
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Next(60_000))
	}
	ignoreRange := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(weights) }
	for name, c := range map[string]struct {
		earlier []byte
		serve   http.HandlerFunc
		ranges  []string
	}{
		"from nothing":         {nil, serveWeights, []string{""}},
		"from a part":          {weights[:1000], serveWeights, []string{"bytes=1000-"}},
		"from a whole part":    {weights, serveWeights, nil},
		"from a damaged part":  {[]byte("other"), serveWeights, []string{"bytes=5-", ""}},
		"from too long a part": {bytes.Repeat(weights, 2), serveWeights, []string{""}},
		"without ranges":       {weights[:1000], ignoreRange, []string{"bytes=1000-"}},
		"over many drops":      {nil, dropEarly, []string{"", "bytes=60000-", "bytes=120000-", "bytes=180000-", "bytes=240000-", "bytes=300000-"}},
	} {
		t.Run(name, func(t *testing.T) {
			hub, h := startHub(t, c.serve, single), newHost(t)
			write(t, filepath.Join(h.Dir, "models", repo, single+".part"), c.earlier)
			wantWeights(t, h, repo)
			if diff := cmp.Diff(c.ranges, hub.ranges); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestInterruptedDownloadIsKept(t *testing.T) {
	startHub(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(weights[:64<<10])
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}, single)
	h := newHost(t)
	ctx, cancel := context.WithCancel(t.Context())
	h.Progress = func(int64, int64) { cancel() }
	_, err := obtain(ctx, h, repo)
	wantError(t, err, "canceled")

	hub := startHub(t, serveWeights, single)
	wantWeights(t, h, repo)
	if diff := cmp.Diff([]string{"bytes=65536-"}, hub.ranges); diff != "" {
		t.Error(diff)
	}
}

func TestWrongBytesAreDeleted(t *testing.T) {
	startHub(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.ToLower(weights)) }, single)
	m, err := obtain(t.Context(), newHost(t), repo)
	wantError(t, err, "checksum")
	if isFile(m.path) || isFile(m.path+".part") {
		t.Error("the file was kept")
	}
}

func TestRunsAtOnceDownloadOnce(t *testing.T) {
	hub, h := startHub(t, serveWeights, single), newHost(t)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { wantWeights(t, h, repo) })
	}
	runs.Wait()
	if len(hub.ranges) != 1 {
		t.Errorf("%d downloads", len(hub.ranges))
	}
}

func TestDownloadedModelNeedsNoHub(t *testing.T) {
	hub, h := startHub(t, serveWeights, single, "Q8_0/tiny-Q8_0-00002-of-00002.gguf", "Q8_0/tiny-Q8_0-00001-of-00002.gguf"), newHost(t)
	wantWeights(t, h, repo+":q8_0")
	hub.Close()
	m := wantWeights(t, h, "hf.co/"+repo+":Q8_0")
	if m.name() != "tiny-Q8_0" || !strings.HasSuffix(m.path, "00001-of-00002.gguf") || len(hub.ranges) != 2 {
		t.Errorf("got %s at %s after %d downloads", m.name(), m.path, len(hub.ranges))
	}
}

func TestHubFailuresSayWhatToDo(t *testing.T) {
	startHub(t, serveWeights, single, "../../outside-Q8_0.gguf")
	h := newHost(t)
	_, err := obtain(t.Context(), h, "maker/other")
	wantError(t, err, "maker/other", "404", "HF_ENDPOINT=", "--local=FILE")
	_, err = obtain(t.Context(), h, repo+":Q8_0")
	wantError(t, err, "no Q8_0 file", "one of Q4_K_M")

	t.Setenv("HF_TOKEN", "")
	_, err = obtain(t.Context(), h, repo)
	wantError(t, err, "401", "HF_TOKEN")

	t.Setenv("HF_ENDPOINT", "hf-mirror.com")
	_, err = obtain(t.Context(), h, repo)
	wantError(t, err, "HF_ENDPOINT must be an address")
}
