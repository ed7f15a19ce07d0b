package cli

import (
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/goagent/go-agent/internal/text"
)

// printTable writes rows in aligned columns, one line each. On a terminal, a line
// is cut at the window's edge.
func (a *app) printTable(rows [][]string) error {
	const longest = 4096
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Line(cell, longest)
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if i < len(row)-1 {
				widths[i] = max(widths[i], ansi.StringWidth(row[i]))
			}
		}
	}
	window := terminalWidth(a.stdout)
	var table strings.Builder
	for _, row := range rows {
		for i := range len(row) - 1 {
			row[i] += strings.Repeat(" ", widths[i]-ansi.StringWidth(row[i]))
		}
		line := strings.TrimRight(strings.Join(row, "  "), " ")
		if window > 0 {
			line = ansi.Truncate(line, window, "…")
		}
		table.WriteString(line + "\n")
	}
	return a.print(table.String())
}

// terminalWidth returns the columns of the terminal behind stream, or zero.
func terminalWidth(stream any) int {
	f, ok := stream.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return max(0, width)
}
