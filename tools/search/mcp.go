package search

import (
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// callTool makes one call to a search service that speaks MCP, and returns the
// reply with the tool's text as its body. These services need no session, so a
// single request saves the two round trips that an MCP client would make first.
func callTool(ctx context.Context, client *http.Client, req request, tool string, arguments map[string]any) (reply, error) {
	req.path = "/mcp"
	req.header = map[string]string{"Accept": "application/json, text/event-stream"}
	req.json = map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": tool, "arguments": arguments}}
	r, err := req.send(ctx, client)
	if err != nil {
		return r, err
	}
	for line := range strings.Lines(r.body) {
		if data, ok := strings.CutPrefix(line, "data:"); ok && (gjson.Get(data, "result").Exists() || gjson.Get(data, "error").Exists()) {
			r.body = data
		}
	}
	content, failed := r.get("result.content.0.text"), r.get("result.isError").Bool()
	complaint := r.get("error.message").Str
	if failed {
		complaint = content.Str
	}
	switch {
	case r.get(`result._meta.ai\.exa/rateLimited`).Bool(), strings.HasPrefix(content.Str, "You've hit Exa's"),
		strings.Contains(strings.ToLower(complaint), "rate limit"):
		return r, r.rateLimit()
	case failed:
		return r, r.failureSaying(complaint)
	case !content.Exists():
		return r, r.failure()
	}
	r.body = content.Str
	return r, nil
}
