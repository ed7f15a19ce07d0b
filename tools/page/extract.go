package page

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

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
		decoded, err := text.Decode(body)
		if err != nil {
			return "", errors.New("it is not UTF-8 or UTF-16 text, and the server names no charset")
		}
		return decoded, nil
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
