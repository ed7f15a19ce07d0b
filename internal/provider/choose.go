package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/config"
)

// ErrNone is wrapped by the error for a run that has no provider at all.
var ErrNone = errors.New("no model is set up")

// Choose splits a name as the user writes it after -m. An empty name stands for
// AGENT_MODEL or the config's model, and an empty model for the provider's default.
func (s *Set) Choose(ctx context.Context, name string) (p Provider, model string, err error) {
	name = strings.TrimSpace(cmp.Or(name, s.Getenv("AGENT_MODEL"), s.Config.Model))
	if p, model, ok := s.split(name); ok {
		return p, model, nil
	}
	if p, ok := s.defaultProvider(ctx); ok {
		return p, name, nil
	}
	return p, "", s.nothingSetUp(name)
}

// Find is Choose for a name that [Set.Qualify] gave. Its prefix always counts,
// so a stored conversation never moves to another provider because a variable changed.
func (s *Set) Find(ctx context.Context, name string) (p Provider, model string, err error) {
	prefix, model, found := strings.Cut(name, "/")
	if p, ok := s.lookup(prefix); ok && found {
		return p, model, nil
	}
	return s.Choose(ctx, name)
}

// Qualify returns the name by which [Set.Find] finds one of p's models.
func (s *Set) Qualify(p Provider, model string) string {
	if p.Name == FromVariables {
		prefix, _, found := strings.Cut(model, "/")
		if !found || prefix != Local && !slices.Contains(s.Names(), prefix) {
			return model
		}
	}
	return p.Name + "/" + model
}

// split takes off a prefix that counts. Others belong to the model, as in
// deepseek/deepseek-v4-pro on OpenRouter.
func (s *Set) split(name string) (p Provider, model string, ok bool) {
	prefix, model, found := strings.Cut(name, "/")
	if !found {
		return p, "", false
	}
	if _, counts := s.Config.Providers[prefix]; !counts && prefix != FromVariables {
		preset, _ := PresetNamed(prefix)
		usable := (prefix == Local || preset.Local() || s.hasKey(preset)) && !s.redirected()
		// The config's choice of the local model holds, so that no variable sends its prompts away.
		if !usable && (prefix != Local || name != s.Config.Model) {
			return p, "", false
		}
	}
	p, ok = s.lookup(prefix)
	return p, model, ok
}

// chosenAt returns the model of p that AGENT_MODEL or the config names, if any.
func (s *Set) chosenAt(p Provider) string {
	for _, name := range []string{s.Getenv("AGENT_MODEL"), s.Config.Model} {
		at, model, ok := s.split(name)
		if !ok {
			at.Name, model = FromVariables, name
		}
		if at.Name == p.Name && model != "" {
			return model
		}
	}
	return ""
}

func (s *Set) defaultProvider(ctx context.Context) (Provider, bool) {
	if s.redirected() {
		return s.lookup(FromVariables)
	}
	if p, _, ok := s.split(strings.TrimSpace(s.Config.Model)); ok {
		return p, true
	}
	for _, preset := range Presets() {
		entry := s.Config.Providers[preset.Name]
		if (s.hasKey(preset) || entry.APIKey != "" || len(entry.APIKeyCommand) > 0) && s.onThisSide(preset) {
			return s.lookup(preset.Name)
		}
	}
	running := s.running(ctx)
	if i := slices.IndexFunc(running, func(p Provider) bool { return p.DefaultModel != "" }); i >= 0 {
		return running[i], true
	}
	if names := slices.Sorted(maps.Keys(s.Config.Providers)); len(names) == 1 {
		return s.lookup(names[0])
	}
	if len(running) > 0 {
		return running[0], true
	}
	return Provider{}, false
}

func (s *Set) nothingSetUp(name string) error {
	prefix, _, found := strings.Cut(name, "/")
	if preset, ok := PresetNamed(prefix); ok && found {
		return config.Errorf("%s", s.needs(preset))
	}
	if names := slices.Sorted(maps.Keys(s.Config.Providers)); len(names) > 0 {
		return config.Errorf("say which provider to use, with -m PROVIDER/MODEL or model: in the config; it has %s", strings.Join(names, ", "))
	}
	var variables []string
	for _, preset := range Presets() {
		if !preset.Local() && s.variable(preset.KeyVariable) != "" {
			return config.Errorf("%s", s.needs(preset))
		}
		if !preset.OwnHost() {
			variables = append(variables, preset.KeyVariable)
		}
	}
	var lines []string
	for some := range slices.Chunk(slices.Compact(variables), 4) {
		lines = append(lines, strings.Join(some, " "))
	}
	return config.Errorf(`%w. Do one of these:
  run a model on this machine, with no key:  agent --local "hello"
  be walked through adding a provider:       agent provider add
  start Ollama, llama.cpp, vLLM or LM Studio on its usual port
  set OPENAI_BASE_URL to any compatible server, or set one key variable:
    %s`, ErrNone, strings.Join(lines, "\n    "))
}

// needs says what a hosted preset lacks.
func (s *Set) needs(p Preset) string {
	if p.OwnHost() {
		return fmt.Sprintf("%s needs %s, AZURE_RESOURCE_NAME and -m %[1]s/DEPLOYMENT; or run 'agent provider add %[1]s'", p.Name, p.KeyVariable)
	}
	return fmt.Sprintf("%s needs a key: set %s, or run 'agent provider add %[1]s'", p.Name, p.KeyVariable)
}
