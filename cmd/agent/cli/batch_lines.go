package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

// A batchCall is a line of a batch's input, and then of its output.
type batchCall struct {
	Line   int             `json:"line"`
	ID     json.RawMessage `json:"id,omitempty"`
	Name   string          `json:"name,omitempty"`
	Result string          `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`

	source []byte
	err    error // from reading the line
	done   chan struct{}
}

// readBatch yields a call for each line that is not blank. A line past the
// limit is read to its end but not kept, so that it spoils no other.
func readBatch(input io.Reader, tool string) iter.Seq[*batchCall] {
	return func(yield func(*batchCall) bool) {
		r := bufio.NewReaderSize(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), 64<<10)
		for n, err := 1, error(nil); err == nil; n++ {
			call := &batchCall{Line: n, Name: tool, done: make(chan struct{})}
			for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
				var piece []byte
				if piece, err = r.ReadSlice('\n'); len(call.source) <= tools.MaxArguments {
					call.source = append(call.source, piece...)
				}
			}
			switch {
			case err != nil && !errors.Is(err, io.EOF):
				call.err = fmt.Errorf("reading the input: %w", err)
			case len(call.source) > tools.MaxArguments:
				call.err = fmt.Errorf("the line passes the limit of %s", text.Size(tools.MaxArguments))
			case len(bytes.TrimSpace(call.source)) == 0:
				continue
			}
			if !yield(call) {
				return
			}
		}
	}
}

func (c *batchCall) prepare(r *tools.Registry) (*tools.Job, error) {
	args := c.source
	c.source = nil // a result may wait long for its turn
	switch {
	case c.err != nil:
		return nil, c.err
	case !utf8.Valid(args):
		return nil, text.ErrNotText
	case c.Name == "":
		var err error
		if args, err = c.unwrap(args); err != nil {
			return nil, err
		}
	}
	return r.Prepare(tools.Call{Name: c.Name, Args: args})
}

// unwrap reads a whole call. It refuses unknown keys, or a misspelt "arguments"
// would run the tool with none.
func (c *batchCall) unwrap(line []byte) (json.RawMessage, error) {
	const shape = `write each call on one line, as {"name": "…", "arguments": {…}}`
	var call struct {
		ID, Arguments, Args json.RawMessage
		Name, Tool          string
	}
	if !json.Valid(line) {
		return nil, errors.New("not valid JSON; " + shape)
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&call)
	c.ID, c.Name = call.ID, cmp.Or(call.Name, call.Tool)
	if err != nil || c.Name == "" {
		return nil, errors.New("not a call; " + shape)
	}
	if call.Arguments == nil {
		call.Arguments = call.Args
	}
	if inner := gjson.ParseBytes(call.Arguments); inner.Type == gjson.String { // as providers send them
		return json.RawMessage(inner.Str), nil
	}
	return call.Arguments, nil
}

func (c *batchCall) finish(r tools.Result) {
	if r.Err != nil {
		c.Error = strings.TrimPrefix(r.Text, "Error: ")
	} else {
		c.Result = r.Text
	}
	close(c.done)
}

func (c *batchCall) isDone() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}
