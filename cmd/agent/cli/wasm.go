package cli

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm"
)

func (a *app) wasmStore() *wasm.Store {
	store := &wasm.Store{
		Dir:        filepath.Join(a.paths.Tools, "wasm"),
		SecretsDir: filepath.Join(a.paths.Data, "secrets"),
		CacheDir:   a.cacheDir("wasm"),
		Settings:   a.wasmSettings,
	}
	if a.flags.verbose {
		store.Log = func(tool, line string) { a.notify("%s: %s", tool, line) }
	}
	a.onClose(store.Close)
	return store
}

func (a *app) wasmSettings(tool string) (wasm.Settings, error) {
	var failed error
	expand := func(s string) string {
		expanded, _, err := config.Expand(s, a.getenv)
		failed = cmp.Or(failed, err)
		return expanded
	}
	given := a.cfg.WASM[tool]
	set := wasm.Settings(given)
	set.Hosts, set.PrivateHosts, set.Endpoints = nil, nil, map[string]string{}
	for _, host := range given.Hosts {
		set.Hosts = append(set.Hosts, expand(host))
	}
	for _, host := range given.PrivateHosts {
		set.PrivateHosts = append(set.PrivateHosts, expand(host))
	}
	for host, base := range given.Endpoints {
		set.Endpoints[host] = expand(base)
	}
	if set.Workspace = files.ExpandHome(expand(given.Workspace)); set.Workspace != "" {
		set.Workspace = files.Within(filepath.Dir(a.paths.Config), set.Workspace) // never the working folder
	}
	return set, failed
}

func (a *app) wasmTools() []tools.Tool {
	list, err := a.wasmStore().Tools()
	if err != nil {
		a.notify("skipped the sandboxed tools: %v", err)
	}
	return list
}

func (a *app) removeWASM(name string) (found bool, err error) {
	if err = a.wasmStore().Remove(name); errors.Is(err, wasm.ErrNotInstalled) {
		return false, nil
	} else if err != nil {
		return true, err
	}
	return true, a.print("Removed " + name + ", with any secrets that it had.\n")
}
