package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// keepAlives is how many idle time-outs a server may fill with keep-alives.
	// By default that is ten minutes, the longest that DeepSeek queues a request.
	keepAlives = 5
	// usageWait is for what follows a finish reason: the token counts and [DONE].
	usageWait = 3 * time.Second
	// drainWait is for the end of the body, which frees the connection for reuse.
	drainWait = 100 * time.Millisecond
)

var (
	errStalled = errors.New("the provider went silent")
	errBroken  = errors.New("the connection broke")
)

// A watch ends a request that has stalled. It stands in for the response's body,
// so its timer runs once a network read, and never while the caller is busy.
type watch struct {
	io.ReadCloser
	silence  time.Duration // the longest wait for any byte
	patience time.Duration // the longest wait for more of the reply
	// progressed is called before each wait, and says whether the reply has grown.
	progressed func() bool

	since    time.Time // of the last progress
	endBy    time.Time
	timer    *time.Timer
	ctx      context.Context
	cancel   context.CancelCauseFunc
	reusable bool
}

func newWatch(ctx context.Context, idle time.Duration) (context.Context, *watch) {
	w := &watch{silence: idle, patience: max(idle, keepAlives*idle), since: time.Now(), progressed: func() bool { return false }}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(w.patience, func() { w.cancel(errStalled) })
	return w.ctx, w
}

func (w *watch) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

func (w *watch) do(client *http.Client, req *http.Request) (*http.Response, error) {
	w.timer.Reset(w.silence)
	resp, err := client.Do(req)
	w.timer.Stop()
	if err != nil {
		return nil, w.blame(err)
	}
	w.ReadCloser, resp.Body = resp.Body, w
	w.reusable = resp.ProtoMajor == 1 && !resp.Close // HTTP/2 needs no help
	return resp, nil
}

func (w *watch) Read(p []byte) (int, error) {
	if w.progressed() {
		w.since = time.Now()
	}
	wait := min(w.silence, w.patience-time.Since(w.since))
	if !w.endBy.IsZero() {
		wait = min(wait, time.Until(w.endBy))
	}
	w.timer.Reset(wait)
	n, err := w.ReadCloser.Read(p)
	w.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		err = w.blame(incomplete("%w: %s", errBroken, err.Error()))
	}
	return n, err
}

// blame replaces err if the watch itself caused it.
func (w *watch) blame(err error) error {
	if !errors.Is(context.Cause(w.ctx), errStalled) {
		return err
	}
	wait := w.silence
	if time.Since(w.since) >= w.patience {
		wait = w.patience
	}
	return fmt.Errorf("%w: %w for %v; if the model is just slow, raise idle_timeout", ErrIncomplete, errStalled, wait)
}

// expectEnd says whether the reply is over, so that what is left gets only a short wait.
func (w *watch) expectEnd(over bool) {
	if !over {
		w.endBy = time.Time{}
	} else if w.endBy.IsZero() {
		w.endBy = time.Now().Add(usageWait)
	}
}

// drain reads to the end of the body, unless the server keeps it open.
func (w *watch) drain() {
	if w.reusable {
		w.timer.Reset(drainWait)
		_, _ = io.Copy(io.Discard, w.ReadCloser)
	}
}
