package history

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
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
	if s.exists(part) {
		return part, nil
	}
	all, err := s.scan()
	if err != nil {
		return "", err
	}
	lower := strings.ToLower(part)
	all = slices.DeleteFunc(all, func(c Summary) bool {
		return part == "" || !strings.HasPrefix(c.ID, lower) && !strings.HasSuffix(c.ID, lower)
	})
	switch len(all) {
	case 0:
		return "", fmt.Errorf("%w has the id %q; 'agent history list' shows them", ErrNotFound, part)
	case 1:
		return all[0].ID, nil
	}
	return "", fmt.Errorf("%d conversations match %q, such as %s and %s; give more of the id", len(all), part, all[0].ID, all[1].ID)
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

// scan returns every conversation, newest first, without its title.
func (s *Store) scan() ([]Summary, error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := make([]Summary, 0, len(entries))
	for _, entry := range slices.Backward(entries) {
		id, ours := strings.CutSuffix(entry.Name(), extension)
		if info, err := entry.Info(); ours && err == nil {
			all = append(all, Summary{ID: id, Updated: info.ModTime()})
		}
	}
	slices.SortStableFunc(all, func(a, b Summary) int { return b.Updated.Compare(a.Updated) })
	return all, nil
}

// Prompts returns up to n of the latest things that the user typed, oldest
// first. It reads many files, so call it off a screen's goroutine.
func (s *Store) Prompts(n int) []string {
	const longest = 16 << 10 // more than this was piped or attached
	all, _ := s.scan()
	var prompts []string
	for _, summary := range all[:min(n, len(all))] {
		c, err := s.Load(summary.ID)
		if err != nil {
			continue
		}
		for _, turn := range slices.Backward(c.Turns) {
			m := turn.Messages[0]
			if m.Role == llm.RoleUser && !m.Notes.Generated && len(m.Text) <= longest && !slices.Contains(prompts, m.Text) && len(prompts) < n {
				prompts = append(prompts, m.Text)
			}
		}
		if len(prompts) == n {
			break
		}
	}
	slices.Reverse(prompts)
	return prompts
}
