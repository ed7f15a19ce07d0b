package wasm

import (
	"cmp"
	"fmt"
	"io/fs"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
)

// A checker puts values in their usual form, and keeps the first mistake.
type checker struct{ err error }

func (c *checker) that(ok bool, format string, value any) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf(format, text.Line(fmt.Sprint(value), 100))
	}
}

func (c *checker) host(pattern string) string {
	host := strings.TrimSpace(pattern)
	name := hostname(host)
	valid := name == "*" || isHostname(strings.TrimPrefix(name, "*.")) && !slices.Contains(strings.Split(name, "."), "")
	if strings.Contains(name, ":") { // a bad port, unless this is IPv6 in brackets
		valid = strings.HasPrefix(host, "[") && net.ParseIP(name) != nil
	}
	c.that(valid, "%q is not a host; write one such as api.example.com or *.example.com", pattern)
	return strings.ToLower(host)
}

func (c *checker) method(method string) string {
	method = strings.ToUpper(strings.TrimSpace(method))
	c.that(isMethod(method), "%q is not one of the methods GET, HEAD, POST, PUT, PATCH and DELETE", method)
	return method
}

func (c *checker) folder(prefix string) string {
	folder := path.Clean(strings.TrimRight(prefix, "*"))
	c.that(fs.ValidPath(folder), "the workspace prefix %q must be a relative path that stays inside", prefix)
	return folder
}

func (c *checker) credential(key string, e credentialEntry) credential {
	out := credential{Secret: cmp.Or(e.SecretName, key), Optional: e.Optional}
	for _, host := range e.HostPatterns {
		out.Hosts = append(out.Hosts, c.host(host))
	}
	for _, pattern := range e.PathPatterns {
		out.Paths = append(out.Paths, urlPrefix(pattern))
	}
	switch at := e.Location; strings.ToLower(at.Type) {
	case "bearer":
		out.In, out.Name, out.Format = inHeader, "Authorization", "Bearer {value}"
	case "header":
		out.In, out.Name, out.Format = inHeader, cmp.Or(at.Name, at.HeaderName), at.Prefix+"{value}"
	case "basic":
		out.In, out.Name = inBasic, at.Username
	case "query_param":
		out.In, out.Name = inQuery, at.Name
	case "url_path":
		out.In, out.Name = inPath, strings.Trim(at.Placeholder, "{}")
	default:
		c.that(false, "%q is not one of the locations bearer, header, basic, query_param and url_path", at.Type)
	}
	return out
}

// urlPrefix returns a prefix as the path of a request would spell it.
func urlPrefix(prefix string) string {
	clean := strings.TrimSuffix(path.Clean("/"+strings.TrimRight(prefix, "*")), "/")
	return strings.ReplaceAll(escapePath(clean), "%25", "%") // it may be escaped already
}

func isMethod(s string) bool {
	return slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}, s)
}

// isHostname keeps to ASCII, where what the user reads, what is matched and what
// is dialled cannot differ. Colons are for IPv6.
func isHostname(s string) bool { return isWord(s, ".-_:") }

func isSecretName(s string) bool { return isWord(s, ".-_") && len(s) <= 128 }

func isWord(s, punctuation string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(punctuation, r)
	})
}
