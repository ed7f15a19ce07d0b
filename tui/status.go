package tui

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

// statusLine shortens the model's name, and then drops the keys, before any figure.
func statusLine(s Status, keys string, width int) string {
	var figures styled.Text
	if s.Usage.Input+s.Usage.Output > 0 {
		figures = figures.Add(styled.Faint, fmt.Sprintf(" · ↑%s ↓%s tokens", count(s.Usage.Input), count(s.Usage.Output)))
	}
	if s.Context > 0 && s.ContextSize > 0 {
		share, style := max(1, 100*s.Context/s.ContextSize), styled.Faint
		if share >= 80 {
			style = styled.Red
		}
		figures = figures.Add(styled.Faint, " · ").Add(style, fmt.Sprintf("%d%% context", share))
	}
	if s.Cost != "" {
		figures = figures.Add(styled.Faint, " · "+s.Cost)
	}
	model := styled.Cut(text.Line(s.Model, 200), max(12, width-2-figures.Width()))
	line := "  " + styled.Faint.Render(model) + figures.String()
	if spare := width - styled.Width(line) - len(keys); keys != "" && spare >= 3 {
		line += styled.Faint.Render(" · " + keys)
	}
	return line
}

// count writes n in at most four or five characters.
func count(n int) string {
	short := func(n float64, unit string) string {
		return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + unit
	}
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 999_950:
		return short(float64(n)/1e3, "k")
	}
	return short(float64(n)/1e6, "M")
}
