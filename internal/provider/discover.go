package provider

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/config"
)

const probeTimeout = 2 * time.Second

// Reachable returns the configured providers and then the other running ones.
func (s *Set) Reachable(ctx context.Context) []Provider {
	list := s.Configured()
	for _, p := range s.running(ctx) {
		if !slices.ContainsFunc(list, func(other Provider) bool { return other.Name == p.Name || s.Address(other) == s.Address(p) }) {
			list = append(list, p)
		}
	}
	return list
}

// running returns the local presets whose server answers, with the models that it has.
func (s *Set) running(ctx context.Context) []Provider {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	local := slices.DeleteFunc(slices.Clone(Presets()), func(p Preset) bool { return !p.Local() })
	found := make([]Provider, len(local))
	var wg sync.WaitGroup
	for i, preset := range local {
		wg.Go(func() { found[i] = s.probe(ctx, preset.Name) })
	}
	wg.Wait()
	return slices.DeleteFunc(found, func(p Provider) bool { return p.Name == "" })
}

// probe counts only a list of models as an answer, since anything may be on port 8080.
func (s *Set) probe(ctx context.Context, name string) Provider {
	p, _ := s.lookup(name)
	if s.needsCommand(p) {
		return Provider{}
	}
	live, err := s.live(ctx, p)
	if err != nil || len(live) == 0 && name != "ollama" {
		return Provider{}
	}
	if p.DefaultModel == "" {
		p.DefaultModel = FirstChatModel(live)
	}
	for _, m := range live {
		p.Models[m.ID] = m.Model
	}
	return p
}

// A Status says whether a provider can be used, as far as is known without a paid request.
type Status struct {
	Name, Address, Words string
	Ready                bool
}

// Statuses covers the reachable providers, and then the other presets.
func (s *Set) Statuses(ctx context.Context) []Status {
	var list []Status
	for _, p := range s.Reachable(ctx) {
		status := Status{p.Name, s.Address(p), "key from " + p.KeySource(), true}
		_, _, err := config.Expand(p.APIKey, s.variable)
		switch {
		case err != nil:
			status.Words, status.Ready = "needs "+p.KeySource(), false
		case p.SelfServed():
			status.Words = "started when needed"
		case p.preset.Local() && !p.InConfig:
			status.Words = "running"
		case p.KeySource() == "" || s.KeyUnset(p):
			status.Words = "no key"
		}
		list = append(list, status)
	}
	for _, preset := range Presets() {
		if slices.ContainsFunc(list, func(st Status) bool { return st.Name == preset.Name }) {
			continue
		}
		status := Status{preset.Name, s.Address(Provider{Provider: config.Provider{BaseURL: preset.BaseURL}}), "needs " + preset.KeyVariable, false}
		switch {
		case preset.Local():
			status.Words = "not found"
		case s.hasKey(preset):
			status.Words, status.Ready = "used only if named", true
		case preset.Name == "openai" && s.redirected():
			status.Words = "replaced by " + FromVariables
		case s.variable(preset.KeyVariable) != "":
			status.Words = "needs AZURE_RESOURCE_NAME"
		}
		list = append(list, status)
	}
	return list
}
