package llm

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// pieces is text that is given out as it grows, less any blank lines at its start.
type pieces struct {
	strings.Builder
	start, taken int
	begun        bool // more than white space has come
}

// take returns what is new, in whole characters.
func (p *pieces) take() string {
	s := p.String()
	if !p.begun {
		blank := len(s) - len(strings.TrimLeft(s[p.taken:], " \t\r\n"))
		if p.taken = blank; blank == len(s) {
			return ""
		}
		p.start = strings.LastIndexByte(s[:blank], '\n') + 1
		p.taken, p.begun = p.start, true
	}
	end := len(s)
	for i := max(p.taken, end-utf8.UTFMax+1); i < end; i++ {
		if !utf8.FullRuneInString(s[i:]) {
			end = i
		}
	}
	s, p.taken = s[p.taken:end], end
	return s
}

// all returns everything that was taken.
func (p *pieces) all() string {
	if !p.begun {
		return ""
	}
	return p.String()[p.start:p.taken]
}

// halves holds, for each field, the first half of a surrogate pair that a delta
// ended with. Gateways written in JavaScript cut emoji in two.
type halves map[string]string

// join returns the text of a string delta.
func (h halves) join(name string, delta gjson.Result) string {
	const escape = len(`\ud83d`)
	if delta.Type != gjson.String || len(h) == 0 && !strings.HasSuffix(delta.Str, string(utf8.RuneError)) {
		return delta.Str
	}
	s := h[name] + delta.Raw[1:len(delta.Raw)-1]
	delete(h, name)
	if at := len(s) - escape; at >= 0 && strings.HasSuffix(gjson.Parse(`"`+s+`"`).Str, string(utf8.RuneError)) {
		if last := strings.ToLower(s[at:]); last >= `\ud800` && last <= `\udbff` {
			s, h[name] = s[:at], s[at:]
		}
	}
	return gjson.Parse(`"` + s + `"`).Str
}
