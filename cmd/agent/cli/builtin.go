package cli

import (
	"cmp"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/clock"
	"github.com/goagent/go-agent/tools/page"
	"github.com/goagent/go-agent/tools/search"
	"github.com/goagent/go-agent/tools/weather"
)

// builtinTools makes the tools that need no set-up. It does no I/O.
func (a *app) builtinTools() ([]tools.Tool, error) {
	var all []tools.Tool
	for _, build := range []func() ([]tools.Tool, error){a.weatherTools, a.searchTool, a.pageTool} {
		made, err := build()
		if err != nil {
			return nil, err
		}
		all = append(all, made...)
	}
	return append(all, clock.Tool()), nil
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
	if strings.HasPrefix(a.locale(), "zh") {
		c.Language = cmp.Or(c.Language, "zh")
	}
	return s.apply(weather.Tools(c)...)
}

func (a *app) searchTool() ([]tools.Tool, error) {
	s := toolSettings{app: a}
	c := search.Config{
		Contact:  s.expand("search.contact", a.cfg.Search.Contact),
		CacheDir: a.cacheDir("search"),
		Notify:   func(message string) { a.notify("%s", message) },
	}
	entries := a.cfg.Search.Backends
	if len(entries) == 0 {
		for _, kind := range []string{"searxng", "brave", "tavily", "bocha"} {
			if a.getenv(searchVariable(kind)) != "" {
				entries = append(entries, config.SearchBackend{Type: kind})
			}
		}
	}
	for _, entry := range entries {
		c.Backends = append(c.Backends, s.searchBackend(entry))
	}
	return s.apply(search.Tool(c))
}

// searchVariable names the variable that is enough to set up a kind of back end.
func searchVariable(kind string) string {
	if kind == "searxng" {
		return "SEARXNG_URL"
	}
	return strings.ToUpper(kind) + "_API_KEY"
}

func (s *toolSettings) searchBackend(entry config.SearchBackend) search.Backend {
	kind := s.choice("a search back end's type", cmp.Or(entry.Type, "none"),
		"searxng", "brave", "tavily", "bocha", "parallel", "exa", "duckduckgo", "wikipedia")
	where, variable := "search.backends: "+kind, searchVariable(kind)
	if kind == "searxng" {
		return search.SearXNG{URL: s.url(where+": url", cmp.Or(entry.URL, "${"+variable+"}"))}
	}
	url, fromVariable := s.url(where+": url", entry.URL), "${"+variable+":-}"
	if url == "" && (kind == "brave" || kind == "bocha") {
		fromVariable = "${" + variable + "}" // these services always need a key
	}
	key := s.secret(where+": api_key", cmp.Or(entry.APIKey, fromVariable))
	return map[string]search.Backend{
		"brave":      search.Brave{URL: url, Key: key},
		"tavily":     search.Tavily{URL: url, Key: key},
		"bocha":      search.Bocha{URL: url, Key: key},
		"parallel":   search.Parallel{URL: url, Key: key},
		"exa":        search.Exa{URL: url, Key: key},
		"duckduckgo": search.DuckDuckGo{URL: url},
		"wikipedia":  search.Wikipedia{URL: url},
	}[kind]
}

func (a *app) pageTool() ([]tools.Tool, error) {
	s, c := toolSettings{app: a}, page.Config{CacheDir: a.resultsDir("pages")}
	for _, entry := range a.cfg.Fetch.AllowPrivate {
		c.AllowPrivate = append(c.AllowPrivate, s.expand("fetch.allow_private", entry))
	}
	if err := httpx.CheckGrants(c.AllowPrivate); err != nil && s.unset == nil {
		return nil, config.Errorf("%s: fetch.allow_private: %w", a.paths.Config, err)
	}
	return s.apply(page.Tool(c))
}
