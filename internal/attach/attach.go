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

// A Set is what one message carries beside its prompt. Its methods return a new
// set, so a message that is refused leaves the old one to try again with.
type Set struct {
	paths  []string
	size   int // of the files
	texts  []string
	images []llm.Image
}

// WithFiles adds files, each under its name. A path is read only once, as it may
// be a pipe, such as a shell's <(command).
func (s Set) WithFiles(paths ...string) (Set, error) {
	for _, path := range paths {
		if slices.Contains(s.paths, path) {
			continue
		}
		data, err := files.Read(path, MaxSize)
		if err != nil {
			return Set{}, fmt.Errorf("cannot attach a file: %w", err)
		}
		if s.size += len(data); s.size > MaxSize {
			return Set{}, fmt.Errorf("cannot attach %s: together the files are %w of %s; send fewer", path, files.ErrTooLarge, text.Size(MaxSize))
		}
		s.paths = append(slices.Clip(s.paths), path)
		if s, err = s.with(data, func(content string) string { return "File " + path + ":\n" + text.Fence("", content) }); err != nil {
			return Set{}, fmt.Errorf("cannot attach %s: %w", path, err)
		}
	}
	return s, nil
}

// WithPiped adds what came on standard input, as it is.
func (s Set) WithPiped(data []byte) (Set, error) {
	return s.with(data, func(content string) string { return content })
}

func (s Set) with(data []byte, frame func(string) string) (Set, error) {
	kind := http.DetectContentType(data)
	content, err := text.Decode(data)
	switch {
	case err != nil && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		s.images = append(slices.Clip(s.images), llm.Image{MediaType: kind, Data: data})
	case kind == "application/pdf":
		return Set{}, errors.New("it is a PDF; convert it to text first, as with pdftotext")
	case err != nil:
		return Set{}, fmt.Errorf("it is not a PNG, JPEG, GIF or WebP image, and %w", err)
	default:
		s.texts = append(slices.Clip(s.texts), frame(content))
	}
	return s, nil
}

// Message returns the prompt followed by all that is attached.
func (s Set) Message(prompt string) llm.Message {
	parts := slices.DeleteFunc(append([]string{prompt}, s.texts...), func(part string) bool { return strings.TrimSpace(part) == "" })
	return llm.Message{Role: llm.RoleUser, Text: strings.Join(parts, "\n\n"), Images: s.images}
}
