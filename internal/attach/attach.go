// Package attach puts files and piped input into a user's message.
package attach

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// MaxSize limits, in bytes, one message's files together, and all that is piped in.
const MaxSize = 32 << 20

// Message returns the user's prompt followed by each file, under its name.
func Message(prompt string, paths []string) (llm.Message, error) {
	m := llm.User(prompt)
	total := 0
	for _, path := range paths {
		data, err := files.Read(path, MaxSize)
		if err != nil {
			return m, fmt.Errorf("cannot attach a file: %w", err)
		}
		if total += len(data); total > MaxSize {
			return m, fmt.Errorf("cannot attach %s: together the files are %w of %s; send fewer", path, files.ErrTooLarge, text.Size(MaxSize))
		}
		if err := add(&m, data, func(s string) string { return "File " + path + ":\n" + text.Fence("", s) }); err != nil {
			return m, fmt.Errorf("cannot attach %s: %w", path, err)
		}
	}
	return m, nil
}

// Piped adds what came on standard input to m, as it is.
func Piped(m *llm.Message, data []byte) error {
	return add(m, data, func(s string) string { return s })
}

func add(m *llm.Message, data []byte, frame func(string) string) error {
	kind := http.DetectContentType(data)
	s, err := text.Decode(data)
	switch {
	case err != nil && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		m.Images = append(m.Images, llm.Image{MediaType: kind, Data: data})
	case kind == "application/pdf":
		return errors.New("it is a PDF; convert it to text first, as with pdftotext")
	case err != nil:
		return fmt.Errorf("it is not a PNG, JPEG, GIF or WebP image, and %w", err)
	default:
		if s = frame(s); strings.TrimSpace(s) != "" {
			if m.Text != "" {
				m.Text += "\n\n"
			}
			m.Text += s
		}
	}
	return nil
}
