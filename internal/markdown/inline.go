package markdown

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"github.com/goagent/go-agent/internal/styled"
)

var inlineParser = sync.OnceValue(func() parser.Parser {
	// A bare address ends at Chinese punctuation or "**", as no space may follow it.
	const address = `(?:\*?[^\s<*“”\x{3000}-\x{303f}\x{ff00}-\x{ffef}])+`
	links := extension.NewLinkifyParser(
		extension.WithURLRegexp(regexp.MustCompile(`^(?:https?|ftp)://`+address)),
		extension.WithWWWRegexp(regexp.MustCompile(`^www\.`+address)),
	)
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
			util.Prioritized(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(parseDelimiter)), 500),
			util.Prioritized[parser.InlineParser](strikethrough{}, 600),
		),
		parser.WithExtensions(links),
	)
})

// parse returns the paragraph of one line. It returns nil if the line is blank, or
// has so many marks that pairing them, in quadratic time, would stall the screen.
func parse(source string) ast.Node {
	if marks(source) > 8*maxMarks {
		return nil
	}
	return inlineParser().ParseStringSource(source).FirstChild()
}

func marks(s string) int {
	return strings.Count(s, "*") + strings.Count(s, "_") + strings.Count(s, "[") + strings.Count(s, "~")
}

func children(parent ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		if parent == nil {
			return
		}
		for n := parent.FirstChild(); n != nil && yield(n); {
			n = n.NextSibling()
		}
	}
}

// inline draws the Markdown inside a line. An entity such as &#27; decodes to a
// control character, which styled.Text drops like any other.
func inline(source string, style styled.Style) styled.Text {
	source = strings.TrimSpace(source)
	if paragraph := parse(source); paragraph != nil {
		return appendInline(nil, paragraph, []byte(source), style)
	}
	return style.Text(source)
}

func appendInline(t styled.Text, parent ast.Node, source []byte, style styled.Style) styled.Text {
	linked := style.And(styled.Underline).And(styled.Blue)
	link := func(n ast.Node, target string) {
		start := len(t)
		t = appendInline(t, n, source, linked)
		if label := t[start:].Plain(); label == "" {
			t = t.Add(linked, target)
		} else if target != "" && label != target { // the reader sees where a link really goes
			t = t.Add(style, " ").Add(styled.Faint, "("+target+")")
		}
	}
	for n := range children(parent) {
		switch n := n.(type) {
		case *ast.Text:
			t = t.Add(style, n.Value.Value(source))
		case *ast.CodeSpan:
			t = t.Add(style.And(styled.Cyan), n.Value.Value(source))
		case *ast.Emphasis:
			t = appendInline(t, n, source, with(style, styled.Italic))
		case *ast.Strong:
			t = appendInline(t, n, source, with(style, styled.Bold))
		case *extended.Strikethrough:
			t = appendInline(t, n, source, with(style, styled.Struck))
		case *ast.Link:
			link(n, n.Destination.Value(source))
		case *ast.Image:
			link(n, n.Destination.Value(source))
		case *ast.AutoLink:
			t = t.Add(linked, n.Label.Value(source))
		case *ast.RawHTML: // most often a type, such as List<T>
			tag := n.Value.Value(source)
			if strings.EqualFold(strings.Trim(tag, "</ >"), "br") {
				tag = "\n"
			}
			t = t.Add(style, tag)
		}
	}
	return t
}

// with keeps a style short under emphasis that nests deeply.
func with(style, more styled.Style) styled.Style {
	if slices.Contains(strings.Split(string(style), ";"), string(more)) {
		return style
	}
	return style.And(more)
}
