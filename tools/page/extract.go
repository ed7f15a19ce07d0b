package page

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/goagent/go-agent/internal/text"
)

// extract returns HTML as Markdown, and other text as it is.
func extract(body []byte, contentType string, u *url.URL) (string, error) {
	if len(body) == 0 {
		return "", nil
	}
	sniffed := http.DetectContentType(body)
	if isUnlabelled(contentType) {
		contentType = mediaType(sniffed)
	}
	// Servers mislabel downloads. Only the sniffer's surest verdicts overrule them.
	if kind := mediaType(sniffed); kind == "application/pdf" || bytes.IndexByte(body, 0) >= 0 && !strings.HasPrefix(kind, "text/") {
		contentType = kind
	}
	if err := refuseBinary(contentType); err != nil {
		return "", err
	}
	if strings.Contains(mediaType(contentType), "html") {
		return markdown(body, u)
	}
	_, parameters, _ := mime.ParseMediaType(contentType)
	if parameters["charset"] == "" {
		return text.Decode(body)
	}
	decoder, err := charset.NewReaderLabel(parameters["charset"], bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	decoded, err := io.ReadAll(decoder)
	return string(decoded), err
}

func mediaType(contentType string) string {
	kind, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(kind))
}

func isUnlabelled(contentType string) bool {
	return contentType == "" || strings.HasSuffix(mediaType(contentType), "/octet-stream")
}

func refuseBinary(contentType string) error {
	kind := mediaType(contentType)
	for _, ending := range []string{"json", "/xml", "+xml", "yaml", "toml", "javascript", "/x-sh"} {
		if strings.HasSuffix(kind, ending) {
			return nil
		}
	}
	switch {
	case strings.HasPrefix(kind, "text/"):
		return nil
	case kind == "application/pdf":
		return fmt.Errorf("it is a PDF (%s), and only HTML, JSON and text can be read", kind)
	}
	return fmt.Errorf("it is a binary file (%s), and only HTML, JSON and text can be read", text.Line(kind, 100))
}

// markdown returns the main text of a page, whose encoding readability detects.
func markdown(body []byte, u *url.URL) (string, error) {
	parser := readability.NewParser()
	parser.KeepClasses = true // they name a code block's language
	article, err := parser.Parse(bytes.NewReader(body), u)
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

func renderCell(ctx converter.Context, w converter.Writer, cell *html.Node) converter.RenderStatus {
	ctx.RenderChildNodes(ctx, w, cell)
	_ = w.WriteByte(' ') // to a buffer
	return converter.RenderSuccess
}
