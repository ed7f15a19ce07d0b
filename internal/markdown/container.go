package markdown

import (
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/styled"
)

const (
	maxDepth = 12 // deeper marks stay as text
	minRoom  = 8  // cells for text, however narrow the terminal
)

// A container is an open quote or list item.
type container struct {
	quote bool
	mark  string // drawn before its first row, and before each row of a quote
	drawn bool
	// A line belongs to an item if it is indented by least, which is more lenient
	// than CommonMark, as models are. The item's text starts at indent.
	least, indent int
}

// enter strips the marks of the containers that line continues, and counts them.
func (r *Renderer) enter(line string) (rest string, depth int) {
	for i, c := range r.containers {
		content := strings.TrimLeft(line, " \t")
		switch {
		case c.quote && strings.HasPrefix(content, ">"):
			line = strings.TrimPrefix(content[1:], " ")
		case !c.quote && (content == "" || indentOf(line) >= c.least):
			line = unindent(line, c.indent)
		default:
			return line, i
		}
	}
	return line, len(r.containers)
}

// openContainers strips the marks of the containers that line starts.
func (r *Renderer) openContainers(line string) string {
	for len(r.containers) < maxDepth && !isRule(line) {
		content, indent := strings.TrimLeft(line, " \t"), indentOf(line)
		if len(r.containers) == 0 && indent >= 4 && r.literal {
			break
		}
		if rest, ok := strings.CutPrefix(content, ">"); ok {
			r.containers = append(r.containers, container{quote: true, mark: styled.Faint.Render("│") + " "})
			line = strings.TrimPrefix(rest, " ")
			continue
		}
		marker, rest, _ := strings.Cut(content, " ")
		mark, ok := r.itemMark(marker)
		if !ok {
			break
		}
		line = strings.TrimLeft(rest, " ")
		c := container{least: indent + 2, indent: indent + len(content) - len(line)}
		if rest, ok := strings.CutPrefix(line, "[ ] "); ok {
			mark, line = "☐", rest
		} else if strings.HasPrefix(line, "[x] ") || strings.HasPrefix(line, "[X] ") {
			mark, line = "☑", line[len("[x] "):]
		}
		c.mark = styled.Cyan.Render(mark) + " "
		r.containers = append(r.containers, c)
	}
	return line
}

func (r *Renderer) itemMark(marker string) (mark string, ok bool) {
	if marker == "-" || marker == "*" || marker == "+" {
		if slices.ContainsFunc(r.containers, func(c container) bool { return !c.quote }) {
			return "◦", true
		}
		return "•", true
	}
	ending := strings.TrimLeft(marker, "0123456789")
	return marker, (ending == "." || ending == ")") && 1 < len(marker) && len(marker) <= 10
}

// itemIsEmpty reports whether the innermost container is an item yet to be drawn.
func (r *Renderer) itemIsEmpty() bool {
	n := len(r.containers)
	return n > 0 && !r.containers[n-1].quote && !r.containers[n-1].drawn
}

// margin returns what goes before the next row.
func (r *Renderer) margin() (margin string) {
	for i, c := range r.containers {
		margin += c.margin()
		r.containers[i].drawn = true
	}
	return margin
}

// blankMargin carries the bars of quotes through a blank row.
func (r *Renderer) blankMargin() (margin string) {
	for _, c := range r.containers {
		if c.drawn {
			margin += c.margin()
		}
	}
	return strings.TrimRight(margin, " ")
}

func (c container) margin() string {
	if c.drawn && !c.quote {
		return strings.Repeat(" ", styled.Width(c.mark))
	}
	return c.mark
}

// room returns the cells that are left beside the margin.
func (r *Renderer) room() int {
	room := r.Width
	for _, c := range r.containers {
		room -= styled.Width(c.mark)
	}
	return max(room, minRoom)
}
