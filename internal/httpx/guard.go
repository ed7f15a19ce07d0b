package httpx

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

// ErrPrivate is wrapped by the error for an address that a [Guard] refused.
var ErrPrivate = errors.New("a private or reserved address")

// A Guard makes the client for hosts that a model or a sandboxed tool picks. It
// reaches public addresses only, plus what the user granted.
type Guard struct {
	// Allow grants private hosts and ranges, such as "wiki.internal",
	// "localhost:3000", "192.168.1.5" or "10.0.0.0/8".
	Allow []string
	// CheckRedirect, if set, may refuse a redirect before the guard sees it.
	CheckRedirect func(next *http.Request, via []*http.Request) error
	// RootCAs, if set, replace the system's.
	RootCAs *x509.CertPool

	// These replace the proxy variables, the resolver and the dialler.
	Proxy   func(*http.Request) (*url.URL, error)
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client returns the guarded client, or an error for a malformed grant. The
// client has no time limit of its own.
func (g Guard) Client() (*http.Client, error) {
	granted, err := parseGrants(g.Allow)
	if err != nil {
		return nil, err
	}
	t := &guarded{Guard: g, granted: granted, direct: NewTransport(), proxied: NewTransport()}
	if t.Proxy == nil {
		t.Proxy = t.proxied.Proxy
	}
	if t.Dial == nil {
		t.Dial = t.direct.DialContext
	}
	if t.Resolve == nil {
		t.Resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	t.direct.Proxy, t.direct.DialContext = nil, t.dial
	t.proxied.Proxy, t.proxied.DialContext = t.Proxy, t.Dial
	for _, transport := range []*http.Transport{t.direct, t.proxied} {
		transport.TLSClientConfig = &tls.Config{RootCAs: g.RootCAs}
		transport.MaxResponseHeaderBytes = 1 << 20
	}
	return &http.Client{Transport: t, CheckRedirect: t.redirect}, nil
}

// guarded has two transports, so that only a proxied request can reach the
// proxy, which is often on a private address itself.
type guarded struct {
	Guard
	granted         grants
	direct, proxied *http.Transport
}

func (t *guarded) redirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	next.Header.Del("Referer") // the last URL may hold a secret
	if t.CheckRedirect != nil {
		return t.CheckRedirect(next, via)
	}
	return nil
}

func (t *guarded) RoundTrip(req *http.Request) (*http.Response, error) {
	transport, err := t.route(req)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	return transport.RoundTrip(req)
}

func (t *guarded) CloseIdleConnections() {
	t.direct.CloseIdleConnections()
	t.proxied.CloseIdleConnections()
}

func (t *guarded) route(req *http.Request) (*http.Transport, error) {
	port, web := map[string]string{"http": "80", "https": "443"}[req.URL.Scheme]
	if !web {
		return nil, fmt.Errorf("only http and https URLs can be fetched, not %q", req.URL.Scheme)
	}
	proxy, err := t.Proxy(req)
	if proxy == nil || err != nil {
		return t.direct, err
	}
	// The proxy picks the address, so the most that can be checked is what the
	// name means here. That it means nothing here is often why there is a proxy.
	ctx, cancel := context.WithTimeout(req.Context(), 2*time.Second)
	defer cancel()
	allowed, err := t.vet(ctx, req.URL.Hostname(), cmp.Or(req.URL.Port(), port))
	if errors.Is(err, ErrPrivate) && !slices.ContainsFunc(allowed, isFake) {
		return nil, err
	}
	return t.proxied, nil
}

// dial connects to an address that it has checked, so that a second answer from
// DNS cannot change where the request goes.
func (t *guarded) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	allowed, err := t.vet(ctx, host, port)
	// IPv4 first, as a missing route fails at once and a broken IPv6 one hangs.
	slices.SortStableFunc(allowed, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	for _, addr := range allowed {
		attempt, cancel := context.WithTimeout(ctx, max(3*time.Second, 10*time.Second/time.Duration(len(allowed))))
		conn, err = t.Dial(attempt, network, net.JoinHostPort(addr.String(), port))
		cancel()
		if err == nil {
			break
		}
	}
	return conn, err
}

// vet returns the host's addresses that may be dialled, and [ErrPrivate] if it
// has any others.
func (t *guarded) vet(ctx context.Context, host, port string) ([]netip.Addr, error) {
	refusal := fmt.Errorf("%s is %w", host, ErrPrivate)
	if addr, err := netip.ParseAddr(host); err == nil {
		if addr = addr.Unmap(); isPublic(addr) || t.granted.hasAddress(addr, port) {
			return []netip.Addr{addr}, nil
		}
		return nil, refusal
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil { // as the transport will send it
		host = ascii
	}
	name := normalName(host)
	named, local := t.granted.hasName(name, port), isLocalName(name)
	if !named && (isNumeric(name) || local && !t.granted.hasRanges()) {
		return nil, refusal
	}
	all, err := t.Resolve(ctx, host)
	if err != nil || len(all) == 0 {
		if local && !named {
			return nil, refusal
		}
		return nil, cmp.Or(err, fmt.Errorf("%s has no address", host))
	}
	var allowed []netip.Addr
	for _, addr := range all {
		if addr = addr.Unmap(); named || t.granted.hasAddress(addr, port) || !local && (isPublic(addr) || isFake(addr)) {
			allowed = append(allowed, addr)
		} else {
			err = fmt.Errorf("%s leads to %s, %w", host, addr, ErrPrivate)
		}
	}
	return allowed, err
}

func normalName(host string) string { return strings.TrimRight(strings.ToLower(host), ".") }
