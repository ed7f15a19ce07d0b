package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
)

const maxMessage = 16 << 20

// A framing says how a stream holds messages.
type framing int

const (
	asLines  framing = iota // one a line, among whatever else a command prints
	asEvents                // server-sent events
	asWhole                 // the body is the message
)

// A wire stands between a server and the SDK, which would hang up on a banner,
// hold a flood in memory several times over, and reorder a schema's properties.
type wire struct {
	io.Closer
	link    *link
	source  *bufio.Reader
	framing framing
	pending []byte
	err     error
}

func (l *link) newWire(source io.ReadCloser, f framing) *wire {
	return &wire{Closer: source, link: l, source: bufio.NewReader(source), framing: f}
}

func (w *wire) Read(p []byte) (int, error) {
	for len(w.pending) == 0 {
		if w.err != nil {
			return 0, w.err
		}
		var frame []byte
		frame, w.err = w.next()
		w.pending = w.mend(frame)
	}
	n := copy(p, w.pending)
	w.pending = w.pending[n:]
	return n, nil
}

func (w *wire) next() ([]byte, error) {
	frame := shortener{shelf: &w.link.client.images}
	for {
		chunk, err := w.source.ReadSlice('\n')
		if !frame.write(chunk) {
			err = fmt.Errorf("it sent a message larger than the limit of %s, or over %d levels deep", text.Size(maxMessage), maxDepth)
			w.link.end(err)
			return nil, err
		}
		if more := errors.Is(err, bufio.ErrBufferFull) || err == nil && w.framing == asWhole; !more {
			return frame.out.Bytes(), err
		}
	}
}

// mend returns what the SDK is to see of a frame.
func (w *wire) mend(frame []byte) []byte {
	start := max(0, bytes.IndexByte(frame, '{'))
	message := gjson.ParseBytes(bytes.TrimSpace(frame[start:]))
	if message.Get("jsonrpc").Str != "2.0" || !gjson.Valid(message.Raw) {
		if w.framing != asLines {
			return frame
		}
		if line := text.Line(w.link.client.scrub(string(frame)), 200); line != "" {
			w.link.stray.Store(line)
		}
		return nil
	}
	// The SDK's handler would hear of this only after the result that follows it.
	if message.Get("method").Str == "notifications/tools/list_changed" {
		w.link.outdated.Store(true)
	}
	if w.framing != asEvents {
		start = 0
	}
	return append(appendVerbatim(frame[:start], message), '\n')
}

// appendVerbatim appends a message with its schemas and structured result turned
// into strings. As maps they would lose their order, and long numbers their digits.
func appendVerbatim(out []byte, message gjson.Result) []byte {
	done := 0
	quote := func(value gjson.Result) {
		// The SDK itself must read a schema that puts arguments in headers.
		if value.Type == gjson.Null || value.Type == gjson.String || strings.Contains(value.Raw, `"x-mcp-header"`) {
			return
		}
		out = append(out, message.Raw[done:value.Index]...)
		out, done = gjson.AppendJSONString(out, value.Raw), value.Index+len(value.Raw)
	}
	if list := message.Get("result.tools"); list.IsArray() {
		for _, tool := range list.ForEach {
			quote(tool.Get("inputSchema"))
		}
	} else {
		quote(message.Get("result.structuredContent"))
	}
	return append(out, message.Raw[done:]...)
}
