package provider

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// An advised is an error with its secrets masked, and the next step added.
type advised struct {
	cause   error
	message string
}

func (e advised) Error() string { return e.message }
func (e advised) Unwrap() error { return e.cause }

func (c *Connection) advise(err error, advice string) error {
	return advised{err, text.Redact(strings.TrimSpace(fmt.Sprintf("%v\n%s", err, advice)), c.secrets...)}
}

// explain adds what only the settings can tell.
func (c *Connection) explain(err error) error {
	advice := ""
	if errors.Is(err, llm.ErrAuth) {
		advice = c.keyAdvice()
	} else if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "proxyconnect" && c.Proxy != "" {
		advice = fmt.Sprintf("The proxy is the one under providers.%s in the config.", c.Name)
	}
	return c.advise(err, advice)
}

func (c *Connection) keyAdvice() string {
	if c.base.APIKey == "" {
		if variable := keyVariable(c.APIKey); variable != "" {
			return fmt.Sprintf("No key was sent; set %s.", variable)
		}
		if named, _ := PresetNamed(c.Name); named.KeyVariable != "" {
			return fmt.Sprintf("No key was sent, as this is not %s's own host. To send it there, add api_key: %s to the entry.", c.Name, named.keyReference())
		}
		return fmt.Sprintf("No key was sent; give api_key under providers.%s in the config.", c.Name)
	}
	advice := fmt.Sprintf("Check the key from %s.", c.KeySource())
	if twin, ok := c.preset.Twin(); ok {
		where := "outside mainland China"
		if strings.HasSuffix(twin.Name, "-cn") {
			where = "in mainland China"
		}
		advice += fmt.Sprintf(" A key issued %s works only with %s: use -m %[2]s/ or run 'agent provider add %[2]s'.", where, twin.Name)
	}
	return advice
}

// modelAdvice leads from a misspelt or retired model to the server's own list.
func (c *Connection) modelAdvice(ctx context.Context, id string) string {
	var lines, names []string
	live, _ := c.Live(ctx)
	for _, m := range live {
		names = append(names, m.ID)
	}
	if len(names) == 0 {
		lines = append(lines, fmt.Sprintf("Check the model's name, and the base URL, %s; most end in /v1.", c.set.Address(c.Provider)))
	} else if !slices.Contains(names, id) {
		const most = 10
		shown := text.Nearest(id, names, most)
		for _, name := range names {
			if len(shown) < most && !slices.Contains(shown, name) {
				shown = append(shown, name)
			}
		}
		for i, name := range shown {
			shown[i] = text.Line(c.set.Qualify(c.Provider, name), 200)
		}
		lines = append(lines, "Choose another with -m; 'agent models' lists them all:\n  "+strings.Join(shown, "\n  "))
	}
	prefix, _, found := strings.Cut(id, "/")
	switch preset, isPreset := PresetNamed(prefix); {
	case !found && slices.Contains(c.set.Names(), id):
		lines = append(lines, fmt.Sprintf("For the provider %s and its default model, write %[1]s/ with the slash.", id))
	case isPreset && c.set.redirected():
		lines = append(lines, "The whole name went to OPENAI_BASE_URL; unset that to use the preset "+prefix+".")
	case isPreset && !preset.Local() && !c.set.hasKey(preset):
		lines = append(lines, fmt.Sprintf("The whole name went to %s, because %s.", c.Name, c.set.needs(preset)))
	}
	return strings.Join(lines, "\n")
}
