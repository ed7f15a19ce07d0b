package config

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/gofrs/flock"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
)

// Set writes value under keys, such as {"providers", "groq"}, and creates what is
// missing on the way. The rest of the file stays as the user wrote it.
func Set(file string, keys []string, value any) error {
	asJSON, err := yaml.MarshalWithOptions(value, yaml.JSON())
	if err != nil {
		return err
	}
	want, err := read(string(asJSON), true)
	if err != nil {
		return Errorf("%s was not changed: %w", file, err)
	}
	return edit(file, func(d *document) (source string, err error) {
		for _, quoted := range []bool{false, true} { // some text survives only in quotes
			if source, err = d.set(keys, value, quoted); err == nil {
				if err = d.verify(source, keys, want.plain()); err == nil {
					break
				}
			}
		}
		return source, err
	})
}

// Delete removes the entry under keys, with the comments inside it, and reports
// whether there was one.
func Delete(file string, keys []string) (found bool, err error) {
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	err = edit(file, func(d *document) (source string, err error) {
		if source, found = d.delete(keys); !found {
			return d.source, nil
		}
		return source, d.verify(source, keys, nil)
	})
	return found, err
}

// edit rewrites the file under a lock, so that two runs keep each other's change.
func edit(file string, change func(*document) (string, error)) error {
	unlock, err := lock(file)
	if err != nil {
		return err
	}
	defer unlock()
	raw, err := files.Read(file, MaxYAML)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Error{err}
	}
	source, err := text.Decode(raw)
	if err != nil {
		return Errorf("%s is %w", file, err)
	}
	newline := cmp.Or(regexp.MustCompile(`\r\n?`).FindString(source), "\n")
	d, err := newDocument(file, strings.ReplaceAll(source, newline, "\n"))
	if err != nil {
		return err
	}
	edited, err := change(d)
	if err != nil || edited == d.source {
		return err
	}
	edited = strings.ReplaceAll(edited, "\n", newline)
	if !bytes.HasPrefix(raw, []byte(source)) { // it had a byte order mark, which Windows editors go by
		edited = "\uFEFF" + edited
	}
	if len(edited) > MaxYAML {
		return Errorf("the change would take %s past its limit of %s", file, text.Size(MaxYAML))
	}
	return files.Write(file, []byte(edited))
}

// lock uses a file beside the config, because every write replaces the config.
// That file is there only while it is held.
func lock(file string) (unlock func(), err error) {
	dir, name := filepath.Split(file)
	if err := os.MkdirAll(filepath.Clean(dir), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	for {
		l := flock.New(dir + "." + name + ".lock")
		if _, err := l.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("another run is still changing %s; try again", file)
		} else if err != nil {
			return nil, fmt.Errorf("cannot change %s: %w", file, err)
		}
		held, _ := l.Stat()
		if current, _ := os.Stat(l.Path()); os.SameFile(held, current) {
			return func() { release(l) }, nil
		}
		_ = l.Unlock() // its last holder removed it meanwhile
	}
}

func release(l *flock.Flock) {
	err := os.Remove(l.Path())
	_ = l.Unlock()
	if err != nil { // Windows removes a file only when nobody has it open
		_ = os.Remove(l.Path())
	}
}

// verify checks that edited loads, has want under keys, and is otherwise d.
func (d *document) verify(edited string, keys []string, want any) error {
	refused := Errorf("%s in %s cannot be changed without touching the rest, as when an alias refers to it; edit the file by hand",
		strings.Join(keys, "."), d.file)
	tree, err := read(edited, true)
	if err != nil {
		return refused
	}
	var c Config
	if err := tree.fill(&c, true); err != nil {
		return Errorf("%s was not changed: %w", d.file, err)
	}
	_, before := split(d.tree.plain(), keys)
	got, after := split(tree.plain(), keys)
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(before, after) {
		return refused
	}
	return c.check(d.file)
}

// split takes the value under keys out of a mapping, with the mappings that this
// leaves empty.
func split(whole any, keys []string) (value any, rest map[string]any) {
	rest, ok := whole.(map[string]any)
	if !ok {
		return nil, map[string]any{}
	}
	value = rest[keys[0]]
	delete(rest, keys[0])
	if len(keys) > 1 {
		var inner map[string]any
		if value, inner = split(value, keys[1:]); len(inner) > 0 {
			rest[keys[0]] = inner
		}
	}
	return value, rest
}
