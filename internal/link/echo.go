package link

import (
	"net/url"
	"path"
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
	for word := range strings.FieldsSeq(sent) {
		if word = plain(strings.Trim(word, `"'()<>`+punctuation)); word == link {
			return true
		}
		address, query, _ := strings.Cut(word, "?")
		if carries(parameters, path.Base(address), 4) {
			return true
		}
		for pair := range strings.SplitSeq(query, "&") {
			if value := pair[strings.IndexByte(pair, '=')+1:]; carries(parameters, value, 4) || carries(link, value, 12) {
				return true
			}
		}
	}
	return false
}

// carries ignores a part so short that it would be found by chance.
func carries(s, part string, shortest int) bool {
	return len(part) >= shortest && strings.Contains(s, part)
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
