// Package markdown draws Markdown for a terminal while it arrives. A row is
// handed out once, as soon as nothing later can change it, so a chunk costs the
// same however much came before.
//
// goldmark parses what is inside a line. It needs a whole document to find
// blocks, so those are followed here, a line at a time.
package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
)

const (
	// step is how many bytes of a long line come between attempts to draw its
	// start. Counting bytes makes the result the same however the text is chunked.
	step = 128
	// maxPreview is the most bytes of an unfinished line that Live looks at.
	maxPreview = 4096
)

// A Renderer draws one document.
type Renderer struct {
	// Width is the terminal's. It may change between calls.
	Width int

	line       []byte // the part of the current line that is not drawn yet
	containers []container
	paragraph  paragraph
	code       codeBlock
	table      table

	rows    []string // finished, and not handed out yet
	started bool     // a row has been drawn
	gap     bool     // a blank row is due before the next
	literal bool     // an indented line would be code
}

// Write takes the next chunk and returns the rows that it finished. Rows of code
// and long URLs may be wider than Width, for the terminal to wrap.
func (r *Renderer) Write(chunk string) []string {
	for chunk = text.Clean(chunk); chunk != ""; {
		piece := chunk[:min(len(chunk), step-len(r.line)%step)]
		piece, _, ended := strings.Cut(piece, "\n")
		r.line, chunk = append(r.line, piece...), chunk[len(piece):]
		if ended {
			r.endLine()
			chunk = chunk[1:]
		} else if len(r.line)%step == 0 {
			r.drawEarly()
		}
	}
	rows := r.rows
	r.rows = nil
	return rows
}

// Close returns the remaining rows, and leaves r ready for another document.
func (r *Renderer) Close() []string {
	if len(r.line) > 0 || r.paragraph.open {
		r.endLine()
	}
	r.endTable()
	r.endCode()
	rows := r.rows
	*r = Renderer{Width: r.Width}
	return rows
}

// Live returns the unfinished rows as they look so far.
func (r *Renderer) Live() []string {
	p := *r
	p.containers, p.table.rows = slices.Clone(r.containers), slices.Clip(r.table.rows)
	p.line = bytes.ToValidUTF8(r.line[:min(len(r.line), maxPreview)], nil)
	// A line of marks alone may yet become a fence, a rule or a table's ruler.
	if p.paragraph.open || len(bytes.Trim(p.line, " \t#>-+*_=|:`~")) > 0 {
		if !p.code.open {
			p.line = closeMarks(p.line)
		}
		p.endLine()
	}
	if strings.HasPrefix(p.table.candidate, "|") {
		p.startTable(nil)
	}
	p.endTable()
	return p.rows
}

func (r *Renderer) endLine() {
	line := string(r.line)
	r.line = r.line[:0]
	if !r.paragraph.open {
		line = r.block(line)
	}
	if r.paragraph.open {
		r.feedParagraph(line)
	}
}

// drawEarly draws what it can of a line that has not ended. Code and tables wait
// for the whole line.
func (r *Renderer) drawEarly() {
	if !r.paragraph.open {
		if len(r.line) > step || r.code.open || r.table.columns != nil || r.table.candidate != "" {
			return
		}
		trial := *r
		trial.containers, trial.rows = slices.Clone(r.containers), slices.Clip(r.rows)
		rest := trial.block(string(r.line))
		if !trial.paragraph.open {
			return
		}
		*r = trial
		r.line = append(r.line[:0], rest...)
	}
	source := string(r.line)
	if n := settled(source); n > 0 {
		r.addToParagraph(source[:n])
		r.line = append(r.line[:0], source[n:]...)
	}
}

// emit finishes a row inside the open containers.
func (r *Renderer) emit(row string) {
	r.flushGap()
	r.rows = append(r.rows, r.margin()+row)
}

// emitBare finishes a row at the left edge, where it copies clean.
func (r *Renderer) emitBare(row string) {
	r.flushGap()
	r.rows = append(r.rows, row)
}

func (r *Renderer) flushGap() {
	if r.gap && r.started {
		r.rows = append(r.rows, r.blankMargin())
	}
	r.gap, r.started = false, true
}
