package wasm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// inject adds the secrets that are meant for a request, and names them for the log.
func (c *call) inject(req *http.Request) string {
	host, path := hostPort(req.URL), req.URL.EscapedPath()
	matching := slices.DeleteFunc(slices.Clone(c.Grants.Credentials), func(cr credential) bool {
		return c.secrets[cr.Secret] == "" || !anyHostCovers(cr.Hosts, host) || cr.fit(path) < 0
	})
	// Where two fill the same place, the one with the longer path comes last and wins.
	slices.SortStableFunc(matching, func(a, b credential) int { return cmp.Compare(a.fit(path), b.fit(path)) })
	var names []string
	for _, cr := range matching {
		cr.apply(req, c.secrets[cr.Secret])
		names = append(names, cr.Secret)
	}
	if len(names) == 0 {
		return ""
	}
	req.Header.Del("Range") // a part of an echoed secret would pass the mask
	return " with " + strings.Join(names, ", ")
}

func (c credential) apply(req *http.Request, value string) {
	switch u := req.URL; c.In {
	case inHeader:
		req.Header.Set(c.Name, strings.ReplaceAll(c.Format, "{value}", value))
	case inBasic:
		req.SetBasicAuth(c.Name, value)
	case inQuery:
		key := url.QueryEscape(c.Name) + "="
		pairs := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool { return pair == "" || strings.HasPrefix(pair, key) })
		u.RawQuery = strings.Join(append(pairs, key+url.QueryEscape(value)), "&")
	case inPath:
		// Both forms change, or a %2F elsewhere would be sent as a slash.
		placeholder := "{" + c.Name + "}"
		u.RawPath = strings.ReplaceAll(u.EscapedPath(), escapePath(placeholder), escapePath(value))
		u.Path = strings.ReplaceAll(u.Path, placeholder, value)
	}
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// wireForms returns the secrets in each form in which a server could echo them.
func (g grants) wireForms(secrets map[string]string) []string {
	forms := slices.Collect(maps.Values(secrets))
	for _, c := range g.Credentials {
		switch value := secrets[c.Secret]; {
		case value == "":
		case c.In == inBasic:
			forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(c.Name+":"+value)))
		case c.In == inPath:
			forms = append(forms, escapePath(value))
		}
	}
	for _, form := range forms {
		// Many JSON encoders escape <, > and &.
		encoded, _ := json.Marshal(form)
		forms = append(forms, string(encoded[1:len(encoded)-1]))
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}
