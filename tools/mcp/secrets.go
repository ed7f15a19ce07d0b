package mcp

import (
	"slices"

	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/internal/text"
)

// Secrets returns what the client masks in tools, results and errors.
func (c *Client) Secrets() []string { return slices.Clone(c.server.Secrets) }

func (c *Client) scrub(s string) string { return text.Redact(s, c.server.Secrets...) }

// secrets returns s.Secrets and the credentials among its settings.
func (s Server) secrets() []string {
	found := slices.Concat(s.Secrets, secret.InSetting("", s.URL), secret.InCommand(s.Command))
	for _, settings := range []map[string]string{s.Env, s.Headers} {
		for name, value := range settings {
			found = append(found, secret.InSetting(name, value)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
