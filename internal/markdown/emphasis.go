package markdown

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// parseDelimiter wholly replaces goldmark's, which looks ahead for a closing mark
// by its own rule.
func parseDelimiter(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	n := len(line) - len(util.TrimLeft(line, line[:1]))
	if n < minimum {
		return nil
	}
	opens, closes := flanks(block.PrecedingCharacter(), string(line[:n]), line[n:])
	d := parser.NewDelimiter(opens, closes, n, line[0], processor)
	d.Value = text.NewSingleLineValueFromSegment(segment.WithStop(segment.Start+n), block.Decoder())
	block.Advance(n)
	pc.PushDelimiter(d)
	return d
}

// flanks reports whether a run of marks may open emphasis, and close it. It departs
// from CommonMark, which finds none in 这是**“重点”**内容, for want of a space outside
// the punctuation, and finds some in 2*3*4, which then reads as 234.
func flanks(before rune, marks string, rest []byte) (opens, closes bool) {
	after := ' '
	if len(rest) > 0 {
		after = util.ToRune(rest, 0)
	}
	left, right := parser.IsLeftFlankingDelimiterRun(before, after), parser.IsRightFlankingDelimiterRun(before, after)
	switch {
	case isOperator(before, marks, after):
		return false, right && marks != "_"
	case continuesName(rest) && (marks == "__" || marks == "*" && after == '.'): // __init__.py, 匹配*.txt
		return false, false
	case marks[0] == '_':
		return left && (!right || util.IsPunctRune(before)), right && (!left || util.IsPunctRune(after))
	case isCJK(before) || isCJK(after):
		return !unicode.IsSpace(after), !unicode.IsSpace(before)
	}
	return left, right
}

// isOperator reports whether marks join two terms, as in a*b, x**2 and \vec{v}_{i}.
func isOperator(before rune, marks string, after rune) bool {
	if !isAlphanumeric(before) && !strings.ContainsRune(")]}", before) {
		return false
	}
	switch marks {
	case "*":
		return isAlphanumeric(after) || after == '('
	case "**":
		return '0' <= after && after <= '9' || after == '('
	case "_":
		return before == '}' && (isAlphanumeric(after) || after == '{')
	}
	return false
}

// continuesName reports whether s starts with an extension or an argument list.
func continuesName(s []byte) bool {
	return len(s) > 1 && (s[0] == '(' || s[0] == '.' && isAlphanumeric(rune(s[1])))
}

func isAlphanumeric(r rune) bool { return r <= unicode.MaxASCII && util.IsAlphaNumeric(byte(r)) }

// isCJK takes the punctuation and full-width forms of these scripts too.
func isCJK(r rune) bool {
	return r >= 0x1100 && (0x3000 <= r && r <= 0x30ff || 0xff00 <= r && r <= 0xffef || unicode.In(r, unicode.Han, unicode.Hangul))
}

// strikethrough needs two tildes. goldmark's takes one, which is a range in 3~5 级.
type strikethrough struct{}

func (strikethrough) Trigger() []byte                           { return []byte{'~'} }
func (strikethrough) IsDelimiter(b byte) bool                   { return b == '~' }
func (strikethrough) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (strikethrough) OnMatch(int) ast.Node                      { return extended.NewStrikethrough() }

func (s strikethrough) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	return parseDelimiter(block, 2, s, pc)
}
