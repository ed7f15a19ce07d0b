package wasm

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
)

// grants is a capabilities file in one form, whichever it was written in. It is
// part of the stored record.
type grants struct {
	Routes      []route      `json:"routes,omitempty"`
	Credentials []credential `json:"credentials,omitempty"`
	Folders     []string     `json:"folders,omitempty"` // clean and relative; "." is all of the workspace
	// Secrets are the names, or prefixes ending in "*", that the tool may be given.
	Secrets []string   `json:"secrets,omitempty"`
	Limits  httpLimits `json:"limits"`
}

// A route is a part of the web that a tool may reach.
type route struct {
	Host    string   `json:"host"`              // a pattern
	Path    string   `json:"path,omitempty"`    // with no slash at the end
	Methods []string `json:"methods,omitempty"` // none means all
}

// A credential says where in which requests the host puts a secret.
type credential struct {
	Secret   string   `json:"secret"`
	Hosts    []string `json:"hosts"`
	Paths    []string `json:"paths,omitempty"`
	Optional bool     `json:"optional,omitempty"`
	In       place    `json:"in"`
	Name     string   `json:"name"`             // of the header, parameter, placeholder or user
	Format   string   `json:"format,omitempty"` // a header's value, with {value} for the secret
}

type place string

const (
	inHeader place = "header"
	inQuery  place = "query"
	inPath   place = "path"
	inBasic  place = "basic"
)

type httpLimits struct {
	PerMinute     int `json:"per_minute"`
	PerHour       int `json:"per_hour"`
	PerDay        int `json:"per_day"`
	RequestBytes  int `json:"request_bytes"`
	ResponseBytes int `json:"response_bytes"`
	Seconds       int `json:"seconds"`
}

// covers reports whether r allows all that other does.
func (r route) covers(other route) bool {
	extra := func(method string) bool { return !slices.Contains(r.Methods, method) }
	return hostCovers(r.Host, other.Host) && within(other.Path, r.Path) &&
		(len(r.Methods) == 0 || len(other.Methods) > 0 && !slices.ContainsFunc(other.Methods, extra))
}

// hostCovers reports whether a pattern, which is "*", "*.suffix" or a name,
// takes in a host or a narrower pattern. One with no port takes in every port.
func hostCovers(pattern, host string) bool {
	p, h := url.URL{Host: pattern}, url.URL{Host: host}
	return (p.Port() == "" || p.Port() == h.Port()) && wildcardCovers(p.Hostname(), h.Hostname())
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

func wildcardCovers(pattern, name string) bool {
	suffix, wild := strings.CutPrefix(pattern, "*")
	return pattern == name || wild && strings.HasSuffix(name, suffix)
}

func anyHostCovers(patterns []string, host string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return hostCovers(pattern, host) })
}

// within reports whether path starts with prefix, in whole segments.
func within(path, prefix string) bool { return strings.HasPrefix(path+"/", prefix+"/") }

// routesTo returns the routes for a host's name, on any port.
func (g grants) routesTo(host string) []route {
	return slices.DeleteFunc(slices.Clone(g.Routes), func(r route) bool { return !wildcardCovers(hostname(r.Host), hostname(host)) })
}

func (g grants) allowsFile(path string) bool {
	return slices.ContainsFunc(g.Folders, func(folder string) bool { return folder == "." || within(path, folder) })
}

func (g grants) namesSecret(name string) bool {
	return slices.ContainsFunc(g.Secrets, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return pattern == name || wild && strings.HasPrefix(name, prefix)
	})
}

// A Grant is one thing that a tool may do.
type Grant struct {
	// Text continues "It may …", in plain words that are safe to print.
	Text string
	// New says that the installed version, if there is one, may not.
	New bool
}

// describe lists g, marking what goes beyond old, given the user's private hosts.
func (g grants) describe(old grants, private []string) []Grant {
	var list []Grant
	add := func(known bool, format string, args ...any) {
		list = append(list, Grant{Text: text.Line(fmt.Sprintf(format, args...), maxCapabilities), New: !known})
	}
	for _, r := range g.Routes {
		add(slices.ContainsFunc(old.Routes, func(o route) bool { return o.covers(r) }), "send %v", r)
	}
	for _, host := range private {
		if len(old.routesTo(host)) > 0 && len(g.routesTo(host)) == 0 { // dropping a route opens all of such a host
			add(false, "send any requests to your private host %s", host)
		}
	}
	for _, c := range g.Credentials {
		add(slices.ContainsFunc(old.Credentials, c.coveredBy), "have the secret %s added to its requests to %s", c.Secret, c.destination())
	}
	for _, folder := range g.Folders {
		if folder == "." {
			add(old.allowsFile(folder), "read every file in the workspace folder that you give it")
		} else {
			add(old.allowsFile(folder), "read files under %s in the workspace folder that you give it", folder)
		}
	}
	if l, o := g.Limits, old.Limits; len(g.Routes) > 0 {
		known := l.PerMinute <= o.PerMinute && l.PerHour <= o.PerHour && l.PerDay <= o.PerDay && l.RequestBytes <= o.RequestBytes
		add(known, "make %d requests a minute, %d an hour and %d a day, of up to %s each", l.PerMinute, l.PerHour, l.PerDay, text.Size(l.RequestBytes))
	}
	return list
}

func (r route) String() string {
	methods, where := "any", "https://"+r.Host+r.Path
	if len(r.Methods) > 0 {
		methods = strings.Join(r.Methods, ", ")
	}
	if hostname(r.Host) == "*" {
		where = "EVERY public host (" + where + ")"
	}
	return methods + " requests to " + where
}

func (c credential) coveredBy(old credential) bool {
	newHost := func(host string) bool { return !anyHostCovers(old.Hosts, host) }
	newPath := func(path string) bool { return old.fit(path) < 0 }
	return c.Secret == old.Secret && c.In == old.In && c.Name == old.Name && !slices.ContainsFunc(c.Hosts, newHost) &&
		(len(old.Paths) == 0 || len(c.Paths) > 0 && !slices.ContainsFunc(c.Paths, newPath))
}

// fit returns the length of c's longest prefix of path, or -1 if c is not for it.
func (c credential) fit(path string) int {
	if len(c.Paths) == 0 {
		return 0
	}
	best := -1
	for _, prefix := range c.Paths {
		if within(path, prefix) {
			best = max(best, len(prefix))
		}
	}
	return best
}

func (c credential) destination() string {
	where := strings.Join(c.Hosts, ", ")
	if len(c.Paths) > 0 {
		where += " under " + strings.Join(c.Paths, "/, ") + "/"
	}
	switch c.In {
	case inHeader:
		return where + ", in the " + c.Name + " header"
	case inBasic:
		return where + ", as the password of " + c.Name
	}
	return where + ", in the URL"
}
