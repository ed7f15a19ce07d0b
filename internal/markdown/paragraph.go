package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

// An opening mark, such as "**", waits for its partner through so many bytes and
// so many other marks.
const (
	maxSpan  = 2048
	maxMarks = 48
)

// A paragraph is one line of prose. Line breaks are kept, as models mean them.
type paragraph struct {
	open  bool
	style styled.Style
	tail  styled.Text // the last row, which is not full yet
}

func (r *Renderer) addToParagraph(source string) {
	p := &r.paragraph
	more := inline(source, p.style)
	if strings.HasSuffix(source, " ") {
		more = more.Add(p.style, " ")
	}
	rows := slices.Concat(p.tail, more).Flow(r.room())
	for _, row := range rows[:len(rows)-1] {
		r.emit(row.String())
	}
	if p.tail = rows[len(rows)-1]; len(p.tail.Plain()) > 2*maxSpan { // characters of no width never fill it
		r.emit(p.tail.String())
		p.tail = nil
	}
}

func (r *Renderer) endParagraph(source string) {
	source = strings.TrimRight(source, " \t")
	if before, ok := strings.CutSuffix(source, ` \`); ok { // a hard break
		source = before
	}
	r.addToParagraph(source)
	if row := r.paragraph.tail.String(); row != "" {
		r.emit(row)
	}
	r.paragraph = paragraph{}
}

// feedParagraph draws a whole line that was held back, in pieces as if it were
// arriving, since a piece's size bounds the parser's work.
func (r *Renderer) feedParagraph(source string) {
	for len(source) > 2*maxSpan {
		n := settled(source[:2*maxSpan])
		r.addToParagraph(source[:n])
		source = source[n:]
	}
	r.endParagraph(source)
}

// settled returns how much of an unfinished line reads the same whatever follows.
func settled(source string) (n int) {
	for node := range children(parse(source)) {
		plain, ok := node.(*ast.Text)
		if !ok || plain.Value.IsOwned() {
			continue
		}
		span := plain.Value.Index()
		for i, char := range source[span.Start:span.Stop] {
			i += span.Start
			before, _ := utf8.DecodeLastRuneInString(source[:i])
			if before == ' ' && char != ' ' || isCJK(before) && isCJK(char) && unicode.IsLetter(char) {
				n = i
			}
			if len(source)-i < maxSpan && mayOpen(before, source[i:]) && marks(source[i:]) <= maxMarks {
				return orForced(n, source)
			}
		}
	}
	return orForced(n, source)
}

// orForced cuts a line that offers no good place, such as one of base64.
func orForced(n int, source string) int {
	if len(source)-n > maxSpan+2*step {
		return len(text.Head(source, len(source)-maxSpan))
	}
	return n
}

// mayOpen reports whether s starts with a mark that later text may close.
func mayOpen(before rune, s string) bool {
	switch s[0] {
	case '`':
		return true
	case '*':
		return !strings.HasPrefix(s, "* ")
	case '_':
		return !unicode.IsLetter(before) && !unicode.IsDigit(before)
	case '~':
		return s == "~" || s[1] == '~'
	case '[':
		_, after, _ := strings.Cut(s, "]")
		return after == "" || after[0] == '('
	}
	return false
}

// closeMarks closes the code or bold that an unfinished line leaves open, so
// that its marks do not flash by.
func closeMarks(line []byte) []byte {
	s := strings.TrimRight(string(line), " ")
	if strings.Contains(s, "```") {
		return line
	}
	for _, mark := range []string{"`", "**"} {
		if strings.Count(s, mark)%2 == 0 {
			continue
		}
		if bare, ok := strings.CutSuffix(s, mark); ok {
			s = bare
		} else {
			s = strings.TrimSuffix(s, mark[:1]) + mark
		}
	}
	return []byte(s)
}
