// Package wasm runs tools that are compiled to WebAssembly, in a sandbox.
//
// A tool is a component or a core module that speaks IronClaw's interface,
// near:agent; package guest makes one from Go. It can do only what its
// capabilities file grants, and never sees a secret. A [Store] installs such
// tools and yields them as ordinary [tools.Tool] values.
//
// Guests run in child processes, so that they can be killed. A child is the
// importing program itself, taken over while this package is initialised. There
// is nothing to set up, and neither main nor the init functions of packages that
// import this one run again. Those of unrelated packages may.
package wasm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/tools"
)

// A Store is a folder of installed tools. Set its fields before its first use;
// after that it is safe for concurrent use.
type Store struct {
	// Dir holds the tools.
	Dir string
	// SecretsDir holds their secrets. Without it, none can be set.
	SecretsDir string
	// CacheDir holds native code, so nobody else may be able to write to it.
	// Without it, each new process compiles its tool again, and rate limits count
	// no other program's requests.
	CacheDir string
	// Settings, if set, returns the user's settings for a tool.
	Settings func(tool string) (Settings, error)
	// Log, if set, gets each tool's log and requests, without secrets.
	Log func(tool, line string)

	workers pool
}

// ErrNotInstalled is wrapped by the error for a name that a store does not hold.
var ErrNotInstalled = errors.New("no sandboxed tool has that name")

const (
	recordVersion = 1
	recordSuffix  = ".jsonl"
)

// A record is all that is needed to offer a tool. Its file has the schema on a
// second line, so that listing tools need not parse it.
type record struct {
	Version     int               `json:"version"`
	Name        string            `json:"name"`
	ID          string            `json:"id"` // random and kept by updates: it ties secrets to this tool, not to its name
	SHA256      string            `json:"sha256"`
	Description string            `json:"description"`
	Grants      grants            `json:"grants"`
	Hints       map[string]string `json:"hints,omitempty"`

	schema json.RawMessage
}

func (s *Store) recordFile(name string) string { return filepath.Join(s.Dir, name+recordSuffix) }

// codeFile has the digest in its name, so that an update takes effect in one step.
func (s *Store) codeFile(r record) string {
	return filepath.Join(s.Dir, r.Name+"."+r.SHA256[:12]+".wasm")
}

func (s *Store) cacheDir(r record) string {
	if s.CacheDir == "" {
		return ""
	}
	return filepath.Join(s.CacheDir, r.SHA256)
}

// requestsFile is empty if there is no cache. Its folder names its format.
func (s *Store) requestsFile(name string) string {
	if s.CacheDir == "" {
		return ""
	}
	return filepath.Join(s.CacheDir, "requests-1", name)
}

func (s *Store) read(name string) (record, error) {
	var r record
	data, err := os.ReadFile(s.recordFile(name))
	if tools.CheckName(name) != nil || errors.Is(err, fs.ErrNotExist) {
		return r, fmt.Errorf("%s: %w", name, ErrNotInstalled)
	} else if err != nil {
		return r, err
	}
	head, schema, _ := bytes.Cut(data, []byte("\n"))
	err = json.Unmarshal(head, &r)
	r.schema = bytes.TrimSpace(schema)
	switch {
	case r.Version > recordVersion:
		return record{}, fmt.Errorf("%s was written by a newer version of this program; upgrade, or install the tool again", s.recordFile(name))
	case err == nil && r.Name != name && strings.EqualFold(r.Name, name): // this file system ignores case
		return r, fmt.Errorf("%s: %w", name, ErrNotInstalled)
	case err != nil || r.Name != name || !isWord(r.ID, "") || !isWord(r.SHA256, "") || len(r.SHA256) != 64 || !gjson.ValidBytes(r.schema):
		return record{}, fmt.Errorf("%s is damaged; install the tool again", s.recordFile(name))
	}
	return r, nil
}

func (s *Store) write(r record) error {
	head, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return files.Write(s.recordFile(r.Name), fmt.Appendf(nil, "%s\n%s\n", head, r.schema))
}

// Tools returns the installed tools, and runs none of their code. One that cannot
// be used is [tools.Tool.Unavailable].
func (s *Store) Tools() ([]tools.Tool, error) {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var list []tools.Tool
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), recordSuffix); ok && tools.CheckName(name) == nil {
			list = append(list, s.tool(name))
		}
	}
	return list, err
}

// Grants lists what an installed tool's capabilities file lets it do.
func (s *Store) Grants(name string) ([]Grant, error) {
	r, err := s.read(name)
	if err != nil {
		return nil, err
	}
	return r.Grants.describe(r.Grants, nil), nil
}

// Remove deletes a tool with its secrets, even if its record is damaged.
func (s *Store) Remove(name string) error {
	r, err := s.read(name)
	switch {
	case err == nil:
		err = s.saveSecrets(r, nil)
	case !errors.Is(err, ErrNotInstalled):
		err = s.removeLostSecrets(name)
	}
	if err != nil {
		return err
	}
	if err := os.Remove(s.recordFile(name)); err != nil {
		return err
	}
	s.removeCode(name, "")
	_ = os.Remove(s.requestsFile(name))
	return nil
}

// removeCode deletes a tool's code files and their native code, but for the one to keep.
func (s *Store) removeCode(name, keep string) {
	for _, file := range glob(s.Dir, name+".????????????.wasm") {
		if file == keep {
			continue
		}
		_ = os.Remove(file)
		if digest := filepath.Ext(strings.TrimSuffix(file, ".wasm"))[1:]; isWord(digest, "") {
			for _, dir := range glob(s.CacheDir, digest+"*") {
				_ = os.RemoveAll(dir)
			}
		}
	}
}

// glob is filepath.Glob for a folder whose own name is no pattern.
func glob(dir, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(dir), pattern) // none if dir is empty
	for i, name := range found {
		found[i] = filepath.Join(dir, name)
	}
	return found
}

// lockFolder makes dir, and waits until no other process is changing it.
func lockFolder(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	return lock, lock.Lock()
}

// Close ends the processes that wait for another call. Without it they end after
// a minute, or with the program.
func (s *Store) Close() { s.workers.close() }
