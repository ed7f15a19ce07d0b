package markdown

import (
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// parseDelimiter mends emphasis for Chinese. CommonMark refuses it in
// 这是**“重点”**内容, as it wants a space outside the punctuation.
func parseDelimiter(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	mark, n := line[0], len(line)-len(util.TrimLeft(line, line[:1]))
	before, after := block.PrecedingCharacter(), ' '
	if n < len(line) {
		after = util.ToRune(line, n)
	}
	if mark == '_' || n < minimum || !isCJK(before) && !isCJK(after) {
		return parser.ParseDelimiter(block, minimum, processor, pc)
	}
	d := parser.NewDelimiter(!unicode.IsSpace(after), !unicode.IsSpace(before), n, mark, processor)
	d.Value = text.NewSingleLineValueFromSegment(segment.WithStop(segment.Start+n), block.Decoder())
	block.Advance(n)
	pc.PushDelimiter(d)
	return d
}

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
