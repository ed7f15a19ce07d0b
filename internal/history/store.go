package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
)

const (
	extension  = ".jsonl"
	latestFile = "latest"
)

// ErrNotFound is wrapped by the error for a conversation that is not stored.
var ErrNotFound = errors.New("no stored conversation")

// A Store is a folder of conversations.
type Store struct {
	Dir string
	// Redact, if set, masks secrets in what is about to be written.
	Redact func(string) string
}

func (s *Store) path(id string) string { return filepath.Join(s.Dir, id+extension) }

func (s *Store) exists(id string) bool {
	_, err := os.Stat(s.path(id))
	return err == nil && id == filepath.Base(id)
}

// Latest returns the id of the conversation that was last asked something.
func (s *Store) Latest() (string, error) {
	data, _ := os.ReadFile(filepath.Join(s.Dir, latestFile))
	if id, _, _ := strings.Cut(string(data), "\n"); s.exists(id) {
		return id, nil
	}
	newest, err := s.List(1)
	if len(newest) == 0 {
		return "", cmp.Or(err, ErrNotFound)
	}
	return newest[0].ID, nil
}

// Find returns the one id that is, starts with or ends with part.
func (s *Store) Find(part string) (string, error) {
	const shortest = 4 // or "remove 3" would take any conversation whose id ends so
	if s.exists(part) {
		return part, nil
	}
	ids, err := s.ids()
	if err != nil {
		return "", err
	}
	lower := strings.ToLower(part)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return len(part) < shortest || !strings.HasPrefix(id, lower) && !strings.HasSuffix(id, lower)
	})
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("%w has the id %q; 'agent history list' shows them", ErrNotFound, part)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%d conversations match %q, such as %s and %s; give more of the id", len(ids), part, ids[0], ids[1])
}

// Load reads the conversation that [Store.Find] finds.
func (s *Store) Load(id string) (*Conversation, error) {
	id, err := s.Find(id)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(s.path(id))
	if err != nil {
		return nil, err
	}
	c, err := parse(id, data)
	if info, _ := os.Stat(s.path(id)); err == nil && info != nil {
		c.Updated = info.ModTime()
	}
	return c, err
}

// Remove deletes a conversation, given its whole id.
func (s *Store) Remove(id string) error { return os.Remove(s.path(id)) }

// List returns the n most recently changed conversations, or for zero all.
func (s *Store) List(n int) ([]Summary, error) {
	all, err := s.scan()
	if n > 0 {
		all = all[:min(n, len(all))]
	}
	lines := bufio.NewReaderSize(nil, 1024)
	for i := range all {
		if f, err := os.Open(s.path(all[i].ID)); err == nil {
			var h header
			lines.Reset(f)
			line, _ := lines.ReadSlice('\n')
			_ = json.Unmarshal(line, &h) // a torn header leaves the title empty
			all[i].Title = text.Clean(h.Title)
			f.Close()
		}
	}
	return all, err
}

// ids returns every conversation's, in no order.
func (s *Store) ids() (ids []string, err error) {
	dir, err := os.Open(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if id, ours := strings.CutSuffix(name, extension); ours {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// scan returns every conversation, newest first, without its title.
func (s *Store) scan() ([]Summary, error) {
	ids, err := s.ids()
	all := make([]Summary, 0, len(ids))
	for _, id := range ids {
		if info, err := os.Stat(s.path(id)); err == nil {
			all = append(all, Summary{ID: id, Updated: info.ModTime()})
		}
	}
	slices.SortFunc(all, newestFirst)
	return all, err
}

func newestFirst(a, b Summary) int {
	return cmp.Or(b.Updated.Compare(a.Updated), strings.Compare(b.ID, a.ID))
}

// readInto returns what can be read of a file, in a buffer that serves many.
func (s *Store) readInto(buf *bytes.Buffer, id string) []byte {
	buf.Reset()
	// O_NONBLOCK means nothing to a file, but spares os four system calls of nine.
	if f, err := os.OpenFile(s.path(id), os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		defer f.Close()
		_, _ = buf.ReadFrom(f)
	}
	return buf.Bytes()
}

// Prompts returns up to n of the latest things that the user typed, oldest
// first. It reads many files, so call it off a screen's goroutine.
func (s *Store) Prompts(n int) (prompts []string) {
	all, _ := s.scan()
	var file bytes.Buffer
	for _, c := range all[:min(n, len(all))] {
		for _, line := range slices.Backward(bytes.Split(s.readInto(&file, c.ID), []byte("\n"))) {
			// A full parse would decode every attachment.
			if typed := gjson.GetBytes(line, "typed").Str; typed != "" && len(prompts) < n && !slices.Contains(prompts, typed) {
				prompts = append(prompts, typed)
			}
		}
		if len(prompts) == n {
			break
		}
	}
	slices.Reverse(prompts)
	return prompts
}
