package page

import (
	"bytes"
	"io"
	"net/url"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/go-shiori/dom"
	"golang.org/x/net/html"

	"github.com/goagent/go-agent/internal/text"
)

// utf8Evidence ends every page. Readability's detector is sure of UTF-8 only from
// four characters beyond ASCII, and takes English with a lone "é" for Latin-1.
// These bytes are valid in the legacy encodings too, so they do not count against those.
const utf8Evidence = "<!--©©©-->"

// markdown returns the main text of a page, whose encoding readability's parser detects.
func markdown(body []byte, u *url.URL) (string, error) {
	doc, err := dom.Parse(io.MultiReader(bytes.NewReader(body), strings.NewReader(utf8Evidence)))
	if err != nil {
		return "", err
	}
	flatten(doc, 0)
	parser := readability.NewParser()
	parser.KeepClasses = true // they name a code block's language
	article, err := parser.ParseAndMutate(doc, baseURL(doc, u))
	if err != nil || article.Node == nil {
		return "", err
	}
	tame(article.Node, 0, maxCells)
	conv := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithHeaderPromotion(true),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve))))
	conv.Register.TagType("img", converter.TagTypeRemove, converter.PriorityEarly) // the model cannot see them
	for _, cell := range []string{"td", "th"} {                                    // or they run together where a table cannot be drawn
		conv.Register.RendererFor(cell, converter.TagTypeBlock, renderCell, converter.PriorityLate)
	}
	converted, err := conv.ConvertNode(article.Node)
	content := string(bytes.TrimSpace(converted))
	if title := text.Line(article.Title(), 300); content != "" && title != "" {
		content = "# " + title + "\n\n" + content
	}
	return content, err
}

// baseURL returns what a page's links are relative to. Readability ignores <base>.
func baseURL(doc *html.Node, page *url.URL) *url.URL {
	if element := dom.QuerySelector(doc, "base[href]"); element != nil {
		if u, err := page.Parse(strings.TrimSpace(dom.GetAttribute(element, "href"))); err == nil {
			return u
		}
	}
	return page
}

func renderCell(ctx converter.Context, w converter.Writer, cell *html.Node) converter.RenderStatus {
	ctx.RenderChildNodes(ctx, w, cell)
	_ = w.WriteByte(' ') // to a buffer
	return converter.RenderSuccess
}
