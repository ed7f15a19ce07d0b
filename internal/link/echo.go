package link

import (
	"net/url"
	"slices"
	"strings"
)

// Echoes reports whether a link merely reflects the text that a model sent, be
// that a query or a URL. A link that is about the text, as golang.org is for
// "golang", does not.
func Echoes(link, sent string) bool {
	link, sent = plain(link), plain(sent)
	if strings.Contains(sent, " ") && strings.Contains(link, sent) {
		return true
	}
	_, parameters, _ := strings.Cut(link, "?")
	return slices.ContainsFunc(strings.Fields(sent), func(word string) bool {
		word = plain(strings.Trim(word, `"'()<>`+punctuation))
		if _, values, ok := strings.Cut(word, "?"); ok && strings.Contains(link, values) {
			return true
		}
		return word == link || len(word) >= 4 && strings.Contains(parameters, word)
	})
}

// plain drops what a server may change as it reflects a URL.
func plain(s string) string {
	if unescaped, err := url.QueryUnescape(s); err == nil {
		s = unescaped
	}
	s = strings.ToLower(strings.TrimSpace(s))
	for _, prefix := range []string{"site:", "https://", "http://", "www."} {
		s = strings.TrimPrefix(s, prefix)
	}
	if !strings.Contains(s, " ") {
		s, _, _ = strings.Cut(s, "#")
	}
	return strings.TrimSuffix(s, "/")
}
