package provider

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

const (
	maxCAFile = 4 << 20
	// localIdleTimeout allows for a CPU, which reads a long prompt in silence.
	localIdleTimeout = 20 * time.Minute
)

// A Connection is a provider with its variables read and its key in hand.
type Connection struct {
	Provider
	set     *Set
	base    llm.Config // all but the model's part
	secrets []string
}

// Connect gathers what requests to p need. It sends none.
func (s *Set) Connect(ctx context.Context, p Provider) (*Connection, error) {
	c := &Connection{Provider: p, set: s, base: llm.Config{IdleTimeout: s.Config.IdleTimeout, CacheDir: s.CacheDir, Log: s.Log}}
	for _, step := range []func() error{c.readURL, c.readHeaders, c.readTransport, func() error { return c.readKey(ctx) }} {
		if err := step(); err != nil {
			return nil, c.mistake(err)
		}
	}
	if c.base.IdleTimeout == 0 && (p.SelfServed() || p.preset.Local()) {
		c.base.IdleTimeout = localIdleTimeout
	}
	return c, nil
}

func (c *Connection) mistake(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return config.Errorf("provider %s: %s", c.Name, text.Redact(err.Error(), c.secrets...))
}

// hide passes over what people write for a server that takes any key, since
// masking such a word would mangle messages.
func (c *Connection) hide(secrets ...string) {
	secrets = slices.DeleteFunc(secrets, func(s string) bool {
		return slices.Contains([]string{"", "none", "empty", "local", "ollama", "lm-studio", "vllm"}, strings.ToLower(s))
	})
	c.secrets = append(c.secrets, secrets...)
	if c.set.Hide != nil {
		c.set.Hide(secrets...)
	}
}

// expand fills in a value's variables, and hides the secrets among them. One that
// is a whole address or path stays visible, as messages must name it.
func (c *Connection) expand(field, value string) (string, error) {
	read := map[string]string{}
	expanded, _, err := config.Expand(value, func(name string) string {
		read[name] = c.set.variable(name)
		return read[name]
	})
	if err != nil {
		return "", fmt.Errorf("%w, and %s needs it", err, field)
	}
	isPlace := field == "base_url" || field == "proxy" || field == "ca_file"
	for name, value := range read {
		if !isPlace || value != expanded {
			c.hide(secret.InVariable(name, value)...)
		}
	}
	return expanded, nil
}

func (c *Connection) readURL() (err error) {
	if c.BaseURL == "" {
		return errors.New("base_url is missing; add one such as https://llm.example.com/v1")
	}
	if c.base.BaseURL, err = c.expand("base_url", c.BaseURL); err != nil {
		return err
	}
	c.base.BaseURL = strings.TrimSpace(c.base.BaseURL)
	_, err = c.parseURL("base_url", c.base.BaseURL, "https", "http")
	return err
}

func (c *Connection) parseURL(field, address string, schemes ...string) (*url.URL, error) {
	c.hide(secret.InSetting("", address)...)
	return parseURL(field, address, schemes...)
}

// parseURL never quotes the address, which may hold a password.
func parseURL(field, address string, schemes ...string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || !slices.Contains(schemes, u.Scheme) {
		return nil, config.Errorf("%s must be a URL that starts with %s://", field, strings.Join(schemes, ":// or "))
	}
	return u, nil
}

// Address returns p's base URL for showing: no password and no query.
func (s *Set) Address(p Provider) string {
	address := p.BaseURL
	if expanded, values, err := config.Expand(address, s.variable); err == nil && (len(values) == 0 || values[0] == expanded) {
		address = expanded
	}
	address, _, _ = strings.Cut(address, "?")
	if u, err := url.Parse(address); err == nil && u.User != nil {
		u.User = nil
		return u.String()
	}
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		return scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
	}
	return address
}

func (c *Connection) readHeaders() error {
	c.base.Headers = map[string]string{}
	for name, value := range c.Headers {
		value, err := c.expand("the header "+name, value)
		if err != nil {
			return err
		}
		value = strings.TrimSpace(value)
		c.hide(secret.InSetting(name, value)...)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the header %q has a character that HTTP does not allow, such as a line break", text.Line(name, 60))
		}
		c.base.Headers[name] = value
	}
	return nil
}

// readTransport makes a client of its own only for a proxy or a private CA.
func (c *Connection) readTransport() error {
	if c.Proxy == "" && c.CAFile == "" {
		return nil
	}
	transport := httpx.NewTransport()
	switch proxy, err := c.expand("proxy", c.Proxy); {
	case err != nil:
		return err
	case strings.EqualFold(proxy, "none"):
		transport.Proxy = nil
	case proxy != "":
		u, err := c.parseURL("proxy", proxy, "http", "https", "socks5", "socks5h")
		if err != nil {
			return err
		}
		transport.Proxy = http.ProxyURL(u)
	}
	if c.CAFile != "" {
		roots, err := c.readRoots()
		if err != nil {
			return err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	c.base.HTTPClient = &http.Client{Transport: transport, CheckRedirect: httpx.SameOrigin}
	return nil
}

func (c *Connection) readRoots() (*x509.CertPool, error) {
	path, err := c.expand("ca_file", c.CAFile)
	if err != nil {
		return nil, err
	}
	if path = files.ExpandHome(path); !filepath.IsAbs(path) {
		path = filepath.Join(c.set.Dir, path)
	}
	pem, err := files.ReadText(path, maxCAFile)
	if err != nil && !errors.Is(err, text.ErrNotText) {
		return nil, fmt.Errorf("ca_file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(pem)) {
		return nil, fmt.Errorf("ca_file: %s holds no certificate in PEM form, which starts with -----BEGIN CERTIFICATE-----", path)
	}
	return roots, nil
}
