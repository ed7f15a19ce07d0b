package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

// What providers take in one request is not much more.
const (
	maxImageBytes = 5 << 20
	maxImages     = 8
)

// call never sends a request twice if the server may have acted on it.
func (c *Client) call(ctx context.Context, name string, args json.RawMessage) (tools.Output, error) {
	for first := true; ; first = false {
		l, err := c.connect(ctx)
		if err != nil {
			return tools.Output{}, err
		}
		var status atomic.Int32
		result, err := l.call(context.WithValue(ctx, statusKey{}, &status), name, args)
		if err == nil {
			out, err := c.output(result)
			l.refresh(ctx) // so that the next request has the tools that this call brought
			return out, err
		}
		if !first || !isUnknownRequest(int(status.Load())) {
			return tools.Output{}, explainStatus(err, int(status.Load()))
		}
		l.end(errors.New("it has forgotten the session"))
	}
}

func (l *link) call(ctx context.Context, name string, args json.RawMessage) (*sdk.CallToolResult, error) {
	s := l.client.server
	timed, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	l.called.Store(true)
	result, err := l.session.CallTool(timed, &sdk.CallToolParams{Name: name, Arguments: args})
	_, answered := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		if l.responds(ctx) {
			return nil, fmt.Errorf("MCP server %s: %s did not finish within %v", s.Name, name, s.Timeout)
		}
		l.end(fmt.Errorf("it stopped responding, and %s did not finish within %v", name, s.Timeout))
	case !answered:
		select {
		case <-l.life.Done():
		case <-time.After(2 * grace): // the server lives: only this reply was unreadable
		}
	}
	if l.life.Err() != nil {
		<-l.done
		return nil, l.err
	}
	return nil, fmt.Errorf("MCP server %s: %s", s.Name, l.client.scrub(httpx.Cause(err).Error()))
}

// responds tells a slow tool from a server that is stuck and needs a restart.
func (l *link) responds(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return !errors.Is(l.session.Ping(ctx, nil), context.DeadlineExceeded)
}

// output puts a result in terms that a model can read.
func (c *Client) output(result *sdk.CallToolResult) (tools.Output, error) {
	var out tools.Output
	var parts, texts []string
	attach := func(claimed string, data []byte) {
		data = c.images.take(data)
		// By its bytes, as one mislabelled image would fail every later request.
		actual := http.DetectContentType(data)
		if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, actual) && len(out.Images) < maxImages {
			out.Images = append(out.Images, tools.Image{MediaType: actual, Data: data})
			parts = append(parts, fmt.Sprintf("[Image %d]", len(out.Images)))
			return
		}
		parts = append(parts, fmt.Sprintf("[Left out: %s. Only %d images of up to %s in all can be shown.]", cmp.Or(claimed, actual), maxImages, text.Size(maxImageBytes)))
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts, texts = append(parts, content.Text), append(texts, content.Text)
		case *sdk.ImageContent:
			attach(content.MIMEType, content.Data)
		case *sdk.AudioContent:
			attach(content.MIMEType, content.Data)
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s <%s> %s", content.Name, content.URI, content.Description)))
		case *sdk.EmbeddedResource:
			if r := content.Resource; r != nil {
				if parts = append(parts, strings.TrimSpace("<"+r.URI+">\n"+r.Text)); len(r.Blob) > 0 {
					attach(r.MIMEType, r.Blob)
				}
			}
		}
	}
	if structured := verbatim(result.StructuredContent); structured != "" && !repeats(texts, structured) {
		parts = append(parts, structured)
	}
	out.Text = c.scrub(strings.Join(parts, "\n"))
	if result.IsError {
		return tools.Output{}, errors.New(cmp.Or(out.Text, "the tool failed and gave no reason"))
	}
	return out, nil
}

// repeats reports whether text blocks already give a structured result, as the
// protocol recommends: as JSON, or as the one value that the result wraps.
func repeats(blocks []string, structured string) bool {
	value := gjson.Parse(structured)
	if values := value.Get("@values").Array(); len(values) == 1 {
		value = values[0]
	}
	items := value.Array() // a list comes as one block for each item
	if len(items) > 0 && len(blocks) >= len(items) && slices.Contains(blocks, items[0].String()) {
		return true
	}
	size := 0
	for _, block := range blocks {
		if gjson.Parse(block).Type == gjson.JSON && (gjson.Valid(block) || len(block) > tools.MaxResult) {
			size += len(block)
		}
	}
	// Two encodings of a value differ in small ways. A much shorter one is a summary.
	return size > tools.MaxResult || 2*size >= len(value.Get("@ugly").Raw)
}

// verbatim returns the JSON that [appendVerbatim] turned into a string.
func verbatim(value any) string {
	if s, quoted := value.(string); quoted || value == nil {
		return s
	}
	raw, _ := text.JSON(value) // it came from JSON
	return string(raw)
}
