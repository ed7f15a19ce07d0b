package mcp

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
)

// Secrets returns what the client masks in tools, results and errors.
func (c *Client) Secrets() []string { return slices.Clone(c.server.Secrets) }

func (c *Client) scrub(s string) string { return text.Redact(s, c.server.Secrets...) }

// secrets returns s.Secrets and the credentials among its settings, longest
// first. Masking every setting would take folders and regions out of results.
func (s Server) secrets() []string {
	found := slices.Clone(s.Secrets)
	var consider func(name, value string)
	consider = func(name, value string) {
		if words := strings.Fields(value); len(words) > 0 && text.NamesCredential(name) && !isPlain(value) {
			found = append(found, value, words[len(words)-1]) // with and without "Bearer"
		}
		if u, err := url.Parse(value); err == nil && u.Host != "" {
			password, _ := u.User.Password()
			found = append(found, password)
			for key, values := range u.Query() {
				consider(key, values[0])
			}
		}
	}
	consider("", s.URL)
	for name, value := range s.Env {
		consider(name, value)
	}
	for name, value := range s.Headers {
		consider(name, value)
	}
	for i, arg := range s.Command {
		consider("", arg)
		if cut := strings.IndexAny(arg, "=:"); cut > 0 { // --key=value, or a header
			consider(arg[:cut], strings.TrimSpace(arg[cut+1:]))
		} else if strings.HasPrefix(arg, "-") && i+1 < len(s.Command) {
			consider(arg, s.Command[i+1])
		}
	}
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(found)
}

// isPlain is true of what goes with a credential without being one, as in
// KEY_FILE=/etc/key and USE_AUTH=true.
func isPlain(value string) bool {
	if _, err := os.Stat(value); err == nil && filepath.IsAbs(value) {
		return true
	}
	return strings.HasPrefix(value, "--") || slices.Contains([]string{"true", "false", "none"}, strings.ToLower(value))
}
