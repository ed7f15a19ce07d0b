// Package provider turns the config, the variables and the presets into a client
// for a model. It decides which key goes to which host.
package provider

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/local"
	"github.com/goagent/go-agent/internal/text"
)

const (
	// FromVariables names the provider that OPENAI_BASE_URL and OPENAI_API_KEY describe.
	FromVariables = "OPENAI_BASE_URL"
	// Local names the model that the program itself serves. The caller starts it.
	Local = "local"
)

// A Set is the providers that one run can reach.
type Set struct {
	Config   *config.Config
	Getenv   func(string) string
	Dir      string // the config's folder, where relative paths start
	CacheDir string
	Log      io.Writer // if set, gets requests and replies

	// Hide is told every secret before it is used.
	Hide func(secrets ...string)
	// Terminal returns the streams that an api_key_command may ask on, or nils.
	Terminal func() (in io.Reader, out io.Writer)
	// Served is the server that the caller last started for [Local], if any.
	Served *local.Server

	mu   sync.Mutex
	keys map[string]string // what each api_key_command printed
}

// A Provider is a config entry or a preset, or the one laid over the other. Its
// values still hold their ${VARIABLE} references.
type Provider struct {
	config.Provider
	Name     string
	InConfig bool
	preset   Preset // the one that it takes after
}

// SelfServed reports whether p stands for the model that the program itself serves.
func (p Provider) SelfServed() bool { return p.Name == Local && !p.InConfig }

// Get returns the provider of that name.
func (s *Set) Get(name string) (Provider, error) {
	if p, ok := s.lookup(name); ok {
		return p, nil
	}
	return Provider{}, config.Errorf("there is no provider %q; %s", text.Line(name, 60), text.Suggest(name, s.Names()))
}

func (s *Set) lookup(name string) (Provider, bool) {
	if entry, ok := s.Config.Providers[name]; ok {
		p := s.Complete(name, entry)
		p.InConfig = true
		return p, true
	}
	if name == FromVariables {
		return s.Complete(name, config.Provider{BaseURL: "${" + FromVariables + "}", APIKey: "${OPENAI_API_KEY:-}"}), true
	}
	if _, ok := PresetNamed(name); ok {
		return s.Complete(name, config.Provider{}), true
	}
	return Provider{Name: name}, name == Local
}

// Complete fills in what an entry leaves to a preset. The preset's models come
// with its host, and its key only with both its name and its host: an entry that
// points elsewhere gets no key that it does not name.
func (s *Set) Complete(name string, entry config.Provider) Provider {
	named, _ := PresetNamed(name)
	p := Provider{Provider: entry, Name: name, preset: named}
	keyless := entry.APIKey == "" && len(entry.APIKeyCommand) == 0
	if name == "openai" && entry.BaseURL == "" && s.redirected() && (keyless || entry.APIKey == named.keyReference()) {
		// OPENAI_API_KEY is then that server's key, and not OpenAI's.
		p.BaseURL, p.APIKey, keyless = "${"+FromVariables+"}", "${OPENAI_API_KEY:-}", false
	}
	if p.BaseURL != "" && !named.OwnHost() {
		address, _, _ := config.Expand(p.BaseURL, s.variable) // Connect reports an unset variable
		p.preset, _ = presetAt(address)
	}
	if p.preset.Name == "" {
		return p
	}
	base := p.preset.settings()
	if keyless && named.KeyVariable == p.preset.KeyVariable && (name != "openai" || !s.redirected()) {
		p.APIKey = base.APIKey
	}
	if p.APIKey != "" && p.APIKey == base.APIKey {
		p.APIKey = "${" + s.keyVariableOf(p.preset) + "}"
	}
	p.BaseURL, p.DefaultModel = cmp.Or(p.BaseURL, base.BaseURL), cmp.Or(p.DefaultModel, base.DefaultModel)
	p.Models = map[string]config.Model{}
	maps.Copy(p.Models, base.Models)
	for id, m := range entry.Models {
		p.Models[id] = withFacts(m, base.Models[id])
	}
	return p
}

// withFacts returns m with the facts that it lacks taken from other.
func withFacts(m, other config.Model) config.Model {
	m.Context, m.Price = cmp.Or(m.Context, other.Context), cmp.Or(m.Price, other.Price)
	if m.Features == nil {
		m.Features = other.Features
	}
	return m
}

func (s *Set) redirected() bool { return s.variable(FromVariables) != "" }

// Names returns every name that [Set.Get] knows: the config's, then the presets'.
func (s *Set) Names() []string {
	names := slices.Sorted(maps.Keys(s.Config.Providers))
	for _, preset := range Presets() {
		if _, ok := s.Config.Providers[preset.Name]; !ok {
			names = append(names, preset.Name)
		}
	}
	return names
}

// Configured returns the providers that the user has set up, by file or by
// variable. It asks no server.
func (s *Set) Configured() []Provider {
	var list []Provider
	if s.redirected() {
		p, _ := s.lookup(FromVariables)
		list = append(list, p)
	}
	for _, name := range s.Names() {
		_, inConfig := s.Config.Providers[name]
		if preset, _ := PresetNamed(name); inConfig || s.hasKey(preset) && s.onThisSide(preset) {
			p, _ := s.lookup(name)
			list = append(list, p)
		}
	}
	if p, _ := s.lookup(Local); p.SelfServed() && s.chosenAt(p) != "" {
		list = append(list, p)
	}
	return list
}

// hasKey reports whether the variables give a hosted preset all that it needs.
func (s *Set) hasKey(p Preset) bool {
	if p.KeyVariable == "" || s.variable(s.keyVariableOf(p)) == "" || p.Name == "openai" && s.redirected() {
		return false
	}
	_, _, err := config.Expand(p.BaseURL, s.variable)
	return err == nil
}

// onThisSide reports whether a preset, and not its twin, is the one that their
// shared key is for. That is the international one unless the user named the other.
func (s *Set) onThisSide(p Preset) bool {
	named := func(p Preset) bool {
		_, inConfig := s.Config.Providers[p.Name]
		return inConfig || strings.HasPrefix(s.Config.Model, p.Name+"/") || strings.HasPrefix(s.Getenv("AGENT_MODEL"), p.Name+"/")
	}
	twin, ok := p.Twin()
	return !ok || named(p) || !named(twin) && !strings.HasSuffix(p.Name, "-cn")
}
