package history

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// NewID returns an id that sorts by time. All ids have one length.
func NewID() string { return time.Now().Format("20060102-150405-") + RandomName() }

// RandomName returns a name for a turn.
func RandomName() string { return strings.ToLower(rand.Text()[:6]) }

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
	line, err := text.JSON(r)
	if err != nil {
		return err
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var before string
	last := make([]byte, 1)
	if size == 0 {
		first, _ := text.JSON(header{formatVersion, r.Time, title}) // its time encoded above
		before = string(first) + "\n"
	} else if _, err := f.ReadAt(last, size-1); err != nil || last[0] != '\n' {
		before = "\n" // so that a torn line does not spoil this one
	}
	_, err = f.WriteString(s.Mask(before + string(line) + "\n"))
	return err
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
