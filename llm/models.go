package llm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
)

// ModelInfo is what a server says of one model. All but ID may be missing.
type ModelInfo struct {
	ID       string
	Context  int      // in tokens
	Price    *Price   // nil if unknown
	Features []string // among "tools", "vision" and "reasoning"
}

// A Price is in US dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Models lists the server's models, in its own order.
func (c *Client) Models(ctx context.Context) ([]ModelInfo, error) {
	body, err := c.fetch(ctx, http.MethodGet, "/models")
	if refusal, ok := errors.AsType[*Error](err); ok {
		return nil, c.explainPath(refusal)
	} else if err != nil {
		return nil, err
	}
	c.log("< %s", body)
	root := gjson.ParseBytes(body)
	list := root
	if !list.IsArray() {
		list = first(root, "data", "models")
	}
	switch {
	case !valid(body):
		return nil, fmt.Errorf("%s is no list of models; check the base URL, which for most servers ends in /v1", c.address("/models"))
	case !list.IsArray() && (root.Get("error").Exists() || failed(root)):
		return nil, parseError(http.StatusOK, root.Raw, c.secrets)
	}
	var models []ModelInfo
	for _, entry := range list.Array() {
		if m := modelInfo(entry); m.ID != "" {
			models = append(models, m)
		}
	}
	return models, nil
}

func modelInfo(entry gjson.Result) ModelInfo {
	m := ModelInfo{
		ID:    text.Line(entry.Str+first(entry, "id", "name").Str, 500),
		Price: priceOf(entry.Get("pricing")),
		Context: int(max(0, first(entry, "loaded_context_length", "context_length", "context_window", "context_size",
			"max_model_len", "max_context_length", "max_input_tokens", "meta.n_ctx").Int())),
	}
	if entry.Get("owned_by").Str == "google" {
		m.ID = strings.TrimPrefix(m.ID, "models/")
	}
	// Servers list what a model can do, or give a flag for each thing.
	var claims []string
	for _, path := range []string{"supported_parameters", "supported_features", "features", "capabilities", "architecture.input_modalities", "input_modalities", "@this"} {
		for key, value := range entry.Get(path).All() {
			if value.Type == gjson.True {
				claims = append(claims, strings.TrimPrefix(key.Str, "supports_"))
			} else if key.Type == gjson.Number {
				claims = append(claims, value.Str)
			}
		}
	}
	for _, names := range [][]string{
		{"tools", "tool_use", "tool_calls", "function_calling", "function-calling"},
		{"vision", "image", "image_in", "multimodal"},
		{"reasoning", "thinking"},
	} {
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(claims, name) }) {
			m.Features = append(m.Features, names[0])
		}
	}
	return m
}

func priceOf(pricing gjson.Result) *Price {
	in, out, scale := pricing.Get("input"), pricing.Get("output"), 1.0
	if !in.Exists() { // OpenRouter's are for one token, and negative if they vary
		in, out, scale = pricing.Get("prompt"), pricing.Get("completion"), 1e6
	}
	if !in.Exists() || !out.Exists() || in.Float() < 0 {
		return nil
	}
	perMillion := func(v gjson.Result) float64 { return math.Round(v.Float()*scale*1e6) / 1e6 }
	return &Price{perMillion(in), perMillion(out)}
}
