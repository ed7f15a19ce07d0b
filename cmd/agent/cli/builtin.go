package cli

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/clock"
	"github.com/goagent/go-agent/tools/weather"
)

// builtinTools makes the tools that need no set-up. It does no I/O.
func (a *app) builtinTools() ([]tools.Tool, error) {
	all, err := a.weatherTools()
	return append(all, clock.Tool()), err
}

func (a *app) weatherTools() ([]tools.Tool, error) {
	in, s := a.cfg.Weather, toolSettings{app: a}
	c := weather.Config{
		Units:    s.choice("weather.units", in.Units, "metric", "imperial"),
		Language: s.choice("weather.language", in.Language, "en", "zh"),
		APIKey:   s.secret("weather.api_key", in.APIKey),
		CacheDir: a.resultsDir("weather"),
	}
	if override := a.getenv("AGENT_OPEN_METEO_URL"); override != "" {
		c.BaseURL = s.url("AGENT_OPEN_METEO_URL", override)
	} else {
		c.BaseURL = s.url("weather.url", in.URL)
	}
	if locale := cmp.Or(a.getenv("LC_ALL"), a.getenv("LC_MESSAGES"), a.getenv("LANG")); strings.HasPrefix(locale, "zh") {
		c.Language = cmp.Or(c.Language, "zh")
	}
	return s.apply(weather.Tools(c)...)
}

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
		for i := range made {
			made[i].Unavailable = s.unset.Error()
		}
	}
	return made, s.mistake
}
