package proc

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// output is a pipe from a child. Once the child has exited, silence counts as
// its end, so that a process which escaped its family cannot block a reader.
type output struct {
	file     *os.File
	finished atomic.Bool
}

func (o *output) Read(p []byte) (int, error) {
	if o.finished.Load() {
		o.finish()
	}
	n, err := o.file.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}

func (o *output) Close() error { return o.file.Close() }

func (o *output) finish() {
	o.finished.Store(true)
	_ = o.file.SetReadDeadline(time.Now().Add(grace)) // unsupported on Windows, where nothing escapes
}

const (
	tailShown = 2 << 10
	tailKept  = 16 * tailShown // more, so that a secret is masked before it is cut
)

// tail keeps the end of a stream.
type tail struct {
	secrets []string
	log     io.Writer

	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	if t.log != nil {
		_, _ = t.log.Write(p) // a broken log must not block the child
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - tailKept; extra > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[extra:])]
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := strings.TrimSpace(text.Clean(text.Redact(string(t.kept), t.secrets...)))
	if len(s) > tailShown {
		s = "…" + strings.ToValidUTF8(s[len(s)-tailShown:], "")
	}
	return s
}
