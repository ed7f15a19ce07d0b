package llm

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// untagged catches a reply that is nothing but one call in JSON, as small models
// write when they forget their tags. With anything before or after, it is text.
type untagged struct {
	markup *markup

	held    strings.Builder
	start   string // of held, without white space
	matched bool   // start is that of a call to an offered tool
	passed  bool
}

func (u *untagged) write(s string) {
	if u.passed {
		u.markup.write(s)
		return
	}
	u.held.WriteString(s)
	for i := 0; i < len(s) && !u.matched && !u.passed; i++ {
		if !isSpace(s[i]) {
			u.start += s[i : i+1]
			u.match()
		}
	}
}

func (u *untagged) match() {
	possible := slices.ContainsFunc(u.markup.tools, func(t Tool) bool {
		for _, key := range []string{"arguments", "parameters"} {
			if opening := `{"name":"` + t.Name + `","` + key + `":{`; strings.HasPrefix(opening, u.start) {
				u.matched = opening == u.start
				return true
			}
		}
		return false
	})
	if u.passed = !possible; u.passed {
		u.markup.write(u.held.String())
	}
}

func (u *untagged) close() {
	switch whole := u.held.String(); {
	case u.passed:
	case u.matched && valid([]byte(whole)) && len(gjson.Parse(whole).Map()) == 2:
		u.markup.calls = parseJSON(whole, u.markup.tools)
	default:
		u.markup.write(whole)
	}
}
