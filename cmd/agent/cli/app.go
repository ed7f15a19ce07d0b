package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/term"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/provider"
	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

// An app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	own            []tools.Tool

	args    []string
	flags   flags
	started bool // the command line was accepted
	paths   config.Paths
	cfg     *config.Config
	answers *bufio.Reader

	toolNames []string // before --tools narrows them

	mu          sync.Mutex
	cleanups    []func()
	secrets     []string
	onNotice    func(string)
	providerSet *provider.Set
}

// load finds and reads the config. A missing one is an error only if the user
// named it, and the command is not one that creates it.
func (a *app) load(creates bool) (err error) {
	named := cmp.Or(a.flags.config, a.getenv("AGENT_CONFIG"))
	if a.paths, err = config.Locate(a.getenv, named); err != nil {
		return err
	}
	if named != "" && !creates {
		if _, err := os.Stat(named); err != nil {
			return usageError("cannot read the config: %w", err)
		}
	}
	a.cfg, err = config.Load(a.paths.Config)
	return err
}

// locale returns the user's, such as zh_CN.UTF-8.
func (a *app) locale() string {
	return cmp.Or(a.getenv("LC_ALL"), a.getenv("LC_MESSAGES"), a.getenv("LANG"))
}

// cacheDir returns a folder for one kind of cached data.
func (a *app) cacheDir(kind string) string { return filepath.Join(a.paths.Cache, kind) }

// resultsDir is cacheDir for data that shows what was asked. Under --no-history
// it is empty, which keeps a cache in memory.
func (a *app) resultsDir(kind string) string {
	if a.flags.noHistory {
		return ""
	}
	return a.cacheDir(kind)
}

// onClose has f called, last in first out, before the program exits.
func (a *app) onClose(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cleanups = append(a.cleanups, f)
}

func (a *app) close() {
	a.mu.Lock()
	cleanups := a.cleanups
	a.mu.Unlock()
	for _, f := range slices.Backward(cleanups) {
		f()
	}
}

// hide masks secrets in every later notice and log line.
func (a *app) hide(secrets ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.secrets = append(a.secrets, secrets...)
}

// safe returns s without secrets or control characters.
func (a *app) safe(s string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return text.Redact(text.Clean(s), a.secrets...)
}

// withoutKeys masks secrets in text that is kept or sent on. It spares short
// values, such as the key "ollama", which are also ordinary words.
func (a *app) withoutKeys(s string) string {
	a.mu.Lock()
	keys := slices.DeleteFunc(slices.Clone(a.secrets), func(key string) bool { return len(key) < secret.ShortestKey })
	a.mu.Unlock()
	return text.Redact(s, keys...)
}

// notify tells the user something that is not the answer. Any goroutine may call it.
func (a *app) notify(format string, args ...any) {
	notice := a.safe(fmt.Sprintf(format, args...))
	a.mu.Lock()
	divert := a.onNotice
	if divert == nil {
		fmt.Fprintln(a.stderr, "agent: "+notice)
	}
	a.mu.Unlock()
	if divert != nil {
		divert(notice)
	}
}

// divertNotices sends notices to f while it owns the screen. Nil restores stderr.
func (a *app) divertNotices(f func(string)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.onNotice = f
}

// printJSON writes v to standard output as one line.
func (a *app) printJSON(v any) error {
	line, err := text.JSON(v)
	if err != nil {
		return err
	}
	return a.print(string(line) + "\n")
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
