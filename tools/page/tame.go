package page

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxDepth   = 48        // of elements, below which only small trees, such as a table, stay whole
	smallTree  = 8         // levels
	maxNesting = 8         // of quotes, lists and tables, each of which rewrites every line inside it
	maxCells   = 1_000_000 // of all tables, with their spans and short rows filled out
)

// flatten lifts what lies too deep to follow its parent, keeping the text in
// order. Readability reads all text once for each element around it.
func flatten(n *html.Node, depth int) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if depth < maxDepth {
			flatten(child, depth+1)
			continue
		}
		deep := child.FirstChild
		for deep != nil && !isTaller(deep, smallTree) {
			deep = deep.NextSibling
		}
		for after := child.NextSibling; deep != nil; {
			next := deep.NextSibling
			child.RemoveChild(deep)
			n.InsertBefore(deep, after)
			deep = next
		}
	}
}

func isTaller(n *html.Node, levels int) bool {
	for child := range n.ChildNodes() {
		if levels == 0 || isTaller(child, levels-1) {
			return true
		}
	}
	return false
}

// tame turns into plain blocks whatever would make the Markdown vastly larger
// than the page: one cell with a huge span is enough to use up all memory.
// It returns what is left of the allowance of cells.
func tame(n *html.Node, nesting int, cells float64) float64 {
	switch n.DataAtom {
	case atom.Blockquote, atom.Ul, atom.Ol, atom.Table:
		var size float64
		if nesting++; n.DataAtom == atom.Table && nesting <= maxNesting {
			size = gridSize(n)
		}
		if nesting > maxNesting || size > cells {
			n.DataAtom, n.Data = atom.Div, "div"
		} else {
			cells -= size
		}
	}
	for child := range n.ChildNodes() {
		cells = tame(child, nesting, cells)
	}
	return cells
}

// gridSize is an upper bound on a table's columns times its rows.
func gridSize(table *html.Node) float64 {
	var rows, row, widest, tallest, pushed float64
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Tr:
			rows, row = rows+1, 0
		case atom.Td, atom.Th:
			across, down := span(n, "colspan"), span(n, "rowspan")
			row += across
			widest, tallest = max(widest, row), max(tallest, down)
			if down > 1 { // it pushes the cells of later rows aside
				pushed += across
			}
		}
	}
	return (widest + pushed) * (rows + tallest)
}

func span(cell *html.Node, name string) float64 {
	for _, a := range cell.Attr {
		if a.Key == name {
			n, _ := strconv.Atoi(strings.TrimSpace(a.Val))
			return float64(max(1, n))
		}
	}
	return 1
}
