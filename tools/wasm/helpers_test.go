package wasm

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goagent/go-agent/tools"
)

// A rig is a store with one tool, named probe.
type rig struct {
	*Store
	tb       testing.TB
	settings Settings
}

func newRig(tb testing.TB) *rig {
	dir := tb.TempDir()
	r := &rig{tb: tb}
	r.Store = &Store{
		Dir: filepath.Join(dir, "tools"), SecretsDir: filepath.Join(dir, "secrets"), CacheDir: filepath.Join(dir, "cache"),
		Settings: func(string) (Settings, error) { return r.settings, nil },
	}
	tb.Cleanup(r.Close)
	return r
}

func (r *rig) inspect(module []byte, capabilities string) (*Candidate, error) {
	dir := r.tb.TempDir()
	write(r.tb, filepath.Join(dir, "capabilities.json"), capabilities)
	return r.Inspect(r.tb.Context(), Source{File: write(r.tb, filepath.Join(dir, "probe.wasm"), string(module))})
}

func (r *rig) install(module []byte, capabilities string) *rig {
	r.tb.Helper()
	c, err := r.inspect(module, capabilities)
	must(r.tb, err)
	must(r.tb, r.Install(c))
	return r
}

func (r *rig) registry() *tools.Registry {
	r.tb.Helper()
	list, err := r.Tools()
	must(r.tb, err)
	return tools.NewRegistry(list...)
}

// run returns what a model would get.
func (r *rig) run(args string) string {
	r.tb.Helper()
	return r.registry().Run(r.tb.Context(), "probe", json.RawMessage(args)).Text
}

func write(tb testing.TB, file, content string) string {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(file), 0o700))
	must(tb, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func contains(tb testing.TB, got, want string) {
	tb.Helper()
	if !strings.Contains(got, want) {
		tb.Errorf("got %.500q, want %q in it", got, want)
	}
}

func equal[T comparable](tb testing.TB, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("got %#v, want %#v", got, want)
	}
}
