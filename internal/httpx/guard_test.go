package httpx

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A fakeNet has its own DNS, and connects every dial to one test server, so
// that not even a broken guard can reach a real address.
type fakeNet struct {
	server  *httptest.Server
	mu      sync.Mutex
	dialled []string
}

func newFakeNet(t *testing.T, start func(http.Handler) *httptest.Server) *fakeNet {
	server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))
	t.Cleanup(server.Close)
	return &fakeNet{server: server}
}

func (n *fakeNet) get(t *testing.T, g Guard, proxy, address string) error {
	t.Helper()
	names := map[string]string{
		"example.com": "93.184.215.14", "mixed.example": "10.0.0.7 93.184.215.14", "inside.example": "10.0.0.7",
		"fake.example": "198.18.0.9 fdfe:dcba:9876::9", "printer.local": "198.18.0.10", "wiki.internal": "10.1.2.3",
		"localhost": "127.0.0.1",
	}
	g.Resolve = func(_ context.Context, host string) (all []netip.Addr, err error) {
		for addr := range strings.FieldsSeq(names[host]) {
			all = append(all, netip.MustParseAddr(addr))
		}
		if all == nil {
			err = &net.DNSError{Name: host, Err: "no such host"}
		}
		return all, err
	}
	g.Dial = func(_ context.Context, network, address string) (net.Conn, error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.dialled = append(n.dialled, address)
		return net.Dial(network, n.server.Listener.Addr().String())
	}
	g.Proxy = func(*http.Request) (*url.URL, error) {
		if proxy == "" {
			return nil, nil
		}
		return url.Parse(proxy)
	}
	client, err := g.Client()
	if err != nil {
		t.Fatal(err)
	}
	defer client.CloseIdleConnections()
	n.dialled = nil
	resp, err := client.Get(address)
	if err == nil {
		resp.Body.Close()
	}
	return err
}

func TestGuardRefuses(t *testing.T) {
	n := newFakeNet(t, httptest.NewServer)
	for host := range strings.FieldsSeq(`127.0.0.1 127.0.0.1:7890 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0
		224.0.0.1 255.255.255.255 198.18.0.9 [::1] [::] [fe80::1%25eth0] [fd00::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1]
		[2002:a00:1::] 127.1 2130706433 0x7f.0x1 0177.0.0.1 127.0.0.1. １２７.０.０.１ localhost LOCALHOST. a.localhost
		printer.local wiki.internal intranet inside.example`) {
		for _, proxy := range []string{"", "http://127.0.0.1:7890"} {
			if err := n.get(t, Guard{}, proxy, "http://"+host); !errors.Is(err, ErrPrivate) || n.dialled != nil {
				t.Errorf("%s with proxy %q: error %v, dialled %v", host, proxy, err, n.dialled)
			}
		}
	}
}

func TestGuardDials(t *testing.T) {
	n := newFakeNet(t, httptest.NewServer)
	const proxy = "http://127.0.0.1:7890"
	for _, c := range []struct {
		allow, proxy, url, dialled string
		refused                    bool
	}{
		{url: "example.com", dialled: "93.184.215.14:80"},
		{url: "[2606:4700::1]", dialled: "[2606:4700::1]:80"},
		{url: "mixed.example", dialled: "93.184.215.14:80"},
		{url: "fake.example", dialled: "198.18.0.9:80"},
		{url: "example.com?to=http://inside.example", dialled: "93.184.215.14:80", refused: true},
		{proxy: proxy, url: "example.com?to=http://10.0.0.1", dialled: "127.0.0.1:7890", refused: true},
		{proxy: proxy, url: "unknown.example", dialled: "127.0.0.1:7890"},
		{proxy: proxy, url: "fake.example", dialled: "127.0.0.1:7890"},
		{proxy: proxy, url: "mixed.example", refused: true},
		{allow: "Wiki.Internal", url: "wiki.internal", dialled: "10.1.2.3:80"},
		{allow: "10.0.0.0/8", url: "wiki.internal", dialled: "10.1.2.3:80"},
		{allow: "10.0.0.0/8", url: "printer.local", refused: true},
		{allow: "10.0.0.0/8", proxy: proxy, url: "unknown.internal", refused: true},
		{allow: "localhost:3000", url: "localhost:3000", dialled: "127.0.0.1:3000"},
		{allow: "localhost:3000", url: "localhost:3001", refused: true},
		{allow: "::1", url: "[::1]:8", dialled: "[::1]:8"},
		{allow: "10.0.0.7", url: "10.0.0.7?to=http://10.0.0.8", dialled: "10.0.0.7:80", refused: true},
	} {
		err := n.get(t, Guard{Allow: strings.Fields(c.allow)}, c.proxy, "http://"+c.url)
		if (err != nil) != c.refused || errors.Is(err, ErrPrivate) != c.refused || !slices.Equal(n.dialled, strings.Fields(c.dialled)) {
			t.Errorf("%+v: error %v, dialled %v", c, err, n.dialled)
		}
	}
}

func TestGuardRedirects(t *testing.T) {
	n := newFakeNet(t, httptest.NewTLSServer)
	g := Guard{RootCAs: x509.NewCertPool()}
	g.RootCAs.AddCert(n.server.Certificate())
	if err := n.get(t, g, "", "https://example.com?to=/next"); err != nil {
		t.Error(err)
	}
	if err := n.get(t, g, "", "https://example.com?to=ftp://example.com"); err == nil || !strings.Contains(err.Error(), "only http") {
		t.Errorf("to another scheme: %v", err)
	}
	g.CheckRedirect = SameOrigin
	if err := n.get(t, g, "", "https://example.com?to=https://mixed.example"); !errors.Is(err, ErrRedirect) {
		t.Errorf("with the caller's check: %v", err)
	}
}

func TestMalformedGrants(t *testing.T) {
	for _, entry := range []string{"", "*", "http://wiki", "10.0.0.0/33", "10.0.0", "wiki:http", "a, b"} {
		if _, err := (Guard{Allow: []string{entry}}).Client(); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}
