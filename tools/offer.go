package tools

import (
	"slices"
	"sync"

	"github.com/goagent/go-agent/internal/rank"
)

const (
	// Past either limit, definitions crowd out the conversation and models choose badly.
	maxOffered      = 40
	maxOfferedBytes = 48 << 10
	// maxCore is how many compiled-in tools are shown when they alone pass a limit.
	maxCore = 12
	// maxFound keeps a request under the 128 tools that some providers take.
	maxFound = 80
)

// Offer returns the tools to show a model. found holds the [Output.Tools] of the
// conversation so far.
//
// Up to 40 tools, with 48 KiB of definitions, are all shown. Of more, a model
// sees the compiled-in ones, find_tools, and then what it has found, in that
// order, so that each request starts as the last one did. A compiled-in tool
// named find_tools takes the place of the usual one.
func (r *Registry) Offer(found []string) []Tool {
	c := r.catalogue()
	var later []*entry
	for _, name := range found {
		e := r.lookup(name)
		if e == nil || e.Unavailable != "" || slices.Contains(c.upFront, e) || slices.Contains(later, e) {
			continue
		}
		if len(later) == maxFound { // half at once, as every drop costs the provider's prompt cache
			later = later[maxFound/2:]
		}
		later = append(later, e)
	}
	return toolsOf(slices.Concat(c.upFront, later))
}

// A catalogue is what follows from the registry's tools, until they change.
type catalogue struct {
	usable  []*entry
	upFront []*entry
	finder  *entry // nil if every tool is up front
	index   func() *rank.Index
}

func (r *Registry) catalogue() *catalogue {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.derived != nil {
		return r.derived
	}
	c := &catalogue{usable: slices.DeleteFunc(slices.Clone(r.entries), func(e *entry) bool { return e.Unavailable != "" })}
	c.index = sync.OnceValue(c.buildIndex)
	c.upFront = c.usable
	if tooMany(c.usable) {
		c.upFront = slices.DeleteFunc(slices.Clone(c.usable), func(e *entry) bool { return e.Source != "" || e.Name == finderName })
		if tooMany(c.upFront) {
			c.upFront = c.upFront[:min(maxCore, len(c.upFront))]
		}
		if c.finder = r.byName[finderName]; c.finder == nil {
			c.finder = newEntry(r.newFinder(c))
		}
		c.upFront = append(c.upFront, c.finder)
	}
	r.derived = c
	return c
}

func tooMany(entries []*entry) bool {
	size := 0
	for _, e := range entries {
		size += len(e.Description) + len(e.Schema)
	}
	return len(entries) > maxOffered || size > maxOfferedBytes
}
