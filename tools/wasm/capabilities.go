package wasm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/goagent/go-agent/internal/text"
)

const (
	maxCapabilities = 256 << 10 // bytes
	maxGrants       = 200       // more could not be reviewed
	maxBody         = 32 << 20  // the most that a file may ask for
	maxSeconds      = 300
)

// capabilities is what a capabilities file says.
type capabilities struct {
	grants      grants
	description string
	hints       map[string]string // how to get each secret
	unsupported []string
}

// capabilitiesFile is IronClaw's format and that of its tutorial, together.
type capabilitiesFile struct {
	Description string
	HTTP        struct {
		Allowlist []struct {
			Host       string
			PathPrefix string `json:"path_prefix"`
			Methods    []string
		}
		Credentials      map[string]credentialEntry
		RateLimit        rateLimit `json:"rate_limit"`
		MaxRequestBytes  uint32    `json:"max_request_bytes"`
		MaxResponseBytes uint32    `json:"max_response_bytes"`
		TimeoutSecs      uint32    `json:"timeout_secs"`
	}
	Secrets struct {
		AllowedNames []string `json:"allowed_names"`
	}
	Workspace struct {
		AllowedPrefixes []string `json:"allowed_prefixes"`
	}
	Auth struct {
		SecretName   string `json:"secret_name"`
		Instructions string
		SetupURL     string `json:"setup_url"`
	}

	Network struct {
		AllowedHosts []string `json:"allowed_hosts"`
	}
	Credentials []struct {
		Name, Format string
		InjectAs     string `json:"inject_as"`
	}
	RateLimit rateLimit `json:"rate_limit"`
}

type rateLimit struct {
	Minute uint32 `json:"requests_per_minute"`
	Hour   uint32 `json:"requests_per_hour"`
	Day    uint32 `json:"requests_per_day"`
}

type credentialEntry struct {
	SecretName   string   `json:"secret_name"`
	HostPatterns []string `json:"host_patterns"`
	PathPatterns []string `json:"path_patterns"`
	Optional     bool
	Location     struct {
		Type, Name, Prefix, Username, Placeholder string
		HeaderName                                string `json:"header_name"`
	}
}

func parseCapabilities(source string) (capabilities, error) {
	var top struct{ Capabilities map[string]json.RawMessage }
	if err := json.Unmarshal([]byte(source), &top); err != nil {
		return capabilities{}, explainJSON(source, err)
	}
	var outer map[string]json.RawMessage
	_ = json.Unmarshal([]byte(source), &outer) // it has just been read as an object
	// Grants may sit inside "capabilities". The top level wins, key by key.
	keys := map[string]json.RawMessage{}
	for _, level := range []map[string]json.RawMessage{top.Capabilities, outer} {
		for _, key := range slices.Sorted(maps.Keys(level)) {
			keys[strings.ToLower(key)] = level[key]
		}
	}
	merged, _ := json.Marshal(keys) // it came from JSON
	var file capabilitiesFile
	if err := json.Unmarshal(merged, &file); err != nil {
		return capabilities{}, explainJSON(source, err)
	}
	c := capabilities{description: file.Description}
	if a := file.Auth; a.SecretName != "" {
		c.hints = map[string]string{a.SecretName: text.Line(cmp.Or(a.Instructions, a.SetupURL), 500)}
	}
	for _, key := range []string{"filesystem", "tool_invoke", "webhook"} {
		if keys[key] != nil {
			c.unsupported = append(c.unsupported, key)
		}
	}
	var err error
	c.grants, err = file.grants()
	return c, err
}

func explainJSON(source string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(source[:syntax.Offset], "\n"), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(cmp.Or(wrong.Field, "the file")), wrong.Value)
	}
	return err
}

func (f capabilitiesFile) grants() (grants, error) {
	g := grants{Limits: f.limits(), Secrets: f.Secrets.AllowedNames}
	var check checker
	for _, entry := range f.HTTP.Allowlist {
		r := route{Host: check.host(entry.Host), Path: urlPrefix(entry.PathPrefix)}
		for _, method := range entry.Methods {
			r.Methods = append(r.Methods, check.method(method))
		}
		g.Routes = append(g.Routes, r)
	}
	for _, host := range f.Network.AllowedHosts {
		g.Routes = append(g.Routes, route{Host: check.host(host)})
	}
	for _, name := range slices.Sorted(maps.Keys(f.HTTP.Credentials)) {
		g.Credentials = append(g.Credentials, check.credential(name, f.HTTP.Credentials[name]))
	}
	for _, entry := range f.Credentials {
		g.Credentials = append(g.Credentials, credential{Secret: entry.Name, In: inHeader, Name: entry.InjectAs, Format: cmp.Or(entry.Format, "{value}")})
	}
	for _, prefix := range f.Workspace.AllowedPrefixes {
		g.Folders = append(g.Folders, check.folder(prefix))
	}
	if len(g.Routes)+len(g.Credentials)+len(g.Folders) > maxGrants {
		return g, fmt.Errorf("it passes the limit of %d grants", maxGrants)
	}
	for i := range g.Credentials {
		c := &g.Credentials[i]
		if len(c.Hosts) == 0 { // the tutorial's form names none
			for _, r := range g.Routes {
				c.Hosts = append(c.Hosts, r.Host)
			}
		}
		check.that(len(c.Hosts) > 0, "the secret %q is for no host; allow one", c.Secret)
		check.that(isSecretName(c.Secret), "%q cannot name a secret: use letters, digits, _, - and .", c.Secret)
		check.that(c.In != inHeader || httpguts.ValidHeaderFieldName(c.Name), "%q cannot name a header", c.Name)
		check.that(c.In != inHeader || !isReservedHeader(c.Name), "the header %q cannot carry a secret", c.Name)
		check.that(c.In != inHeader || strings.Contains(c.Format, "{value}"), "the format of the secret %q must hold {value}", c.Secret)
		check.that(c.Name != "" || c.In == inBasic, "the secret %q needs the name of its parameter", c.Secret)
		g.Secrets = append(g.Secrets, c.Secret)
	}
	if f.Auth.SecretName != "" {
		g.Secrets = append(g.Secrets, f.Auth.SecretName)
	}
	g.Secrets = slices.Compact(slices.Sorted(slices.Values(g.Secrets)))
	return g, check.err
}

func (f capabilitiesFile) limits() httpLimits {
	const maxRate = 1_000_000
	h := f.HTTP
	perHour := min(cmp.Or(h.RateLimit.Hour, f.RateLimit.Hour, 1000), maxRate)
	return httpLimits{
		PerMinute:     int(min(cmp.Or(h.RateLimit.Minute, f.RateLimit.Minute, 60), maxRate)),
		PerHour:       int(perHour),
		PerDay:        int(min(cmp.Or(h.RateLimit.Day, f.RateLimit.Day, 24*perHour), maxRate)),
		RequestBytes:  int(min(cmp.Or(h.MaxRequestBytes, 1<<20), maxBody)),
		ResponseBytes: int(min(cmp.Or(h.MaxResponseBytes, 10<<20), maxBody)),
		Seconds:       int(min(cmp.Or(h.TimeoutSecs, 30), maxSeconds)),
	}
}
