package styled

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"
)

// maxURL is the longest address, in bytes, that [Text.Flow] keeps whole.
const maxURL = 2048

// Wrap breaks t into rows of at most width cells, by Unicode's rules: Chinese
// breaks between any two characters, but not before closing punctuation.
func (t Text) Wrap(width int) []Text { return t.wrap(width, false) }

// Flow is Wrap for running text. A long URL overflows its row, for the terminal
// to wrap, so that it can still be clicked. The last row keeps its trailing
// spaces, so that more may be added to it.
func (t Text) Flow(width int) []Text { return t.wrap(width, true) }

// Hang renders t wrapped, with mark before its first row and the rest indented to match.
func (t Text) Hang(mark string, width int) []string {
	indent := Width(mark)
	var rows []string
	for _, row := range t.Flow(width - indent) {
		rows = append(rows, mark+row.String())
		mark = strings.Repeat(" ", indent)
	}
	return rows
}

func (t Text) wrap(width int, flow bool) []Text {
	plain, source := t.Plain(), cutter{rest: t}
	var rows []Text
	start, at, used := 0, 0, 0
	endRow := func() {
		rows = append(rows, source.take(start, start+len(strings.TrimRight(plain[start:at], " \n"))))
		start, used = at, 0
	}
	for at < len(plain) {
		piece, isURL := nextPiece(plain[at:])
		word := strings.TrimRight(piece, " \n")
		cells := Width(word)
		if used > 0 && used+cells > width && word != "" {
			endRow()
		}
		if cells <= width || isURL && flow {
			at, used = at+len(word), used+cells
		} else {
			for rest := word; rest != ""; {
				char, cells := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
				if used > 0 && used+cells > width {
					endRow()
				}
				at, used, rest = at+len(char), used+cells, rest[len(char):]
			}
		}
		at, used = at+len(piece)-len(word), used+len(piece)-len(word)
		if strings.HasSuffix(piece, "\n") {
			endRow()
		}
	}
	if !flow {
		endRow()
		return rows
	}
	return append(rows, source.take(start, at))
}

// nextPiece returns the text up to the next place where a row may end.
func nextPiece(s string) (piece string, isURL bool) {
	if address := strings.TrimPrefix(s, "("); strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		head := s[:min(len(s), maxURL)]
		if end := strings.IndexFunc(head, func(r rune) bool { return r <= ' ' || r > '~' }); end >= 0 {
			return s[:len(s)-len(strings.TrimLeft(s[end:], " "))], true
		} else if head == s {
			return s, true
		}
	}
	piece, _, _, _ = uniseg.FirstLineSegmentInString(s, -1)
	return piece, false
}

// A cutter takes ranges of bytes from a text, from left to right.
type cutter struct {
	rest   Text
	offset int // of rest[0]
}

func (c *cutter) take(from, to int) (part Text) {
	for len(c.rest) > 0 && c.offset < to {
		span := c.rest[0]
		end := c.offset + len(span.Text)
		if end > from {
			part = append(part, Span{span.Style, span.Text[max(from-c.offset, 0) : min(to, end)-c.offset]})
		}
		if end > to {
			break
		}
		c.rest, c.offset = c.rest[1:], end
	}
	return part
}
