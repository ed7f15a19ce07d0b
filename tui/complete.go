package tui

import (
	"path"
	"regexp"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/text"
)

// mention matches @path or @"a path". Chinese has no space before it, and an
// e-mail address has a letter.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w.@/+-])@(?:"([^"\n]*)"?|([^\s"@]*))`)
})

// mentions returns what follows each "@" of a draft. Folded text is not looked
// at, so that a pasted document cannot name a file.
func mentions(draft string) (paths []string) {
	for _, match := range mention().FindAllStringSubmatch(draft, -1) {
		if path := match[1] + match[2]; path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// complete extends the command or the mention before the caret.
func (m *model) complete() {
	draft, before := m.input.text, m.input.beforeCaret()
	if menu := commandsFor(draft); len(menu) > 0 {
		var names []string
		for _, c := range menu {
			names = append(names, c.name+" ")
		}
		m.input.set(commonPrefix(names))
		return
	}
	matches := mention().FindAllStringSubmatch(before, -1)
	if len(matches) == 0 || !strings.HasSuffix(before, matches[len(matches)-1][0]) {
		return
	}
	match := matches[len(matches)-1]
	_, typed, _ := strings.Cut(match[0], "@")
	m.do(func() tea.Msg {
		paths := m.Desktop.Paths(match[1] + match[2])
		return update(func(m *model) {
			if m.input.beforeCaret() == before {
				m.completePath(typed, paths)
			}
		})
	})
}

func (m *model) completePath(typed string, paths []string) {
	if len(paths) == 0 {
		m.hint = "No such file"
		return
	}
	completion := commonPrefix(paths)
	whole := len(paths) == 1 && !strings.HasSuffix(completion, "/")
	if strings.ContainsAny(completion, " @") {
		if completion = `"` + completion; whole {
			completion += `"`
		}
	}
	if whole {
		completion += " "
	}
	m.input.erase(typed)
	m.input.write(completion)
	if len(paths) > 1 {
		for _, p := range paths[:min(len(paths), 50)] {
			m.hint += text.Line(path.Base(p), 100) + "  "
		}
	}
}

func commonPrefix(words []string) string {
	prefix := words[0]
	for _, word := range words {
		for !strings.HasPrefix(word, prefix) {
			prefix = text.Head(prefix, len(prefix)-1)
		}
	}
	return prefix
}
