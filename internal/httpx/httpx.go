// Package httpx holds the HTTP clients that everything shares.
package httpx

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/version"
)

const maxRedirects = 10

// UserAgent names the program and where to find it, as some services require.
func UserAgent() string {
	return "go-agent/" + version.Get() + " (https://" + version.Module + ")"
}

// NewTransport returns a transport that honours the proxy variables and keeps
// connections for as long as a person may think between two questions.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:               proxy,
		WriteBufferSize:     16 << 10, // a usual request in one write
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     10 * time.Minute,
	}
}

// proxy is asked before each dial, which is the moment to start reading the
// system's certificates: that takes as long as a short round trip.
func proxy(req *http.Request) (*url.URL, error) {
	if req.URL.Scheme == "https" {
		readRoots()
	}
	if net.ParseIP(req.URL.Hostname()).IsUnspecified() { // servers print 0.0.0.0, which is this machine
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}

var readRoots = sync.OnceFunc(func() {
	go func() { _, _ = x509.SystemCertPool() }() // the handshake reports a failure
})

// Client returns the shared client for hosts that the user or the source code
// chose. It has no time limit of its own and follows [SameOrigin] redirects.
var Client = sync.OnceValue(func() *http.Client {
	return &http.Client{Transport: NewTransport(), CheckRedirect: SameOrigin}
})

// SameOrigin is a redirect policy for requests that may carry a secret in any
// header or in the body: they stay on the scheme, host and port first asked.
func SameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return fmt.Errorf("%w: %s://%s; if you trust that address, configure it instead", ErrRedirect, next.URL.Scheme, next.URL.Host)
	}
	if len(via) >= maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	return nil
}

// ErrRedirect is wrapped by the error for a redirect that [SameOrigin] refused.
var ErrRedirect = errors.New("redirected to another address")

// Cause strips the URL, which may hold a key, from a failed request's error.
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
