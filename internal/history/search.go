package history

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/goagent/go-agent/internal/text"
)

// A Hit is a conversation that holds every word of a query.
type Hit struct {
	Summary
	Excerpt string `json:"excerpt"` // around the first word
}

// Search looks through the text of every message, ignoring letter case, and
// returns the newest hit first.
func (s *Store) Search(query string) ([]Hit, error) {
	words := strings.Fields(strings.ToLower(query))
	ids, err := s.ids()
	hits := make([]Hit, len(ids))
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		wg.Go(func() {
			mayMatch := s.sieve(words)
			for i := first; i < len(ids) && len(words) > 0; i += workers {
				if mayMatch(ids[i]) {
					hits[i] = s.match(ids[i], words)
				}
			}
		})
	}
	wg.Wait()
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return h.ID == "" })
	slices.SortFunc(hits, func(a, b Hit) int { return newestFirst(a.Summary, b.Summary) })
	return hits, err
}

// sieve returns a test that rules out most files by their bytes, before the costly
// parse. It is for one goroutine.
func (s *Store) sieve(words []string) func(id string) bool {
	var stored [][]byte
	for _, word := range words {
		quoted, _ := text.JSON(word) // a string always encodes
		stored = append(stored, quoted[1:len(quoted)-1])
	}
	var file bytes.Buffer
	return func(id string) bool {
		lower := bytes.ToLower(s.readInto(&file, id))
		return !slices.ContainsFunc(stored, func(word []byte) bool { return !bytes.Contains(lower, word) })
	}
}

func (s *Store) match(id string, words []string) Hit {
	c, err := s.Load(id)
	if err != nil {
		return Hit{}
	}
	var said strings.Builder
	for _, turn := range c.Turns {
		for _, m := range turn.Messages {
			said.WriteString(m.Text + "\n")
		}
	}
	folded := strings.ToLower(said.String())
	if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(folded, word) }) {
		return Hit{}
	}
	c.Title = text.Clean(c.Title)
	before, _, _ := strings.Cut(folded, words[0])
	return Hit{c.Summary, excerpt(said.String(), utf8.RuneCountInString(before))}
}

// excerpt counts in characters, as lower-casing can change a length in bytes.
func excerpt(s string, at int) string {
	const lead, length = 24, 160
	skip := at - lead
	for i := range s {
		if skip <= 0 {
			if i > 0 {
				return "…" + text.Line(s[i:], length)
			}
			break
		}
		skip--
	}
	return text.Line(s, length)
}
