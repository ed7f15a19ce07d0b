package history

import (
	"bytes"
	"os"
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
	all, err := s.scan()
	hits := make([]Hit, len(all))
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		wg.Go(func() {
			for i := first; i < len(all) && len(words) > 0; i += workers {
				hits[i] = s.match(all[i], words)
			}
		})
	}
	wg.Wait()
	return slices.DeleteFunc(hits, func(h Hit) bool { return h.ID == "" }), err
}

func (s *Store) match(summary Summary, words []string) Hit {
	data, _ := os.ReadFile(s.path(summary.ID))
	lower := bytes.ToLower(data)
	for _, word := range words { // rules out most files before the costly parse
		if quoted, _ := text.JSON(word); !bytes.Contains(lower, quoted[1:len(quoted)-1]) {
			return Hit{}
		}
	}
	c, err := parse(summary.ID, data)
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
	summary.Title = text.Clean(c.Title)
	before, _, _ := strings.Cut(folded, words[0])
	return Hit{summary, excerpt(said.String(), utf8.RuneCountInString(before))}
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
