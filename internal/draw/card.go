package draw

import (
	"math"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

const (
	barWidth  = 16
	minBar    = 5
	cardFrame = 4 // cells of border and padding
	maxCell   = 200
)

// Card returns the rows of a tool's card, in at most width cells.
func Card(card *tools.Card, width int) []string {
	room := max(width-cardFrame, 8)
	var body []string
	paragraph := func(style styled.Style, s string) {
		if s != "" {
			body = append(body, wrapped(style.Text(s), room)...)
		}
	}
	paragraph(styled.Bold, card.Title)
	body = append(body, grid(card.Rows, room)...)
	for _, note := range card.Notes {
		if note.Bar != nil {
			body = append(body, bar(note, min(room, barWidth)))
		}
		paragraph(toneStyle(note.Tone), note.Text)
	}
	paragraph(styled.Faint, card.Footer)
	if len(body) == 0 {
		return nil
	}

	inner := 0
	for _, row := range body {
		inner = max(inner, styled.Width(row))
	}
	edge, side := strings.Repeat("─", inner+2), styled.Faint.Render("│")
	rows := []string{styled.Faint.Render("╭" + edge + "╮")}
	for _, row := range body {
		rows = append(rows, side+" "+styled.Pad(row, inner, 0)+" "+side)
	}
	return append(rows, styled.Faint.Render("╰"+edge+"╯"))
}

func wrapped(t styled.Text, width int) (rows []string) {
	for _, row := range t.Wrap(width) {
		rows = append(rows, row.String())
	}
	return rows
}

// grid lines cells up in columns. Text that must give way wraps in its cell.
func grid(cells [][]tools.Cell, room int) (rows []string) {
	widths, gap := columnWidths(cells, room)
	for _, row := range cells {
		columns, height := make([][]string, len(row)), 1
		for i, cell := range row {
			if cell.Bar != nil {
				columns[i] = []string{bar(cell, widths[i])}
			} else {
				columns[i] = wrapped(cellText(cell), widths[i])
			}
			height = max(height, len(columns[i]))
		}
		for y := range height {
			var parts []string
			for i, column := range columns {
				part, before := "", 0.0
				if y < len(column) {
					part = column[y]
				}
				if row[i].Right {
					before = 1
				}
				if widths[i] > 0 {
					parts = append(parts, styled.Pad(part, widths[i], before))
				}
			}
			rows = append(rows, styled.Cut(strings.TrimRight(strings.Join(parts, strings.Repeat(" ", gap)), " "), room))
		}
	}
	return rows
}

// columnWidths makes room first from the gaps, then the bars, then the widest text.
func columnWidths(cells [][]tools.Cell, room int) (widths []int, gap int) {
	var least []int // what each column needs with its bars at their shortest
	for _, row := range cells {
		for i, cell := range row {
			if i == len(widths) {
				widths, least = append(widths, 0), append(least, 0)
			}
			if cell.Bar != nil {
				widths[i], least[i] = max(widths[i], barWidth), max(least[i], minBar)
			} else {
				width := cellText(cell).Width()
				widths[i], least[i] = max(widths[i], width), max(least[i], width)
			}
		}
	}
	gap = 2
	over := func() int {
		total := -gap
		for _, width := range widths {
			total += width + gap*min(width, 1)
		}
		return total - room
	}
	if over() > 0 {
		gap = 1
	}
	for i := range widths {
		widths[i] = max(least[i], widths[i]-max(0, over()))
	}
	for n := over(); n > 0 && slices.Max(widths) > 2; n-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths, gap
}

func cellText(cell tools.Cell) styled.Text {
	return toneStyle(cell.Tone).Text(text.Line(cell.Text, maxCell))
}

// bar draws the filled part heavier as well as in colour, for NO_COLOR.
func bar(cell tools.Cell, width int) string {
	at := func(share float64) int {
		if math.IsNaN(share) {
			return 0
		}
		return int(math.Round(min(max(share, 0), 1) * float64(width)))
	}
	from, to := at(min(cell.Bar.From, cell.Bar.To)), at(max(cell.Bar.From, cell.Bar.To))
	if from == to && (cell.Bar.From > 0 || cell.Bar.To > 0) { // too short to see, but there
		from = min(from, width-1)
		to = from + 1
	}
	return styled.Faint.Render(strings.Repeat("┈", from)) + toneStyle(cell.Tone).Render(strings.Repeat("━", to-from)) + styled.Faint.Render(strings.Repeat("┈", width-to))
}

func toneStyle(tone tools.Tone) styled.Style {
	switch tone {
	case tools.Faint:
		return styled.Faint
	case tools.Cool:
		return styled.Blue
	case tools.Warm:
		return styled.Yellow
	case tools.Good:
		return styled.Green
	case tools.Alert:
		return styled.Red
	}
	return styled.Plain
}
