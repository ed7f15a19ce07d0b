package tui

import (
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

const (
	quitHint = "Press Ctrl-C again to leave"
	// idleConnection is how long a connection is trusted to stay open.
	idleConnection = 30 * time.Second
)

func (m *model) press(key tea.KeyPressMsg) {
	hint := m.hint
	m.hint = ""
	if m.picker != nil {
		m.pressInPicker(key)
		return
	}
	if m.approval != nil && m.pressInApproval(key) {
		return
	}
	switch name := key.String(); name {
	case "esc", "ctrl+c":
		switch {
		case m.job != nil:
			m.job.cancel()
		case name == "esc":
		case m.input.text != "":
			m.input.take() // Up brings it back
		case hint == quitHint:
			m.do(tea.Quit)
		default:
			m.hint = quitHint
		}
	case "enter":
		if m.input.erase(`\`) { // for terminals that cannot tell Shift-Enter from Enter
			m.input.write("\n")
		} else {
			m.submit()
		}
	case "tab":
		m.complete()
	case "ctrl+o":
		if !m.transcript.Unfold() {
			m.hint = "Nothing is folded in this turn"
		}
	case "ctrl+g":
		m.edit()
	case "ctrl+l":
		m.fail(m.term.Clear())
	case "ctrl+z":
		if runtime.GOOS != "windows" {
			m.term.release()
			m.do(tea.Suspend)
		}
	default:
		if name == "ctrl+d" && m.input.text == "" {
			m.do(tea.Quit)
			return
		}
		m.input.press(key)
		m.ime = m.ime || styled.Width(key.Text) > utf8.RuneCountInString(key.Text)
		m.noteTyping()
	}
}

func (m *model) paste(s string) {
	if m.picker != nil {
		m.picker.filter.write(text.Line(s, 200))
		m.picker.refilter()
		return
	}
	m.input.paste(s)
	m.noteTyping()
}

func (m *model) noteTyping() {
	m.typed = time.Now()
	if m.approval != nil {
		m.awaitPause()
	}
	if m.Typing != nil && m.job == nil && time.Since(m.warmed) > idleConnection && !strings.HasPrefix(m.input.text, "/") {
		m.warmed = m.typed
		go m.Typing(m.ctx)
	}
}

func (m *model) submit() {
	draft := m.input.text
	if strings.TrimSpace(m.input.expand(draft)) == "" {
		return
	}
	c, _, err := parseCommand(draft)
	if err != nil {
		m.hint = err.Error()
		return
	}
	m.input.take()
	m.typed = time.Time{}
	if m.job != nil && (c == nil || !c.anyTime) {
		m.queue = append(m.queue, draft)
		return
	}
	m.run(draft)
}

func (m *model) run(draft string) {
	if c, argument, _ := parseCommand(draft); c != nil {
		c.run(m, m.input.expand(argument))
	} else {
		m.ask(draft)
	}
}

// edit hands the draft, and the terminal, to the user's editor.
func (m *model) edit() {
	draft := m.input.expand(m.input.text)
	m.term.release()
	m.do(tea.Exec(foreground(func() (err error) {
		draft, err = m.Desktop.Edit(draft)
		return err
	}), func(err error) tea.Msg {
		return update(func(m *model) {
			m.fail(m.term.take())
			if err != nil {
				m.transcript.Error(err.Error())
			} else {
				m.input.set(strings.TrimRight(draft, "\r\n"))
			}
		})
	}))
}
