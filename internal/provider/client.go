package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/llm"
)

// A Client is one model of a provider. Its errors say what to do next.
type Client struct {
	*llm.Client
	Listed
	Guessed bool // nothing named a model, so this is the first of several that the server has

	conn *Connection
	cfg  llm.Config
}

// Open returns a client for a model, or for the provider's default one if id is
// empty. The sampling settings in flags override the model's own.
func (c *Connection) Open(ctx context.Context, id string, flags config.Model) (*Client, error) {
	if id == "" {
		id = cmp.Or(c.set.chosenAt(c.Provider), c.DefaultModel, FirstChatModel(c.set.Known(c.Provider)))
	}
	m, choices := Listed{id, c.Models[id]}, 1
	var err error
	if id == "" {
		if m, choices, err = c.firstLive(ctx); err != nil {
			return nil, err
		}
	}
	cfg := c.base
	cfg.Model, cfg.API = m.ID, llm.API(strings.ToLower(cmp.Or(m.API, c.API)))
	cfg.Temperature, cfg.TopP = cmp.Or(flags.Temperature, m.Temperature), cmp.Or(flags.TopP, m.TopP)
	cfg.MaxTokens, cfg.ReasoningEffort = cmp.Or(flags.MaxTokens, m.MaxTokens), cmp.Or(flags.ReasoningEffort, m.ReasoningEffort)
	if cfg.ExtraBody, err = c.extraBody(m.Model, flags); err != nil {
		return nil, c.mistake(err)
	}
	if cfg.API != "" && cfg.API != llm.Chat && cfg.API != llm.Responses {
		return nil, c.mistake(errors.New("api must be chat or responses"))
	}
	if err := CheckSettings(m.Model); err != nil {
		return nil, c.mistake(fmt.Errorf("model %s: %w", m.ID, err))
	}
	return &Client{llm.New(cfg), m, choices > 1, c, cfg}, nil
}

// CheckSettings refuses values that no provider takes.
func CheckSettings(m config.Model) error {
	outside := func(v *float64, most float64) bool { return v != nil && !(*v >= 0 && *v <= most) }
	switch {
	case outside(m.Temperature, 2):
		return errors.New("the temperature must be from 0 to 2")
	case outside(m.TopP, 1):
		return errors.New("top-p must be from 0 to 1")
	case m.MaxTokens < 0 || m.Context < 0:
		return errors.New("a number of tokens cannot be negative")
	}
	return nil
}

// firstLive returns the server's first chat model, and how many models it has.
func (c *Connection) firstLive(ctx context.Context) (Listed, int, error) {
	if c.preset.OwnHost() && !c.preset.Local() { // its list has models, and requests take deployments
		return Listed{}, 0, config.Errorf("name the deployment, as in -m %s/DEPLOYMENT", c.Name)
	}
	live, err := c.Live(ctx)
	if refusal, ok := errors.AsType[*llm.Error](err); err != nil && (!ok || refusal.Status != http.StatusNotFound) {
		return Listed{}, 0, fmt.Errorf("no model is named, and %s gave no list to choose from: %w", c.Name, err)
	}
	first := FirstChatModel(live)
	for _, m := range live {
		if m.ID == first {
			return m, len(live), nil
		}
	}
	if err == nil && c.Name == "ollama" {
		return Listed{}, 0, config.Errorf("Ollama is running but has no chat model; get one with 'ollama pull MODEL', or use --local")
	}
	return Listed{}, 0, config.Errorf("%s lists no chat model; name one with -m, AGENT_MODEL or model: in the config", c.set.Address(c.Provider))
}

// extraBody lays the model's fields over the provider's, and leaves out those
// that a flag or the model's own settings give.
func (c *Connection) extraBody(m, flags config.Model) (map[string]any, error) {
	body := map[string]any{}
	for _, layer := range []config.Model{{ExtraBody: c.ExtraBody}, m, flags} {
		for field, given := range map[string]bool{
			"temperature": layer.Temperature != nil, "top_p": layer.TopP != nil, "reasoning_effort": layer.ReasoningEffort != "",
			"max_tokens": layer.MaxTokens != 0, "max_completion_tokens": layer.MaxTokens != 0,
		} {
			if given {
				delete(body, field)
			}
		}
		maps.Copy(body, layer.ExtraBody)
	}
	expanded, err := c.expandAll("", body)
	body, _ = expanded.(map[string]any)
	return body, err
}

func (c *Connection) expandAll(name string, value any) (_ any, err error) {
	switch value := value.(type) {
	case string:
		value, err = c.expand("extra_body", value)
		c.hide(secret.InSetting(name, value)...)
		return value, err
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			if list[i], err = c.expandAll(name, item); err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, item := range value {
			if fields[name], err = c.expandAll(name, item); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}

// Stream implements [llm.Model].
func (c *Client) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		for ev, err := range c.Client.Stream(ctx, req) {
			switch e := ev.(type) {
			case llm.Retry:
				e.Cause = c.conn.advise(e.Cause, "")
				ev = e
			case llm.Done:
				if err = c.conn.checkAllRead(req, e.Usage); err != nil {
					ev = nil
				}
			}
			switch {
			case errors.Is(err, llm.ErrNoModel):
				err = c.conn.advise(err, c.conn.modelAdvice(ctx, c.ID))
			case err != nil:
				err = c.conn.explain(err)
			}
			if !yield(ev, err) {
				return
			}
		}
	}
}
