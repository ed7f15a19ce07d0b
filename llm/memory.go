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
	const lifetime = 30 * 24 * time.Hour // servers do get mended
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
