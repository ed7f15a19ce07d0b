package llm

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/internal/text"
)

var imageData = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`;base64,[A-Za-z0-9+/=]+`) })

// secrets returns what no error or log may show.
func secrets(cfg Config, base url.URL) []string {
	const longerThanAWord = 8
	found := append(secret.InSetting("", cfg.BaseURL), cfg.APIKey)
	add := func(name, value string) {
		if found = append(found, secret.InRequest(name, value)...); len(value) >= longerThanAWord {
			found = append(found, value)
		}
	}
	for name, value := range cfg.Headers {
		add(name, value)
	}
	for name, values := range base.Query() {
		add(name, values[0])
	}
	for name, value := range cfg.ExtraBody {
		if s, ok := value.(string); ok {
			found = append(found, secret.InRequest(name, s)...)
		}
	}
	return found
}

func (c *Client) log(format string, args ...any) {
	if c.cfg.Log == nil {
		return
	}
	line := text.Clean(text.Redact(fmt.Sprintf(format, args...), c.secrets...))
	c.logging.Lock()
	defer c.logging.Unlock()
	fmt.Fprintln(c.cfg.Log, strings.TrimSpace(line))
}

func (c *Client) logRequest(req *http.Request, body []byte) {
	if c.cfg.Log == nil {
		return
	}
	c.log("> %s %s://%s%s", req.Method, req.URL.Scheme, req.URL.Host, req.URL.Path)
	if c.cfg.APIKey != "" {
		c.log("> Authorization: Bearer [redacted]")
	}
	for _, name := range slices.Sorted(maps.Keys(c.cfg.Headers)) {
		c.log("> %s: [redacted]", name)
	}
	if len(body) > 0 {
		c.log("> %s", imageData().ReplaceAll(body, []byte(";base64,…")))
	}
}
