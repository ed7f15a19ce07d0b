// Package local runs a model on this machine with llama.cpp, and first fetches
// whichever of the two is missing.
package local

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// DefaultModel is small, is trained to call tools in English and Chinese, and
// does not think before it answers, which on a CPU would take minutes.
const DefaultModel = "unsloth/Qwen3-4B-Instruct-2507-GGUF"

// A Host is this machine and the person at it. All fields but Current must be set.
type Host struct {
	Dir      string // where llama.cpp and models are kept
	Notify   func(format string, args ...any)
	Confirm  func(ctx context.Context, question string) bool
	Progress func(done, total int64) // of the file being downloaded
	Current  *Server                 // from an earlier call of Serve
}

// Serve starts a server for a GGUF file or a hub's OWNER/REPO[:QUANT], and waits
// until it is ready. The server outlives ctx: the caller must stop it.
// As each takes gigabytes, h.Current is returned if it has that model, and is
// otherwise stopped once the new one is ready.
func (h Host) Serve(ctx context.Context, spec string) (*Server, error) {
	// Quick steps come first, so that no refusal follows a long download.
	m, err := h.findModel(ctx, spec)
	if err != nil {
		return nil, err
	}
	if h.Current != nil && h.Current.serves(m.path) {
		return h.Current, nil
	}
	program, err := h.findServer(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range m.missing {
		if err := h.download(ctx, f); err != nil {
			return nil, err
		}
	}
	s, err := h.start(ctx, program, m)
	if err == nil && h.Current != nil {
		h.Current.Stop()
	}
	return s, err
}

// lock makes other runs wait before they write to path. Closing it lets them go on.
func (h Host) lock(ctx context.Context, path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		h.Notify("waiting for another run, which is fetching %s", filepath.Base(path))
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
