package httpx

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// reserved holds the special ranges that netip counts as global.
var reserved = sync.OnceValue(func() (ranges []netip.Prefix) {
	for _, s := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's host agent
		"::/3", "4000::/2", "8000::/1", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	} {
		ranges = append(ranges, netip.MustParsePrefix(s))
	}
	return ranges
})

func isPublic(addr netip.Addr) bool {
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 carries an IPv4 address
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && addr.Zone() == "" &&
		!slices.ContainsFunc(reserved(), func(p netip.Prefix) bool { return p.Contains(addr) })
}

// isFake reports an address from the pool with which Clash, sing-box and Surge
// answer for every name, to pick the real one themselves.
func isFake(addr netip.Addr) bool { return netip.MustParsePrefix("198.18.0.0/15").Contains(addr) }

// isLocalName reports a name that has a meaning only inside a network.
func isLocalName(name string) bool {
	return !strings.Contains(name, ".") || slices.ContainsFunc(
		[]string{".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// isNumeric reports a name such as 127.1 or 0x7f.0x1, which some resolvers and
// proxies read as an address.
func isNumeric(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	return strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
}

// A grant is a name or a range, on one port or on all.
type grant struct {
	name   string
	within netip.Prefix
	port   string
}

type grants []grant

// CheckGrants returns the error that [Guard.Client] would for a malformed grant.
func CheckGrants(allow []string) error {
	_, err := parseGrants(allow)
	return err
}

func parseGrants(entries []string) (all grants, err error) {
	for _, entry := range entries {
		var g grant
		host := strings.TrimSpace(entry)
		if h, port, err := net.SplitHostPort(host); err == nil {
			host, g.port = h, port
		}
		if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
			g.within = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
		} else if g.within, err = netip.ParsePrefix(host); err != nil {
			g.name = normalName(host)
		}
		_, portErr := strconv.ParseUint("0"+g.port, 10, 16)
		if portErr != nil || !g.within.IsValid() && (isNumeric(g.name) || strings.ContainsAny(g.name, "/:*@, ")) {
			return nil, fmt.Errorf("%q is not a host, an address or a range; write one such as wiki.internal, localhost:3000 or 10.0.0.0/8", entry)
		}
		all = append(all, g)
	}
	return all, nil
}

func (all grants) hasName(name, port string) bool {
	return name != "" && slices.ContainsFunc(all, func(g grant) bool { return g.name == name && g.covers(port) })
}

func (all grants) hasAddress(addr netip.Addr, port string) bool {
	return slices.ContainsFunc(all, func(g grant) bool { return g.within.Contains(addr) && g.covers(port) })
}

func (all grants) hasRanges() bool {
	return slices.ContainsFunc(all, func(g grant) bool { return g.within.IsValid() })
}

func (g grant) covers(port string) bool { return g.port == "" || g.port == port }
