package markdown

import (
	"strings"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
)

const (
	ruleWidth    = 80
	maxHighlight = 1024 // bytes in a line; longer ones are data, and slow to lex
)

// A codeBlock is a fenced one, or a displayed formula. Its rows have no margin, padding or wrapping, so
// that they copy as they were written.
type codeBlock struct {
	open   bool
	fence  string
	indent int
	// A block of Markdown may hold blocks, which models fence no differently.
	nests bool
	inner int // how many are open
	lexer chroma.Lexer
	// opening is the line that began a comment or string that is still open.
	// It is all the context that the next line needs.
	opening string
}

func (r *Renderer) startCode(line string) bool {
	content := strings.TrimSpace(line)
	n := max(run(content, '`'), run(content, '~'))
	fence, info := content[:n], content[n:]
	switch {
	case content == "$$":
		fence, info = "$$", ""
	case content == `\[`:
		fence, info = `\]`, ""
	case n < 3 || strings.Contains(info, "`"):
		return false
	}
	language, _, _ := strings.Cut(text.Line(info, 24), " ")
	nests := strings.EqualFold(language, "markdown") || strings.EqualFold(language, "md")
	r.code = codeBlock{open: true, fence: fence, indent: indentOf(line), nests: nests}
	if language != "" {
		r.code.lexer = lexers.Get(language)
		language = " " + language + " "
	}
	if r.itemIsEmpty() {
		r.emit("")
	}
	r.codeRule("──" + language)
	return true
}

func (r *Renderer) codeLine(line string) {
	c, content := &r.code, strings.TrimSpace(line)
	n := run(content, c.fence[0])
	switch {
	case c.isFormula():
		if strings.Contains(content, c.fence) {
			if content != c.fence {
				r.emitBare(content)
			}
			r.endCode()
			return
		}
	case n < len(c.fence) || indentOf(line) >= c.indent+4:
	case n < len(content):
		if c.nests && !strings.Contains(content[n:], "`") {
			c.inner++
		}
	case c.inner > 0:
		c.inner--
	default:
		r.endCode()
		return
	}
	r.emitBare(c.highlight(unindent(line, c.indent)))
}

func (c *codeBlock) isFormula() bool { return c.fence == "$$" || c.fence == `\]` }

func (r *Renderer) endCode() {
	if r.code.open {
		r.codeRule("")
		r.code = codeBlock{}
	}
}

func (r *Renderer) codeRule(start string) {
	fill := max(0, min(r.Width, ruleWidth)-styled.Width(start))
	r.emitBare(styled.Faint.Render(start + strings.Repeat("─", fill)))
}

func (c *codeBlock) highlight(line string) (row string) {
	if c.lexer == nil || len(line) > maxHighlight || line == "" {
		return line
	}
	defer func() {
		if recover() != nil { // how chroma reports a pattern that timed out
			row, c.lexer = line, nil
		}
	}()
	// Many lexers know a comment or string only by its end, so one is supplied.
	const endings = "*/`\"\"\"'''-->\n"
	tokens, err := c.lexer.Tokenise(nil, c.opening+line+"\n"+endings)
	if err != nil {
		return line
	}
	var spans styled.Text
	start, end, at := len(c.opening), len(c.opening)+len(line), 0
	for token := range tokens {
		next := at + len(token.Value)
		if from, to := max(at, start), min(next, end); from < to {
			spans = append(spans, styled.Span{Style: tokenStyle(token.Type), Text: line[from-start : to-start]})
		}
		if at = next; at <= end {
			continue
		}
		// This token holds the newline.
		switch stillOpen := token.Type.InSubCategory(chroma.LiteralString) || token.Type.InCategory(chroma.Comment) && at > end+1; {
		case !stillOpen:
			c.opening = ""
		case c.opening == "":
			c.opening = line + "\n"
		}
		return spans.String()
	}
	return line
}

func tokenStyle(t chroma.TokenType) styled.Style {
	switch {
	case t == chroma.KeywordType, t == chroma.KeywordConstant, t == chroma.NameAttribute, t == chroma.GenericSubheading, t.InSubCategory(chroma.LiteralNumber):
		return styled.Cyan
	case t.InCategory(chroma.Keyword), t == chroma.OperatorWord, t == chroma.CommentPreproc:
		return styled.Magenta
	case t.InCategory(chroma.Comment), t == chroma.GenericPrompt:
		return styled.Faint
	case t.InSubCategory(chroma.LiteralString), t == chroma.GenericInserted:
		return styled.Green
	case t == chroma.NameFunction, t == chroma.NameClass, t == chroma.NameBuiltin, t == chroma.NameTag, t == chroma.NameDecorator:
		return styled.Blue
	case t == chroma.GenericDeleted:
		return styled.Red
	case t == chroma.GenericHeading:
		return styled.Bold
	}
	return styled.Plain
}
