package provider

import (
	_ "embed"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/config"
)

//go:embed presets.yaml
var presetsFile string

// A Preset is a provider that is known by name.
type Preset struct {
	Name, BaseURL string
	KeyVariable   string // empty for a local server
	source        string
}

// Presets returns the presets, in the order in which they are tried.
func Presets() []Preset { return presetIndex() }

// presetIndex only finds each entry's lines. Parsing the whole file would add
// milliseconds to a run that needs one entry.
var presetIndex = sync.OnceValue(func() []Preset {
	var list []Preset
	for line := range strings.Lines(presetsFile) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ":")
		if strings.HasPrefix(key, "  ") && !strings.HasPrefix(key, "   ") {
			list = append(list, Preset{Name: key[2:]})
		}
		if len(list) == 0 {
			continue
		}
		p := &list[len(list)-1]
		p.source += line
		switch key {
		case "    base_url":
			p.BaseURL = strings.TrimSpace(value)
		case "    api_key":
			p.KeyVariable = strings.Trim(value, " ${}")
		}
	}
	return list
})

func findPreset(match func(Preset) bool) (Preset, bool) {
	if i := slices.IndexFunc(Presets(), match); i >= 0 {
		return Presets()[i], true
	}
	return Preset{}, false
}

// PresetNamed returns the preset of that name, if there is one.
func PresetNamed(name string) (Preset, bool) {
	return findPreset(func(p Preset) bool { return p.Name == name })
}

// presetAt returns the hosted preset whose server is at baseURL.
func presetAt(baseURL string) (Preset, bool) {
	at := Origin(baseURL)
	return findPreset(func(p Preset) bool { return strings.HasPrefix(p.BaseURL+"/", at+"/") && at != "" })
}

// Origin returns a URL's scheme and host in lower case, or nothing if it is no URL.
func Origin(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host)
}

// Twin returns the same vendor's preset on the other side of China's border.
func (p Preset) Twin() (Preset, bool) {
	if international, ok := strings.CutSuffix(p.Name, "-cn"); ok {
		return PresetNamed(international)
	}
	return PresetNamed(p.Name + "-cn")
}

// Local reports whether p is a server that the user runs.
func (p Preset) Local() bool { return p.Name != "" && p.KeyVariable == "" }

// OwnHost reports whether each user has a host of their own, as on Azure.
func (p Preset) OwnHost() bool { return strings.Contains(p.BaseURL, "${") }

func (p Preset) keyReference() string {
	if p.KeyVariable == "" {
		return ""
	}
	return "${" + p.KeyVariable + "}"
}

func (p Preset) settings() config.Provider {
	var entry map[string]config.Provider
	if err := config.Decode("presets.yaml", p.source, &entry); err != nil {
		panic(err) // the file is part of the program, and its test reads every entry
	}
	return entry[p.Name]
}

// keyVariableOf returns the variable that holds a preset's key. Google's own
// libraries read two.
func (s *Set) keyVariableOf(p Preset) string {
	if p.Name == "gemini" && s.variable(p.KeyVariable) == "" && s.variable("GOOGLE_API_KEY") != "" {
		return "GOOGLE_API_KEY"
	}
	return p.KeyVariable
}

// variable reads a variable without the blanks that pasting leaves.
func (s *Set) variable(name string) string {
	value := strings.TrimSpace(s.Getenv(name))
	if name == "OLLAMA_HOST" && value != "" {
		return ollamaURL(value)
	}
	return value
}
