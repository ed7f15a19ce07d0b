package cli

import (
	"net/url"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

// toolSettings reads the settings of some built-in tools, and remembers what was
// wrong with them.
type toolSettings struct {
	*app
	mistake error // stops the program
	unset   error // a variable is missing, which stops only these tools
}

func (s *toolSettings) expand(key, value string) string {
	expanded, _, err := config.Expand(value, s.getenv)
	if err != nil {
		s.unset = config.Errorf("%s: %w", key, err)
	}
	return strings.TrimSpace(expanded)
}

func (s *toolSettings) secret(key, value string) string {
	value = s.expand(key, value)
	s.hide(value)
	return value
}

func (s *toolSettings) choice(key, value string, choices ...string) string {
	value = strings.ToLower(s.expand(key, value))
	if value != "" && !slices.Contains(choices, value) {
		s.mistake = config.Errorf("%s: %s cannot be %q; %s", s.paths.Config, key, value, text.Suggest(value, choices))
	}
	return value
}

func (s *toolSettings) url(key, value string) string {
	if value = s.expand(key, value); value == "" {
		return ""
	}
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		s.mistake = config.Errorf("%s must be a URL that starts with http:// or https://", key)
		return ""
	}
	password, _ := u.User.Password()
	s.hide(password)
	return value
}

// apply returns the tools as their settings leave them.
func (s *toolSettings) apply(made ...tools.Tool) ([]tools.Tool, error) {
	if s.unset != nil {
		s.notify("%s cannot be used: %v", made[0].Name, s.unset)
		for i := range made {
			made[i].Unavailable = s.unset.Error()
		}
	}
	return made, s.mistake
}
