package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

const pickerRows = 10

// A picker chooses from a list, which typing filters.
type picker struct {
	title   string
	choices []Choice
	choose  func(m *model, id string)

	filter   editor
	matches  []Choice
	selected int
}

// pick opens a picker at the current choice, if there is one.
func (m *model) pick(title string, choices []Choice, current string, choose func(*model, string)) {
	selected := max(0, slices.IndexFunc(choices, func(c Choice) bool { return c.ID == current }))
	m.picker = &picker{title: title, choices: choices, choose: choose, matches: choices, selected: selected}
}

func (m *model) pressInPicker(key tea.KeyPressMsg) {
	p := m.picker
	switch key.String() {
	case "esc", "ctrl+c":
		m.picker = nil
		m.finish(nil)
	case "enter":
		if len(p.matches) > 0 {
			m.picker = nil
			p.choose(m, p.matches[p.selected].ID)
		}
	case "up", "ctrl+p", "shift+tab":
		p.move(-1)
	case "down", "ctrl+n", "tab":
		p.move(+1)
	case "pgup":
		p.move(-pickerRows)
	case "pgdown":
		p.move(+pickerRows)
	default:
		before := p.filter.text
		if p.filter.press(key); p.filter.text != before {
			p.refilter()
		}
	}
}

func (p *picker) move(by int) { p.selected = max(0, min(p.selected+by, len(p.matches)-1)) }

// refilter keeps the choices that hold every word.
func (p *picker) refilter() {
	words := strings.Fields(strings.ToLower(p.filter.text))
	p.matches, p.selected = nil, 0
	for _, c := range p.choices {
		all := strings.ToLower(c.Title + " " + c.Detail + " " + c.ID)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) }) {
			p.matches = append(p.matches, c)
		}
	}
}

// view returns the rows, and the column of the caret in the first.
func (p *picker) view(width, height int) (rows []string, caret int) {
	top := styled.Bold.Render(p.title) + " " + promptMark()
	n := min(len(p.matches), pickerRows, max(1, height-2))
	first := min(max(0, p.selected-n/2), len(p.matches)-n)
	rows = []string{top + p.filter.text}
	for i, c := range p.matches[first : first+n] {
		mark, style := "  ", styled.Plain
		if first+i == p.selected {
			mark, style = "› ", styled.Bold.And(styled.Cyan)
		}
		detail := text.Line(c.Detail, 100)
		title := styled.Cut(text.Line(c.Title, 400), max(width/2, width-4-styled.Width(detail)))
		rows = append(rows, style.Render(mark+title)+"  "+styled.Faint.Render(detail))
	}
	help := fmt.Sprintf("  %d of %d · type to filter · Enter chooses · Esc closes", len(p.matches), len(p.choices))
	return append(rows, styled.Faint.Render(help)), styled.Width(top + p.filter.beforeCaret())
}
