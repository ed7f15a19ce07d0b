package llm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

// unreachable says why a request got no response, and what to do about it.
func (c *Client) unreachable(err error) error {
	if errors.Is(err, errStalled) || errors.Is(err, context.Canceled) {
		return httpx.Cause(err)
	}
	err = masked{httpx.Cause(err), c.secrets}
	lookup, _ := errors.AsType[*net.DNSError](err)
	dial, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	var next string
	switch {
	case dial != nil && dial.Op == "proxyconnect":
		next = "check the proxy in HTTPS_PROXY or HTTP_PROXY"
	case lookup != nil && !lookup.IsTimeout:
		next = "check the host name in the base URL, and the network"
	case dial != nil && dial.Op == "dial" && !dial.Timeout():
		next = "nothing is listening there, so start the server, or check the base URL and the network"
	case untrusted:
		next = "if a private authority signed it, name that authority's certificate in SSL_CERT_FILE or the provider's ca_file"
	case errors.Is(err, http.ErrSchemeMismatch):
		next = "start the base URL with http://"
	case strings.Contains(err.Error(), "invalid header field"):
		next = "look for a line break or another stray character in the key and the headers"
	case errors.Is(err, httpx.ErrRedirect):
		return retry.Stop(fmt.Errorf("%s %w", c.address(""), err))
	default:
		return fmt.Errorf("no answer from %s: %w", c.address(""), err)
	}
	return retry.Stop(fmt.Errorf("cannot reach %s (%w): %s", c.address(""), err, next))
}

// masked is an error whose words may quote a secret or a server.
type masked struct {
	error
	secrets []string
}

func (m masked) Error() string { return text.Line(text.Redact(m.error.Error(), m.secrets...), 300) }
func (m masked) Unwrap() error { return m.error }

// explain adds the next step to a refusal whose own words do not give it.
func (t *turn) explain(e *Error) error {
	switch {
	case e.kind() != nil:
		return e
	case t.asksAboutImage() && e.says(imageWords):
		return fmt.Errorf("%w; if %s does not read images, choose a model that does", e, t.cfg.Model)
	}
	return t.explainPath(e)
}

func (c *Client) explainPath(e *Error) error {
	if e.Status != http.StatusNotFound && e.Status != http.StatusMethodNotAllowed {
		return e
	}
	return fmt.Errorf("%w; check the base URL, %s, which for most servers ends in /v1", e, c.address(""))
}
