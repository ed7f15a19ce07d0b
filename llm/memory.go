package llm

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/cache"
)

// memory holds the changes that one model at one endpoint needs.
type memory struct {
	store cache.Cache
	key   string

	load  sync.Once
	mu    sync.Mutex
	known changes // never altered in place
}

// Forget drops all that was learnt of what the provider refuses, in [Config].CacheDir
// too, so that the next request is sent in its plain form.
func (c *Client) Forget() {
	c.memory.recall()
	c.memory.keep(nil)
}

func (m *memory) recall() changes {
	m.load.Do(func() {
		stored, _ := m.store.Get(m.key)
		for line := range strings.Lines(string(stored)) {
			m.known = append(m.known, change(strings.TrimSpace(line)))
		}
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.known
}

func (m *memory) keep(cs changes) {
	lifetime := 30 * 24 * time.Hour // servers do get mended
	if cs.has(noTools) || cs.has(noImages) {
		lifetime = time.Hour // these cost the most, and a restart with other flags mends them
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Equal(cs, m.known) {
		return
	}
	m.known = cs
	var lines []byte
	for _, c := range cs {
		lines = append(append(lines, c...), '\n')
	}
	m.store.Put(m.key, lines, lifetime)
}
