package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/declared"
)

func (a *app) loadDeclared() ([]tools.Tool, []*declared.FileError) {
	return declared.Load(a.paths.Tools, declared.Options{Getenv: a.getenv, CheckVariables: a.keyGuard(), CacheDir: a.cacheDir("tool-files")})
}

// declaredTools returns the tools of the tools folder, and reports broken files.
func (a *app) declaredTools() []tools.Tool {
	loaded, broken := a.loadDeclared()
	for _, err := range broken {
		a.notify("skipped a tool: %v", err)
	}
	return loaded
}

// claim keeps a name for a tool to come, unless a tool of any source has it.
func claim(r *tools.Registry, name, from string) error {
	if r.Add(tools.Tool{Name: name, Source: from, Unavailable: "it is being installed"}) == nil {
		return nil
	}
	holder, _ := r.Get(name)
	return fmt.Errorf("the name %s is in use by a tool from %s", name, source(holder))
}

// createToolFile writes a new tool's file, and never over one that is there.
func (a *app) createToolFile(name string, content []byte) (path string, err error) {
	path = filepath.Join(a.paths.Tools, name+".yaml")
	if _, err := os.Lstat(path); err == nil {
		return "", fmt.Errorf("%s exists already", path)
	}
	return path, files.Write(path, content)
}

// commandDir is where an installed tool's command runs.
func (a *app) commandDir(f *declared.File) string {
	return files.Within(a.paths.Tools, files.ExpandHome(f.Dir))
}

// say prints one line of a command's report.
func (a *app) say(format string, args ...any) error {
	return a.print(a.safe(fmt.Sprintf(format, args...)) + "\n")
}

// splitCommand reads --command as a shell would, but with nothing expanded.
func splitCommand(line string) ([]string, error) {
	if info, err := os.Stat(line); err == nil && !info.IsDir() && filepath.Base(line) != line {
		return []string{line}, nil // a path, which may hold spaces
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(filepath.ToSlash(line))
	if err != nil || parser.Position >= 0 || len(words) == 0 {
		return nil, usageError(`--command takes a program and its arguments, with quotes closed; for a pipe or other shell syntax, write "sh -c '…'"`)
	}
	if _, err := exec.LookPath(words[0]); errors.Is(err, exec.ErrNotFound) {
		if _, err := os.Stat(words[0]); err == nil {
			words[0] = "./" + words[0]
		}
	}
	return words, nil
}

// localFiles returns what a command names by a path from folder: a script, an
// option's value, a word of a shell line or a Python module.
func localFiles(command []string, folder string) (found []string) {
	separates := func(r rune) bool { return strings.ContainsRune(" =<>|;&'\"", r) }
	for i, word := range command {
		if i == 0 && filepath.Base(word) == word || strings.Contains(word, "\n") {
			continue // found through PATH, or a whole program
		}
		names := append(strings.FieldsFunc(word, separates), word)
		if i > 0 && command[i-1] == "-m" {
			module, _, _ := strings.Cut(word, ".")
			names = []string{module, module + ".py"}
		}
		for _, name := range names {
			_, err := os.Stat(filepath.Join(folder, name))
			if err == nil && name != "" && !filepath.IsAbs(name) && !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found
}
