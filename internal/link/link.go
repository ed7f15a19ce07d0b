// Package link decides which URLs a model cannot have made up. A made-up URL
// could carry the user's data to whoever serves it.
package link

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// MaxLength is the longest URL, in bytes.
const MaxLength = 8 << 10

// Parse returns a web URL in the one form in which it is compared and sent, so
// that no choice of spelling can carry data. The scheme may be left out.
func Parse(raw string) (*url.URL, error) {
	raw, _, _ = strings.Cut(strings.TrimSpace(raw), "#")
	if len(raw) > MaxLength {
		return nil, fmt.Errorf("it is longer than %d bytes", MaxLength)
	}
	if scheme, _, ok := strings.Cut(raw, "://"); !ok || strings.ContainsAny(scheme, "/?") {
		raw = "https://" + raw
	}
	u, err := url.Parse(encode(readable(raw)))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("it must be an http or https URL, such as https://example.com/page")
	}
	u.Host = lower(u.Host)
	return u, nil
}

// encode escapes spaces and what is not ASCII.
func encode(s string) string {
	var b []byte
	for _, c := range []byte(s) {
		if c == ' ' || c >= utf8.RuneSelf {
			b = fmt.Appendf(b, "%%%02X", c)
		} else {
			b = append(b, c)
		}
	}
	return string(b)
}

// readable undoes the escapes of what is not ASCII, and no others.
func readable(s string) string {
	var b []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil && n >= utf8.RuneSelf {
				c, i = byte(n), i+2
			}
		}
		b = append(b, c)
	}
	return string(b)
}

// lower changes only ASCII, and so keeps every byte in its place.
func lower(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

// Written reports whether text, which may be prose or Markdown, holds the whole
// of u. The text may leave out the scheme, or have http for https.
func Written(text string, u *url.URL) bool {
	folded := lower(text)
	for at := 0; ; {
		i := strings.Index(folded[at:], u.Host)
		if i < 0 {
			return false
		}
		start, end := at+i, at+i+len(u.Host)
		if begins(text[:start], u) && continues(text[end:], u) {
			return true
		}
		at = end
	}
}

// begins reports whether the text before a host makes it u's.
func begins(before string, u *url.URL) bool {
	if u.User != nil {
		return strings.HasSuffix(before, u.Scheme+"://"+u.User.String()+"@")
	}
	before = lower(before[max(0, len(before)-len("https://")):])
	last, _ := utf8.DecodeLastRuneInString(before)
	return strings.HasSuffix(before, u.Scheme+"://") || strings.HasSuffix(before, "http://") ||
		before == "" || separates(last) || strings.ContainsRune("([*:,", last)
}

// continues reports whether the text after a host is the rest of u, and no more.
func continues(after string, u *url.URL) bool {
	path, query, hasQuery := strings.Cut(u.RequestURI(), "?")
	after = readable(after[:min(len(after), len(path)+len(query)+64)])
	after, ok := strings.CutPrefix(after, readable(strings.TrimSuffix(path, "/")))
	after = strings.TrimPrefix(after, "/")
	if ok && hasQuery {
		after, ok = strings.CutPrefix(after, "?"+readable(query))
	}
	rest := strings.TrimLeft(after, punctuation)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && (rest == "" || separates(next) || strings.ContainsRune(")]#", next) || strings.HasPrefix(after, ",http"))
}

// punctuation may end a sentence or an emphasis right after a URL.
const punctuation = ".,;:!?*_~"

// separates reports a character that may stand against a URL without being part
// of it. Chinese and Japanese prose leaves no space there.
func separates(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("<>\"'`|\\", r) ||
		r >= utf8.RuneSelf && (!unicode.IsLetter(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

var pattern = sync.OnceValue(func() *regexp.Regexp {
	const char = "[^\\s<>\"`()\\\\，。；！？、（）「」《》“”]"
	return regexp.MustCompile(`https?://(?:` + char + `|\(` + char + `*\))+`)
})

// Find returns each URL in text once.
func Find(text string) (found []string) {
	// In [https://a](https://b), the label and the target are two URLs.
	for _, match := range pattern().FindAllString(strings.ReplaceAll(text, "](", " "), -1) {
		if match = strings.TrimRight(match, punctuation+"'"); !slices.Contains(found, match) {
			found = append(found, match)
		}
	}
	return found
}
