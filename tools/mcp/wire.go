package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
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

func (w *wire) Read(p []byte) (n int, err error) {
	if len(w.pending) == 0 {
		w.pending, err = w.frame()
	}
	n = copy(p, w.pending)
	w.pending = w.pending[n:]
	return n, err
}

// frame returns the next frame that the SDK is to see.
func (w *wire) frame() ([]byte, error) {
	for w.err == nil {
		var frame []byte
		frame, w.err = w.next()
		if frame = w.mend(frame); len(frame) > 0 {
			return frame, nil
		}
	}
	return nil, w.err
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
	// Hand-written servers often answer a notification, which has no id, with an error.
	addressed := message.Get("id").Type != gjson.Null || message.Get("method").Exists()
	if message.Get("jsonrpc").Str != "2.0" || !addressed || !gjson.Valid(message.Raw) {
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
// A block of an unknown type, for which the SDK would refuse the result, becomes text.
func appendVerbatim(out []byte, message gjson.Result) []byte {
	done := 0
	quote := func(before string, value gjson.Result, after string) {
		out = append(append(out, message.Raw[done:value.Index]...), before...)
		out, done = append(gjson.AppendJSONString(out, value.Raw), after...), value.Index+len(value.Raw)
	}
	keepOrder := func(value gjson.Result) {
		// The SDK itself must read a schema that puts arguments in headers.
		if value.Type != gjson.Null && value.Type != gjson.String && !strings.Contains(value.Raw, `"x-mcp-header"`) {
			quote("", value, "")
		}
	}
	for key, section := range message.Get("result").ForEach {
		switch {
		case key.Str == "structuredContent":
			keepOrder(section)
		case key.Str == "tools" && section.IsArray():
			for _, tool := range section.ForEach {
				keepOrder(tool.Get("inputSchema"))
			}
		case key.Str == "content" && section.IsArray():
			for _, block := range section.ForEach {
				if !slices.Contains([]string{"text", "image", "audio", "resource", "resource_link"}, block.Get("type").Str) {
					quote(`{"type":"text","text":`, block, "}")
				}
			}
		}
	}
	return append(out, message.Raw[done:]...)
}
