package llm

import (
	"bytes"
	"slices"
	"strings"
)

// markup takes out the calls that a model writes as text when its server does
// not parse them. It reads a byte at a time, so no split can change the outcome.
type markup struct {
	tools []Tool
	text  *pieces
	calls []Call

	code   code
	held   []byte  // what may be a call, from its opening tag on
	syntax *syntax // of the call, once that tag is whole
	body   int     // where in held the call's first word starts
	likely bool    // that word is one that a call may start with
	nest   nesting
}

func (m *markup) write(s string) {
	if len(m.tools) == 0 {
		m.text.WriteString(s)
		return
	}
	for i := range len(s) {
		m.step(s[i])
	}
}

func (m *markup) step(c byte) {
	if len(m.held) == 0 {
		if quoted := m.code.step(c); quoted || c != '<' && c != '[' {
			m.text.WriteByte(c)
			return
		}
	}
	m.held = append(m.held, c)
	if m.syntax == nil {
		m.matchOpening()
		return
	}
	body := m.held[m.body:]
	if len(body) == 1 && isSpace(c) {
		m.body++
		return
	}
	if body[0] == '{' || body[0] == '[' { // a closing tag within a JSON string is no end
		m.nest.step(c)
	}
	switch {
	case !m.likely:
		m.matchFirstWord(string(body))
	case m.syntax.closing != "" && !m.nest.quoted && bytes.HasSuffix(body, []byte(m.syntax.closing)):
		m.end()
	}
}

func (m *markup) matchOpening() {
	possible := false
	for i, s := range syntaxes {
		if s.opening == string(m.held) {
			m.syntax, m.body = &syntaxes[i], len(m.held)
			return
		}
		possible = possible || strings.HasPrefix(s.opening, string(m.held))
	}
	const stray = "</tool_call>" // left over when a server drops the opening tag
	switch afterCall := len(m.calls) > 0; {
	case afterCall && string(m.held) == stray:
		m.reset()
	case !possible && (!afterCall || !strings.HasPrefix(stray, string(m.held))):
		m.giveUp()
	}
}

// matchFirstWord lets prose that only mentions a tag flow on.
func (m *markup) matchFirstWord(word string) {
	if m.likely = word == "{" || word == "[" || word == "<" || offered(m.tools, word); m.likely {
		return
	}
	if !slices.ContainsFunc(m.tools, func(t Tool) bool { return strings.HasPrefix(t.Name, word) }) {
		m.giveUp()
	}
}

// giveUp lets go of the first held byte, and reads the others afresh.
func (m *markup) giveUp() {
	held := m.reset()
	m.text.WriteByte(held[0])
	m.write(held[1:])
}

func (m *markup) end() {
	syntax, body := m.syntax, m.body
	held := m.reset()
	calls := syntax.parse(strings.TrimSuffix(strings.TrimSpace(held[body:]), syntax.closing), m.tools)
	if slices.ContainsFunc(calls, func(c Call) bool { return offered(m.tools, c.Name) }) {
		m.calls = append(m.calls, calls...)
		return
	}
	for i := 1; i < len(held); i++ {
		m.code.step(held[i])
	}
	m.text.WriteString(held)
}

func (m *markup) reset() (held string) {
	held = string(m.held)
	m.held, m.syntax, m.likely, m.nest = m.held[:0], nil, false, nesting{}
	return held
}

// close ends a whole reply, in which a call may lack its closing tag.
func (m *markup) close() {
	if m.likely {
		m.end()
	}
	m.text.WriteString(m.reset())
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }
