package markdown

import (
	"strings"

	"github.com/goagent/go-agent/internal/styled"
)

// block follows the structure of one line. If the line holds prose, it opens a
// paragraph and returns the text for it.
func (r *Renderer) block(line string) string {
	rest, depth := r.enter(line)
	inside := depth == len(r.containers)
	if r.code.open {
		// Models often indent the code in a list too little; only a quote's end ends it.
		if inside || !r.containers[depth].quote {
			r.codeLine(rest)
			return ""
		}
		r.endCode()
	}
	if inside && r.tableLine(strings.TrimSpace(rest)) {
		return ""
	}
	r.endTable()
	r.containers = r.containers[:depth]
	rest = r.openContainers(rest)

	content := strings.TrimLeft(rest, " \t")
	literal := r.literal || !r.started
	r.literal = false
	switch level := run(content, '#'); {
	case content == "":
		if r.itemIsEmpty() {
			r.emit("")
		} else {
			r.gap, r.literal = true, true
		}
	case r.startCode(rest):
	case literal && len(r.containers) == 0 && indentOf(rest) >= 4:
		r.emitBare(unindent(rest, 4))
		r.literal = true
	case isRule(content):
		r.emit(styled.Faint.Render(strings.Repeat("─", r.room())))
	case 1 <= level && level <= 6 && strings.HasPrefix(content[level:], " "):
		r.gap = r.gap || len(r.containers) == 0
		r.paragraph = paragraph{open: true, style: headingStyle(level)}
		if bare := strings.TrimRight(content, "#"); strings.HasSuffix(bare, " ") && len(bare) > level {
			content = bare
		}
		return strings.TrimLeft(content[level:], " \t")
	case strings.Contains(content, "|"):
		r.table.candidate = content
	default:
		r.paragraph = paragraph{open: true}
		return content
	}
	return ""
}

func headingStyle(level int) styled.Style {
	switch level {
	case 1:
		return styled.Bold.And(styled.Underline).And(styled.Magenta)
	case 2:
		return styled.Bold.And(styled.Magenta)
	}
	return styled.Bold
}

// isRule also takes a heading's underline, whose text has been drawn already.
func isRule(s string) bool {
	s = strings.TrimSpace(s)
	return len(s) >= 3 && strings.ContainsAny(s[:1], "-*_=") && strings.Trim(s, s[:1]+" \t") == "" && strings.Count(s, s[:1]) >= 3
}

// run counts the copies of c that s starts with.
func run(s string, c byte) int { return len(s) - len(strings.TrimLeft(s, string(c))) }

func indentOf(s string) int {
	blank := s[:len(s)-len(strings.TrimLeft(s, " \t"))]
	return len(blank) + 3*strings.Count(blank, "\t")
}

// unindent drops up to n columns of indentation.
func unindent(s string, n int) string {
	for n > 0 && s != "" && (s[0] == ' ' || s[0] == '\t') {
		n, s = n-indentOf(s[:1]), s[1:]
	}
	return s
}
