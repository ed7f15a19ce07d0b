package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// A theme is a terminal's colours. The palette runs from black to cyan.
type theme struct {
	background, foreground string
	palette                [7]string
}

var themes = map[string]theme{
	"dark":  {"#1b1d23", "#dde1e8", [...]string{"#000000", "#f0727a", "#8fcf7a", "#e8bd6b", "#69aef5", "#c792ea", "#5cc8d0"}},
	"light": {"#fcfcfa", "#24282e", [...]string{"#000000", "#c8323c", "#23803a", "#a06a00", "#1a62cc", "#8a3fc4", "#0f7f8a"}},
}

const cellWidth, cellHeight, fontSize, margin = 9, 20, 15, 22

// svg places each character in its cell, as a terminal does.
func (t theme) svg(e *vt.Emulator, rows int) string {
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-size="%d" font-family="DejaVu Sans Mono, Noto Sans Mono CJK SC">`,
		e.Width()*cellWidth+2*margin, rows*cellHeight+2*margin, fontSize)
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" rx="10" fill="%s"/>`, t.background)
	for y := range rows {
		for x := range e.Width() {
			if cell := e.CellAt(x, y); cell != nil && cell.Content != "" {
				fmt.Fprintf(&b, `<g transform="translate(%d %d)">%s</g>`, margin+x*cellWidth, margin+y*cellHeight, t.cell(cell))
			}
		}
	}
	cursor := e.CursorPosition()
	fmt.Fprintf(&b, `<rect x="%d" y="%d" width="2" height="%d" fill="%s"/></svg>`, margin+cursor.X*cellWidth, margin+cursor.Y*cellHeight+1, cellHeight-2, t.foreground)
	return b.String()
}

// strokes are the box characters, which terminals draw themselves so that they join.
var strokes = map[string]string{
	"─": "M0 10H9", "━": "M0 9H9M0 10H9M0 11H9", "│": "M4.5 0V20", "┼": "M0 10H9M4.5 0V20",
	"╭": "M9 10Q4.5 10 4.5 15V20", "╮": "M0 10Q4.5 10 4.5 15V20", "╰": "M9 10Q4.5 10 4.5 5V0", "╯": "M0 10Q4.5 10 4.5 5V0",
}

func (t theme) cell(c *uv.Cell) (svg string) {
	colour, opacity, font := t.foreground, 1.0, ""
	if basic, ok := c.Style.Fg.(ansi.BasicColor); ok {
		colour = t.palette[basic]
	}
	if c.Style.Attrs&uv.AttrFaint != 0 {
		opacity = 0.55
	}
	if c.Style.Attrs&uv.AttrBold != 0 {
		font += ` font-weight="bold"`
	}
	if c.Style.Attrs&uv.AttrItalic != 0 {
		font += ` font-style="italic"`
	}
	path, isStroke := strokes[c.Content]
	if c.Style.Underline != uv.UnderlineNone {
		path += fmt.Sprintf("M0 18h%d", c.Width*cellWidth)
	}
	if c.Style.Attrs&uv.AttrStrikethrough != 0 {
		path += fmt.Sprintf("M0 11h%d", c.Width*cellWidth)
	}
	if path != "" {
		svg = fmt.Sprintf(`<path d="%s" fill="none" stroke="%s" stroke-width="1.2" opacity="%g" shape-rendering="crispEdges"/>`, path, colour, opacity)
	}
	if c.Width == 2 {
		font += ` font-size="16.5"`
	}
	if !isStroke && c.Content != " " {
		svg += fmt.Sprintf(`<text x="%g" y="15" text-anchor="middle" fill="%s" opacity="%g"%s>%s</text>`, float64(c.Width*cellWidth)/2, colour, opacity, font, html.EscapeString(c.Content))
	}
	return svg
}
