package declared

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/tools"
)

// Options adjusts [Load]. The zero value is ready to use.
type Options struct {
	// Getenv looks up the variables that files name. Nil means [os.Getenv].
	Getenv func(string) string
	// CheckVariables, if set, may refuse a tool the variables that it names, which
	// makes it unavailable. url returns where a request goes, or "" for a command.
	CheckVariables func(names []string, url func() string) error
	// CacheDir, if set, keeps an index that makes a large folder quick to load.
	CacheDir string
}

// A FileError is a tool file that could not be loaded.
type FileError struct {
	Path string
	Err  error // names the file, and the line if there is one
}

func (e *FileError) Error() string { return e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// Load returns a tool for each tool file in dir, and a [FileError] for each
// broken one. It passes over subfolders, scripts and data files. A folder that
// does not exist is empty. Every tool needs approval.
func Load(dir string, options Options) (loaded []tools.Tool, broken []*FileError) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []*FileError{{dir, err}}
	}
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !mayBeTool(dir, e) })
	index := openIndex(options.CacheDir, dir, len(entries))
	defer index.save()
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch tool, err := load(path, index, options); {
		case err == nil:
			loaded = append(loaded, tool)
		case !errors.Is(err, errData):
			broken = append(broken, &FileError{path, err})
		}
	}
	return loaded, broken
}

func load(path string, index *index, options Options) (tools.Tool, error) {
	getenv := options.Getenv
	data, err := files.Read(path, config.MaxYAML)
	if errors.Is(err, files.ErrTooLarge) && isJSON(path) {
		err = errData
	}
	if err != nil {
		return tools.Tool{}, err
	}
	open := sync.OnceValues(func() (*runner, error) {
		f, err := read(path, data)
		if err != nil {
			return nil, err
		}
		return &runner{f, filepath.Dir(path), getenv, f.secrets(getenv)}, nil
	})
	sum := sha256.Sum256(data)
	s, err := index.summary(fmt.Sprintf("%s %x", filepath.Base(path), sum[:16]), open)
	if err != nil {
		return tools.Tool{}, err
	}
	tool := tools.Tool{
		Name: s.Name, Description: s.Description, Schema: s.Schema,
		ReadOnly: s.ReadOnly, Timeout: s.Timeout, CacheFor: s.Cache, Retries: s.Retries,
		Source: path, NeedsApproval: tools.Always, Unavailable: whyUnavailable(s.Required, getenv),
		Func: func(ctx context.Context, args json.RawMessage) (tools.Output, error) {
			r, err := open()
			if err != nil {
				return tools.Output{}, tools.Permanent(err)
			}
			return r.call(ctx, args)
		},
	}
	if options.CheckVariables != nil {
		url := func() string {
			if r, err := open(); err == nil && r.HTTP != nil {
				return expand(r.HTTP.URL, getenv)
			}
			return ""
		}
		if err := options.CheckVariables(s.Variables, url); err != nil {
			tool.Unavailable = err.Error()
		}
	}
	if s.Cache > 0 {
		tool.Revision = revision(sum[:], s, open, getenv)
	}
	return tool, nil
}

// revision changes with all that is known to change a result: the file, its
// variables, the files that its command names, and where the agent runs.
func revision(sum []byte, s *summary, open func() (*runner, error), getenv func(string) string) string {
	h := sha256.New()
	h.Write(sum)
	for _, name := range s.Variables {
		fmt.Fprintf(h, "%q", getenv(name))
	}
	if s.IsCommand {
		if r, err := open(); err == nil {
			c := r.command()
			fmt.Fprintf(h, "%q", c.Env["AGENT_CWD"])
			for _, word := range c.Args {
				if info, err := os.Stat(files.Within(c.Dir, word)); err == nil && !info.IsDir() {
					fmt.Fprintln(h, info.Size(), info.ModTime().UnixNano())
				}
			}
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
