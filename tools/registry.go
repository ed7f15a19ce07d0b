package tools

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
)

// A Registry holds tools in the order in which they were added. It is safe for
// concurrent use, and the zero value is an empty one.
type Registry struct {
	mu      sync.RWMutex
	entries []*entry
	byName  map[string]*entry
	allowed []string
	results cache.Cache
	derived *catalogue // nil until it is needed, and after a change
}

type entry struct {
	Tool
	// Compiled at the first call, so that a tool that is not used costs nothing.
	checker func() (*schema.Checker, error)
}

func newEntry(t Tool) *entry {
	e := &entry{Tool: t}
	e.checker = sync.OnceValues(func() (*schema.Checker, error) { return schema.Compile(e.Schema) })
	return e
}

// NewRegistry returns a registry of the given tools. It panics where
// [Registry.Add] would fail.
func NewRegistry(tools ...Tool) *Registry {
	r := new(Registry)
	for _, t := range tools {
		if err := r.Add(t); err != nil {
			panic("tools.NewRegistry: " + err.Error())
		}
	}
	return r
}

// Add registers a tool, unless its name is invalid or in use.
func (r *Registry) Add(t Tool) error {
	if err := CheckName(t.Name); err != nil {
		return err
	}
	if t.Func == nil && t.Unavailable == "" {
		return fmt.Errorf("tool %s has no Func", t.Name)
	}
	if len(t.Schema) == 0 {
		t.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName[t.Name] != nil || t.Name == finderName && t.Source != "" {
		return fmt.Errorf("the name %s is in use; give this tool another", t.Name)
	}
	if r.byName == nil {
		r.byName = map[string]*entry{}
	}
	e := newEntry(t)
	r.byName[t.Name] = e
	r.entries, r.derived = append(r.entries, e), nil
	return nil
}

// RemoveFunc takes out the tools for which remove returns true.
func (r *Registry) RemoveFunc(remove func(Tool) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = slices.DeleteFunc(r.entries, func(e *entry) bool {
		if !remove(e.Tool) {
			return false
		}
		delete(r.byName, e.Name)
		r.derived = nil
		return true
	})
}

// Get returns the named tool, or an error that names the nearest ones.
func (r *Registry) Get(name string) (Tool, error) {
	e, err := r.entry(name)
	if err != nil {
		return Tool{}, err
	}
	return e.Tool, nil
}

func (r *Registry) lookup(name string) *entry {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byName[name]
}

func (r *Registry) entry(name string) (*entry, error) {
	if e := r.lookup(name); e != nil {
		return e, nil
	}
	if finder := r.catalogue().finder; finder != nil && name == finderName {
		return finder, nil
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	names := make([]string, len(r.entries))
	for i, e := range r.entries {
		names[i] = e.Name
	}
	return nil, fmt.Errorf("there is no tool %q; %s", text.Line(name, 100), text.Suggest(name, names))
}

// All returns every tool, the unavailable ones too.
func (r *Registry) All() []Tool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return toolsOf(r.entries)
}

func toolsOf(entries []*entry) []Tool {
	all := make([]Tool, len(entries))
	for i, e := range entries {
		all[i] = e.Tool
	}
	return all
}

// Allow lets the tools that match any of the globs run without approval.
func (r *Registry) Allow(globs ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allowed = append(r.allowed, globs...)
}

// Allowed reports whether [Registry.Allow] covers the name.
func (r *Registry) Allowed(name string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return Match(r.allowed, name)
}

// CacheIn keeps the results of tools that ask for a cache in dir instead of in
// memory, so that they outlive the process. Call it before the first run.
func (r *Registry) CacheIn(dir string) { r.results.Dir = dir }

// Match reports whether a tool's name matches any of the globs, such as "get_*".
func Match(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}

// CheckName returns an error for a name that some provider would refuse.
func CheckName(name string) error {
	starts := func(r rune) bool { return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
	foreign := func(r rune) bool { return !starts(r) && r != '-' && (r < '0' || r > '9') }
	if name == "" || len(name) > 64 || !starts(rune(name[0])) || strings.ContainsFunc(name, foreign) {
		return fmt.Errorf("%q cannot name a tool: use up to 64 of a-z, A-Z, 0-9, _ and -, starting with a letter", text.Line(name, 100))
	}
	return nil
}
