package declared

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/internal/version"
)

const (
	indexFormat   = "declared 1"
	indexLifetime = 30 * 24 * time.Hour
	fewFiles      = 4 // too few to be worth an index
)

// A summary is what it takes to offer a tool; the rest of its file is parsed at
// the first call. It leaves out every part where a key may be written.
type summary struct {
	Name        string
	Description string
	Schema      json.RawMessage
	Required    []string      `json:",omitempty"`
	Variables   []string      `json:",omitempty"`
	IsCommand   bool          `json:",omitempty"`
	ReadOnly    bool          `json:",omitempty"`
	Timeout     time.Duration `json:",omitempty"`
	Cache       time.Duration `json:",omitempty"`
	Retries     int           `json:",omitempty"`
}

// An index remembers a folder's summaries by each file's name and content,
// because parsing YAML costs many times more than reading it.
type index struct {
	store     *cache.Cache // nil if nothing is kept
	key       string
	old, used map[string]*summary // nil for a data file
	added     bool
}

func openIndex(cacheDir, dir string, files int) *index {
	x := &index{used: map[string]*summary{}}
	if cacheDir == "" || files <= fewFiles {
		return x
	}
	x.store, x.key = &cache.Cache{Dir: cacheDir}, indexFormat+" "+version.Get()+" "+dir
	if data, ok := x.store.Get(x.key); ok && json.Unmarshal(data, &x.old) != nil {
		x.old = nil
	}
	return x
}

func (x *index) summary(key string, open func() (*runner, error)) (*summary, error) {
	s, known := x.old[key]
	if !known {
		r, err := open()
		if err == nil {
			s = summarise(r.File)
		} else if !errors.Is(err, errData) {
			return nil, err
		}
		x.added = true
	}
	if x.used[key] = s; s == nil {
		return nil, errData
	}
	return s, nil
}

func summarise(f *File) *summary {
	s := &summary{
		Name: f.Name, Description: f.Description, Schema: f.schema(), IsCommand: f.HTTP == nil,
		ReadOnly: f.ReadOnly, Timeout: f.Timeout, Cache: f.Cache, Retries: f.Retries,
	}
	s.Required, s.Variables = f.Variables()
	return s
}

func (x *index) save() {
	if x.store == nil || !x.added && len(x.used) == len(x.old) {
		return
	}
	// Not json.Marshal, whose escapes would make a schema differ from its first load.
	if data, err := text.JSON(x.used); err == nil {
		x.store.Put(x.key, data, indexLifetime)
	}
}
