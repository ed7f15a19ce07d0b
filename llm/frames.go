package llm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/goagent/go-agent/internal/retry"
)

var (
	errDone   = errors.New("[DONE]") // go-openai gives io.EOF for this and for a cut-off body alike
	errNotAPI = errors.New("the server answered with a web page; check the base URL, which for most servers ends in /v1")
)

// separator comes before each frame, as in RFC 7464. It also keeps go-openai from
// taking a line that starts with {"error": for its own, and losing the message.
const separator = "\x1e"

// frames reads any body, whether events, JSON or lines of JSON, and gives out the
// objects in it on clean "data:" lines, which is all that go-openai can take.
type frames struct {
	log func(frame []byte)

	body    *bufio.Reader
	secrets []string
	next    func() ([]byte, error)
	out     bytes.Buffer
	err     error // to follow out

	long, rest []byte // a line longer than the buffer; what follows a lone CR
	data       []byte // an event's lines, while they are not yet JSON
	failing    bool   // the event is named "error"
}

func newFrames(body io.Reader, secrets []string) *frames {
	f := &frames{body: bufio.NewReaderSize(body, 32<<10), secrets: secrets, log: func([]byte) {}}
	f.next = f.sniff
	return f
}

func (f *frames) Read(p []byte) (int, error) {
	if f.out.Len() == 0 && f.err == nil {
		f.fill()
	}
	if f.out.Len() == 0 {
		return 0, f.err
	}
	return f.out.Read(p)
}

// fill writes one line, of the next frame and of all that arrived with it, since
// go-openai runs three regular expressions on every line.
func (f *frames) fill() {
	for f.out.Len() == 0 || f.arrived() {
		var frame []byte
		if frame, f.err = f.next(); f.err != nil {
			break
		}
		if f.log(frame); f.out.Len() == 0 {
			f.out.WriteString("data:")
		}
		f.out.WriteString(separator)
		f.out.Write(frame)
	}
	if f.out.Len() > 0 {
		f.out.WriteByte('\n')
	}
}

// arrived reports whether a whole line of data is next in the buffer.
func (f *frames) arrived() bool {
	buffered, _ := f.body.Peek(f.body.Buffered())
	line, _, whole := bytes.Cut(bytes.TrimLeft(buffered, "\r\n"), []byte("\n"))
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	return whole && isData && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{"))
}

// sniff picks a reader by the first bytes, as Content-Type is often wrong.
func (f *frames) sniff() ([]byte, error) {
	for {
		c, _, err := f.body.ReadRune()
		if err != nil {
			return nil, err
		}
		switch c {
		case ' ', '\t', '\r', '\n', '\ufeff':
			continue
		case '<':
			return nil, retry.Stop(errNotAPI)
		case '{', '[':
			f.next = f.value
		default:
			f.next = f.event
		}
		_ = f.body.UnreadRune() // it cannot fail after ReadRune
		return f.next()
	}
}

// value returns the next object of a body that is JSON: one object, an array of
// them, or one to a line.
func (f *frames) value() ([]byte, error) {
	var nest nesting
	for f.data = f.data[:0]; len(f.data) == 0 || nest.open(); {
		c, err := f.body.ReadByte()
		switch {
		case err != nil:
			return nil, err
		case len(f.data) == maxFrame:
			return nil, tooLarge("the body", maxFrame)
		case c == '{' || nest.open():
			nest.step(c)
			f.data = append(f.data, c)
		case c == '[':
			if next, _ := f.body.Peek(1); string(next) == "D" { // as in [DONE]
				return nil, errDone
			}
		}
	}
	return oneLine(f.data)
}

// event returns the data of the next server-sent event that has any.
func (f *frames) event() ([]byte, error) {
	for {
		line, err := f.line()
		if len(line) == 0 { // the end of an event, or of the body
			data, failing := f.data, f.failing
			f.data, f.failing = nil, false
			switch {
			case failing:
				return nil, f.failure(data)
			case len(data) > 0 && (err == nil || valid(data)):
				return oneLine(data)
			case err != nil:
				return nil, err
			}
			continue
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		if line[0] == '{' {
			name, value = []byte("data"), line
		}
		switch string(name) {
		case "event":
			f.failing = string(value) == "error"
		case "error":
			return nil, f.failure(value)
		case "data":
			switch {
			case len(f.data)+len(value) > maxFrame:
				return nil, tooLarge("one event", maxFrame)
			case f.failing || len(f.data) > 0:
				f.data = append(f.data, value...)
			case string(value) == "[DONE]":
				f.log(value)
				return nil, errDone
			case !bytes.HasPrefix(value, []byte("{")): // a keep-alive
			case valid(value):
				return value, nil // some servers put no blank line between events
			default:
				f.data = append(f.data, value...)
			}
		}
	}
}

// line returns the next line, trimmed. It is valid until the next call.
func (f *frames) line() (line []byte, err error) {
	if line = f.rest; len(line) == 0 {
		line, err = f.body.ReadSlice('\n')
		for f.long = f.long[:0]; errors.Is(err, bufio.ErrBufferFull); {
			if f.long = append(f.long, line...); len(f.long) > maxFrame {
				f.data = nil
				return nil, tooLarge("one line", maxFrame)
			}
			if line, err = f.body.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
				line = append(f.long, line...)
			}
		}
	}
	line, f.rest, _ = bytes.Cut(line, []byte("\r"))
	f.rest = bytes.TrimPrefix(f.rest, []byte("\n"))
	return bytes.TrimSpace(line), err
}

func (f *frames) failure(data []byte) error {
	f.log(data)
	return parseError(http.StatusOK, string(data), f.secrets)
}

// oneLine never skips a frame that it cannot read, as that would lose text unseen.
func oneLine(frame []byte) ([]byte, error) {
	var line bytes.Buffer
	if err := json.Compact(&line, frame); err != nil {
		return nil, incomplete("a part of it is not JSON")
	}
	return line.Bytes(), nil
}
