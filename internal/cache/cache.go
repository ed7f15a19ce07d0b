// Package cache keeps values for a lifetime, on disk or in memory. A cache is
// never the reason for a failure: what cannot be read or written is a miss.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/files"
)

const (
	maxInMemory = 1024
	// On disk a value follows its expiry in Unix milliseconds and its checksum.
	headerSize = 8 + 4
)

// A Cache is safe for concurrent use, by several processes too. The zero value
// keeps its entries in memory.
type Cache struct {
	// Dir, if set, holds the entries instead, one private file each.
	Dir string

	mu      sync.Mutex
	memory  map[string]entry
	flights map[string]*flight
}

type entry struct {
	value   []byte
	expires time.Time
}

type flight struct {
	done      chan struct{}
	value     []byte
	err       error
	abandoned bool
}

// Get returns the value under key, if it is still fresh.
func (c *Cache) Get(key string) ([]byte, bool) {
	var e entry
	if c.Dir != "" {
		e = read(c.path(key))
	} else {
		c.mu.Lock()
		e = c.memory[key]
		c.mu.Unlock()
	}
	if !time.Now().Before(e.expires) {
		return nil, false
	}
	return e.value, true
}

// Put keeps value under key for the lifetime. A zero lifetime forgets the key.
func (c *Cache) Put(key string, value []byte, lifetime time.Duration) {
	expires := time.Now().Add(lifetime)
	if c.Dir != "" {
		data := binary.BigEndian.AppendUint64(nil, uint64(expires.UnixMilli()))
		data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(value))
		_ = files.WriteCache(c.path(key), append(data, value...))
		c.sweep()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.memory == nil {
		c.memory = map[string]entry{}
	}
	for victim := range c.memory { // map order makes this a random eviction
		if len(c.memory) < maxInMemory {
			break
		}
		delete(c.memory, victim)
	}
	c.memory[key] = entry{value, expires}
}

// Do returns the value under key, or calls fill and keeps what it gives.
// Callers with the same key share one call. Errors are shared but not kept.
func (c *Cache) Do(ctx context.Context, key string, lifetime time.Duration, fill func() ([]byte, error)) ([]byte, error) {
	for {
		f, first := c.join(key)
		if first {
			defer c.land(key, f)
			var hit bool
			if f.value, hit = c.Get(key); !hit {
				if f.value, f.err = fill(); f.err == nil {
					c.Put(key, f.value, lifetime)
				}
			}
			f.abandoned = f.err != nil && ctx.Err() != nil
			return f.value, f.err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-f.done:
			if !f.abandoned { // one caller's cancellation must not fail the others
				return f.value, f.err
			}
		}
	}
}

func (c *Cache) join(key string) (f *flight, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f := c.flights[key]; f != nil {
		return f, false
	}
	if c.flights == nil {
		c.flights = map[string]*flight{}
	}
	f = &flight{done: make(chan struct{}), abandoned: true} // stays so if fill panics
	c.flights[key] = f
	return f, true
}

func (c *Cache) land(key string, f *flight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.flights, key)
	close(f.done)
}

// path hashes the key, which may hold a secret.
func (c *Cache) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(c.Dir, hex.EncodeToString(sum[:16])+".entry")
}

func read(path string) entry {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < headerSize || binary.BigEndian.Uint32(data[8:]) != crc32.ChecksumIEEE(data[headerSize:]) {
		return entry{}
	}
	return entry{data[headerSize:], time.UnixMilli(int64(binary.BigEndian.Uint64(data)))}
}

// sweep now and then removes expired files from a sample of the folder, so that
// it neither grows without end nor costs a write more as it grows.
func (c *Cache) sweep() {
	const oneIn, sample = 32, 128
	if rand.N(oneIn) != 0 {
		return
	}
	dir, err := os.Open(c.Dir)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(16 * sample)
	rand.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names[:min(sample, len(names))] {
		if path := filepath.Join(c.Dir, name); filepath.Ext(name) == ".entry" && time.Now().After(read(path).expires) {
			_ = os.Remove(path)
		}
	}
}
