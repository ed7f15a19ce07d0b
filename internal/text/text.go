// Package text makes outside text safe and short enough to show or send.
package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText is returned for bytes that are binary or in a legacy encoding.
var ErrNotText = errors.New("not UTF-8 or UTF-16 text; if it is text, save it as UTF-8")

// Decode returns a file's text, without any byte order mark.
func Decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(utf.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", ErrNotText
	}
	return string(data), nil
}

// Clean drops every character that a terminal would obey, except newline and
// tab. It keeps no state, so a sequence split between chunks cannot get by.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		if isUnsafe(r) {
			return -1
		}
		return r
	}, s)
}

func isUnsafe(r rune) bool {
	const leftOverride, rightOverride = '\u202d', '\u202e'
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r == leftOverride || r == rightOverride
}

// JSON encodes v on one line that is readable and safe to print: HTML stays as
// it is, and whatever Clean would drop is escaped.
func JSON(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	line := bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
	var safe []byte
	done := 0
	for i := 0; i < len(line); i++ {
		if line[i] <= '~' { // the encoder has escaped the controls down here
			continue
		}
		r, size := utf8.DecodeRune(line[i:])
		if isUnsafe(r) {
			safe, done = fmt.Appendf(append(safe, line[done:i]...), `\u%04x`, r), i+size
		}
		i += size - 1
	}
	if safe == nil {
		return line, nil
	}
	return append(safe, line[done:]...), nil
}

// Head returns at most the first n bytes of s, in whole characters.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// Line returns s as one clean line of at most n bytes, with "…" if it was cut.
func Line(s string, n int) string {
	var line strings.Builder
	for word := range strings.FieldsSeq(s) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(Clean(Head(word, n+utf8.UTFMax)))
		if line.Len() > n {
			return Head(line.String(), max(0, n-len("…"))) + "…"
		}
	}
	return line.String()
}

// Size writes a byte count as people read it, in units of 1,024.
func Size[N int | int64](n N) string {
	size, unit := float64(n), "bytes"
	for _, next := range []string{"KiB", "MiB", "GiB"} {
		if size >= 1024 {
			size, unit = size/1024, next
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + unit
}

// Redact masks each secret in s, as written and as escaped in a URL or in JSON.
// Values under four bytes are placeholders, whose masking would mangle words.
func Redact(s string, secrets ...string) string {
	// Longest first, or one that holds another would be masked only in part.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) < 4 {
			continue
		}
		quoted, _ := JSON(secret) // a string always encodes
		inJSON := string(quoted[1 : len(quoted)-1])
		for _, form := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), inJSON, strings.ReplaceAll(inJSON, "/", `\/`)} {
			s = strings.ReplaceAll(s, form, "[redacted]")
		}
	}
	return s
}

// Fence returns s as a Markdown code block that nothing in s can close.
func Fence(info, s string) string {
	longest, run := 2, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + info + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence
}
