package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/text"
)

// CheckName refuses a name that a new provider cannot have.
func (s *Set) CheckName(name string) error {
	_, taken := s.Config.Providers[name]
	switch {
	case taken:
		return config.Errorf("the config has a provider %[1]s already; choose another name, or first run 'agent provider remove %[1]s'", name)
	case name == FromVariables || !regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]{0,63}$`).MatchString(name):
		return config.Errorf("%q cannot name a provider; use up to 64 letters, digits, dots, dashes and underscores", text.Line(name, 80))
	}
	return nil
}

// CleanURL checks a base URL that a person typed, and takes off a pasted ending.
func CleanURL(address string) (string, error) {
	address = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(address), "/"), "/chat/completions")
	if strings.Contains(address, "${") {
		return address, nil
	}
	_, err := parseURL("the base URL", address, "https", "http")
	return address, err
}

// Literal returns a typed value in the form in which the config leaves it alone.
func Literal(value string) string { return strings.ReplaceAll(value, "${", "$${") }

// VariableFor names the variable for a new provider's key. It is never one that
// holds another provider's key, unless baseURL is that provider's host.
func (s *Set) VariableFor(name, baseURL string) string {
	named, _ := PresetNamed(name)
	if named.KeyVariable != "" && (baseURL == "" || named.OwnHost()) {
		return named.KeyVariable
	}
	stem := strings.Trim(regexp.MustCompile(`[^A-Z0-9]+`).ReplaceAllString(strings.ToUpper(name), "_"), "_")
	if stem == "" || stem[0] <= '9' {
		stem = strings.TrimSuffix("PROVIDER_"+stem, "_")
	}
	host, _ := presetAt(baseURL)
	variable := cmp.Or(host.KeyVariable, stem+"_API_KEY")
	for n := 2; variable != host.KeyVariable && slices.Contains(s.keyVariables(), variable); n++ {
		variable = fmt.Sprintf("%s_%d_API_KEY", stem, n)
	}
	return variable
}

// keyVariables lists the variables that hold a provider's key.
func (s *Set) keyVariables() []string {
	variables := []string{"GOOGLE_API_KEY"}
	for _, preset := range Presets() {
		variables = append(variables, preset.KeyVariable)
	}
	for _, p := range s.Config.Providers {
		variables = append(variables, Provider{Provider: p}.KeyVariables()...)
	}
	return variables
}
