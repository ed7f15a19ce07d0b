package markdown

import (
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/styled"
)

const (
	// maxHeld is how many rows wait so that the columns can be measured. Later
	// rows are drawn as they come.
	maxHeld    = 40
	maxColumns = 64
	minColumn  = 6 // cells that a column may be squeezed to
	gutter     = 3
)

type table struct {
	candidate string    // a line with "|", which is a header if a ruler follows
	columns   []float64 // each one's alignment, as styled.Pad takes it
	header    []styled.Text
	rows      [][]styled.Text // not drawn yet
	needs     []int           // the widest cell of each column
	flowing   bool            // the header has been drawn
}

// tableLine reports whether a table took the line.
func (r *Renderer) tableLine(line string) bool {
	t := &r.table
	if t.candidate != "" {
		columns := parseRuler(line)
		if len(columns) != len(splitCells(t.candidate)) {
			return false
		}
		r.startTable(columns)
		return true
	}
	if t.columns == nil || !strings.Contains(line, "|") {
		return false
	}
	t.rows = append(t.rows, t.parseRow(line, styled.Plain))
	if t.flowing || len(t.rows) == maxHeld {
		r.drawTable(true)
	}
	return true
}

func (r *Renderer) startTable(columns []float64) {
	header := r.table.candidate
	if columns == nil {
		columns = make([]float64, len(splitCells(header)))
	}
	r.table = table{columns: columns, needs: make([]int, len(columns))}
	r.table.header = r.table.parseRow(header, styled.Bold)
	r.gap = true
}

func (r *Renderer) endTable() {
	switch t := r.table; {
	case t.candidate != "":
		r.table, r.paragraph = table{}, paragraph{open: true}
		r.feedParagraph(t.candidate)
	case t.columns != nil:
		r.drawTable(false)
		r.table, r.gap = table{}, true
	}
}

func parseRuler(line string) (columns []float64) {
	if !strings.Contains(line, "|") {
		return nil
	}
	for _, cell := range splitCells(line) {
		if dashes := strings.Trim(cell, ":"); dashes == "" || strings.Trim(dashes, "-") != "" {
			return nil
		}
		switch left, right := cell[0] == ':', cell[len(cell)-1] == ':'; {
		case left && right:
			columns = append(columns, 0.5)
		case right:
			columns = append(columns, 1)
		default:
			columns = append(columns, 0)
		}
	}
	return columns
}

func splitCells(line string) []string {
	const escaped = "\x00" // cleaned text has none
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, escaped)
	cells := strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|", maxColumns)
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), escaped, "|")
	}
	return cells
}

// parseRow keeps surplus cells in the last column, where GitHub would drop them.
func (t *table) parseRow(line string, style styled.Style) []styled.Text {
	cells, last := splitCells(line), len(t.columns)-1
	if len(cells) > len(t.columns) {
		cells = splitCells(escapeCode(line))
	}
	if len(cells) > last {
		cells = append(cells[:last], strings.Join(cells[last:], " | "))
	}
	row := make([]styled.Text, len(t.columns))
	for i, cell := range cells {
		row[i] = inline(cell, style)
	}
	return row
}

// escapeCode escapes each "|" between backticks, as models forget to.
func escapeCode(line string) string {
	parts := strings.Split(line, "`")
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(parts[i], `\|`, "|"), "|", `\|`)
	}
	return strings.Join(parts, "`")
}

// drawTable draws the rows that wait. If more may follow, it leaves slack for
// them, so that the columns seldom have to move.
func (r *Renderer) drawTable(more bool) {
	t := &r.table
	t.needs = slices.Clone(t.needs) // a preview shares it
	for _, row := range append(t.rows, t.header) {
		for i, cell := range row {
			if width := cell.Width(); width > t.needs[i] {
				t.needs[i] = width
				if more {
					t.needs[i] += 2
				}
			}
		}
	}
	widths, fits := squeeze(t.needs, r.room()-gutter*(len(t.needs)-1))
	if !t.flowing && (fits || len(t.rows) == 0) {
		r.drawRow(t.header, widths)
		rules := make([]string, len(widths))
		for i, width := range widths {
			rules[i] = strings.Repeat("─", width)
		}
		r.emit(styled.Faint.Render(strings.Join(rules, "─┼─")))
	}
	for _, row := range t.rows {
		if fits {
			r.drawRow(row, widths)
		} else {
			r.drawRecord(row)
		}
	}
	t.rows, t.flowing = nil, true
}

// squeeze narrows the widest columns until all fit.
func squeeze(needs []int, room int) (widths []int, fits bool) {
	widths = make([]int, len(needs))
	for limit := min(slices.Max(needs), max(room, minColumn)); ; limit-- {
		total := 0
		for i, need := range needs {
			widths[i] = min(need, limit)
			total += widths[i]
		}
		if total <= room || limit <= minColumn {
			return widths, total <= room
		}
	}
}

func (r *Renderer) drawRow(row []styled.Text, widths []int) {
	cells, height := make([][]styled.Text, len(row)), 0
	for i, cell := range row {
		cells[i] = cell.Wrap(widths[i])
		height = max(height, len(cells[i]))
	}
	parts := make([]string, len(row))
	for y := range height {
		for i, cell := range cells {
			part := ""
			if y < len(cell) {
				part = cell[y].String()
			}
			parts[i] = styled.Pad(part, widths[i], r.table.columns[i])
		}
		r.emit(strings.TrimRight(strings.Join(parts, " "+styled.Faint.Render("│")+" "), " "))
	}
}

// drawRecord draws a row as "name: value" lines, where columns do not fit.
func (r *Renderer) drawRecord(row []styled.Text) {
	for i, cell := range row {
		for _, line := range slices.Concat(r.table.header[i], styled.Plain.Text(": "), cell).Flow(r.room()) {
			r.emit(line.String())
		}
	}
	r.gap = true
}
