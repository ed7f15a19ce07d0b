package declared

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/text"
)

func (r *Request) templates() []string {
	return slices.Concat([]string{r.URL}, slices.Collect(maps.Values(r.Headers)), r.Query.texts(), r.Body.texts())
}

func (r *Request) method() string {
	if r.Method == "" && len(r.Body) > 0 {
		return http.MethodPost
	}
	return strings.ToUpper(cmp.Or(r.Method, http.MethodGet))
}

func (r *Request) hasBody() bool {
	return len(r.Body) > 0 || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, r.method())
}

func (f *File) checkRequest() error {
	r := f.HTTP
	if methods := []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"}; !slices.Contains(methods, r.method()) {
		return mistake("http.method", "%q is not a method; %s", r.Method, text.Suggest(r.Method, methods))
	}
	if err := checkURL(r.URL); err != nil {
		return mistake("http.url", "%w", err)
	}
	for name, value := range r.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return mistake("http.headers", "%q cannot name a header", name)
		}
		if strings.EqualFold(name, "Host") && len(placeholders(value)) > 0 {
			return mistake("http.headers", "an argument cannot choose the host")
		}
	}
	known := slices.Concat(f.properties(), f.Settings.keys(), slices.Collect(maps.Values(r.Aliases)))
	for key, names := range map[string][]string{
		"url":     placeholders(r.URL),
		"headers": placeholders(slices.Collect(maps.Values(r.Headers))...),
		"query":   placeholders(r.Query.texts()...),
		"body":    placeholders(r.Body.texts()...),
		"limit":   strings.Fields(r.Limit),
	} {
		for _, name := range names {
			if !slices.Contains(known, name) {
				return mistake("http."+key, "{%s} is not one of the parameters; %s", name, text.Suggest(name, known))
			}
		}
	}
	return nil
}

// checkURL sees to it that the host has ended before the first argument.
func checkURL(template string) error {
	const argument = "\x00"
	outline := references().ReplaceAllStringFunc(template, func(reference string) string {
		if _, ok := placeholder(reference); ok {
			return argument
		}
		return "$"
	})
	address, ok := strings.CutPrefix(strings.ToLower(outline), "https://")
	if !ok {
		address, ok = strings.CutPrefix(strings.ToLower(outline), "http://")
	}
	switch host := address[:strings.IndexAny(address+"/", "/?")]; {
	case strings.Contains(host, argument):
		return errors.New("an argument cannot choose the host; put a / or ? before it")
	case host == "" || !ok && !strings.HasPrefix(outline, "$"):
		return errors.New("the url must start with https://, http:// or a ${VARIABLE}")
	}
	return nil
}

// build makes one call's request. What the file says wins over any argument.
func (r *Request) build(ctx context.Context, f filler) (*http.Request, error) {
	address, err := r.address(f)
	if err != nil {
		return nil, err
	}
	header := http.Header{"User-Agent": {httpx.UserAgent()}}
	if r.hasBody() {
		header.Set("Content-Type", "application/json")
	}
	for name, template := range r.Headers {
		value, complete := f.fill(template, verbatim, strings.TrimSpace)
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the %s header cannot hold a line break or a control character", name)
		}
		if complete && value != "" {
			header.Set(name, value)
		}
	}

	query, body := f.object(r.Query), ""
	if r.hasBody() {
		fields := r.withRest(f.object(r.Body), r.Body.keys(), f)
		if body = string(fields); strings.Contains(header.Get("Content-Type"), "x-www-form-urlencoded") {
			body = encodeForm(fields)
		}
	} else {
		query = r.withRest(query, slices.AppendSeq(r.Query.keys(), maps.Keys(address.Query())), f)
	}
	address.RawQuery = strings.Trim(address.RawQuery+"&"+encodeForm(query), "&")

	req, err := http.NewRequestWithContext(ctx, r.method(), address.String(), strings.NewReader(body))
	if err != nil {
		return nil, httpx.Cause(err)
	}
	req.Header, req.Host = header, cmp.Or(header.Get("Host"), req.Host)
	return req, nil
}

// withRest adds to object the arguments that have no place of their own.
func (r *Request) withRest(object Object, reserved []string, f filler) Object {
	var all fields
	for name, value := range object.all() {
		all.add(name, value.Raw)
	}
	reserved = slices.Concat(reserved, placeholders(r.templates()...), []string{r.Limit})
	for _, name := range slices.Sorted(maps.Keys(f.args)) {
		if !slices.Contains(reserved, name) {
			all.add(name, f.args[name].Raw)
		}
	}
	return Object(all.String())
}

func encodeForm(object Object) string {
	form := url.Values{}
	for name, value := range object.all() {
		form[name] = words(value)
	}
	return form.Encode()
}

// address fills in the URL. An argument that is not given takes its query field
// with it, or the last segment of a GET's path. Any other method would then act
// on a whole collection.
func (r *Request) address(f filler) (*url.URL, error) {
	path, query := cutQuery(r.URL)
	if i := strings.LastIndexByte(path, '/'); i >= 0 && r.method() == http.MethodGet {
		if name, ok := placeholder(path[i+1:]); ok && !f.args[name].Exists() {
			path = path[:i]
		}
	}
	for _, name := range placeholders(path) {
		if strings.Join(words(f.args[name]), "") == "" {
			return nil, fmt.Errorf("%q is part of the path, so it needs a value", name)
		}
	}
	filled, _ := f.fill(path, escape, strings.TrimSpace)
	address, err := url.Parse(filled)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("with its variables filled in, the tool's url is not an http or https address")
	}
	// Escaping is not enough: some servers decode a path before they resolve it.
	for segment := range strings.FieldsFuncSeq(address.Path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment, _, _ = strings.Cut(segment, ";"); segment == "." || segment == ".." {
			return nil, fmt.Errorf("an argument cannot put %q in the path", segment)
		}
	}
	for field := range strings.SplitSeq(query, "&") {
		if filled, complete := f.fill(field, escape, escape); complete && filled != "" {
			address.RawQuery += "&" + escapeLoose(filled)
		}
	}
	return address, nil
}

// cutQuery splits a URL's template at the first ? that is not in a ${VARIABLE:-fallback}.
func cutQuery(template string) (path, query string) {
	blanked := references().ReplaceAllStringFunc(template, func(s string) string { return strings.Repeat(" ", len(s)) })
	if i := strings.IndexByte(blanked, '?'); i >= 0 {
		return template[:i], template[i+1:]
	}
	return template, ""
}

// escape leaves no character that has a meaning in any part of a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// escapeLoose escapes what a person may write in a query but HTTP cannot carry.
func escapeLoose(query string) string {
	var b strings.Builder
	for _, r := range query {
		if r <= ' ' || r > '~' || strings.ContainsRune(`"#<>`, r) {
			b.WriteString(escape(string(r)))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// arguments indexes a call's arguments under the names that the request uses.
func (r *Request) arguments(args Object) map[string]gjson.Result {
	byName := map[string]gjson.Result{}
	for name, value := range args.all() {
		if value.Type != gjson.Null {
			byName[name] = value
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(r.Aliases)) {
		value, given := byName[alias]
		delete(byName, alias)
		if name := r.Aliases[alias]; given && !byName[name].Exists() {
			byName[name] = value
		}
	}
	return byName
}
