package history

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// NewID returns an id that sorts by time. All ids have one length.
func NewID() string { return time.Now().Format("20060102-150405-") + RandomName() }

// RandomName returns a name for a turn.
func RandomName() string {
	const letters = "abcdefghijklmnopqrstuvwxyz234567"
	name := make([]byte, 6)
	for i := range name {
		name[i] = letters[rand.N(len(letters))]
	}
	return string(name)
}

// Append adds a record to a conversation, making its file if there is none.
func (s *Store) Append(c Summary, r Record) error {
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(s.path(c.ID), flags, 0o600)
	if errors.Is(err, os.ErrNotExist) {
		if err = os.MkdirAll(s.Dir, 0o700); err == nil {
			f, err = os.OpenFile(s.path(c.ID), flags, 0o600)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(s.write(f, c.Title, r), f.Close())
}

func (s *Store) write(f *os.File, title string, r Record) error {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var lines strings.Builder
	last := make([]byte, 1)
	if size == 0 {
		first, _ := text.JSON(header{formatVersion, r.Time, title}) // a time that cannot be encoded fails below
		lines.Write(append(first, '\n'))
	} else if _, err := f.ReadAt(last, size-1); err != nil || last[0] != '\n' {
		lines.WriteByte('\n') // so that a torn line does not spoil this one
	}
	if err := encode(&lines, r); err != nil {
		return err
	}
	lines.WriteByte('\n')
	_, err = f.WriteString(s.Mask(lines.String()))
	return err
}

// encode adds r's JSON to b. A long text goes in pieces, in place of a stand-in:
// given megabytes at once, encoding/json allocates eight times as much.
func encode(b *strings.Builder, r Record) error {
	const pieceSize = 32 << 10
	var long string
	if r.Message != nil && len(r.Message.Text) > pieceSize {
		r.Message = new(*r.Message)
		long, r.Message.Text = r.Message.Text, "?"
	}
	line, err := text.JSON(r)
	if err != nil || long == "" {
		b.Write(line)
		return err
	}
	before, after, _ := bytes.Cut(line, []byte(`"text":"?`))
	b.Grow(len(line) + len(long) + len(long)/8)
	b.Write(before)
	b.WriteString(`"text":"`)
	for long != "" {
		// Bytes that are not UTF-8 may have no whole character to end at.
		piece := cmp.Or(text.Head(long, pieceSize), long[:min(len(long), pieceSize)])
		quoted, _ := text.JSON(piece) // a string always encodes
		b.Write(quoted[1 : len(quoted)-1])
		long = long[len(piece):]
	}
	b.Write(after)
	return nil
}

// Mask applies Redact, if there is one.
func (s *Store) Mask(text string) string {
	if s == nil || s.Redact == nil {
		return text
	}
	return s.Redact(text)
}

// MarkLatest makes id the conversation that [Store.Latest] finds without a search.
func (s *Store) MarkLatest(id string) error {
	// Overwritten in place: truncating or renaming would make the disk flush.
	f, err := os.OpenFile(filepath.Join(s.Dir, latestFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(id + "\n")
	return errors.Join(err, f.Close())
}
