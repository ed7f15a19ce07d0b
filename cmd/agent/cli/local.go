package cli

import (
	"context"
	"sync"

	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/local"
)

// defaultLocal is the value of a bare --local.
const defaultLocal = "default"

func registerLocal(set *pflag.FlagSet, value *string) {
	set.StringVar(value, "local", "", "run a `MODEL` on this machine: a GGUF file or a Hugging Face name")
	set.Lookup("local").NoOptDefVal = defaultLocal
}

// localServers holds this process's servers, by the value of --local.
var localServers sync.Map

// startLocal serves a model on this machine until the program exits. It returns
// the model's name and a provider whose Models describes it.
func (a *app) startLocal(ctx context.Context, spec string) (string, config.Provider, error) {
	if spec == defaultLocal {
		spec = local.DefaultModel
	}
	known, _ := localServers.Load(spec)
	s, ok := known.(*local.Server)
	if !ok || !s.Running() {
		var err error
		if s, err = a.serveLocal(ctx, spec); err != nil {
			return "", config.Provider{}, err
		}
		localServers.Store(spec, s)
		a.hide(s.Key)
		a.onClose(s.Stop)
	}
	return s.Model, config.Provider{BaseURL: s.URL, APIKey: s.Key, Models: map[string]config.Model{s.Model: {Context: s.Context}}}, nil
}

func (a *app) serveLocal(ctx context.Context, spec string) (*local.Server, error) {
	a.mu.Lock()
	inChat := a.onNotice != nil // which owns the screen and the keyboard
	a.mu.Unlock()
	bar := &progressBar{app: a, draw: isTerminal(a.stderr) && !inChat}
	defer bar.erase()
	return local.Host{
		Dir:      a.paths.Data,
		Progress: bar.show,
		Confirm:  func(ctx context.Context, question string) bool { return !inChat && a.confirm(ctx, question) },
		Notify: func(format string, args ...any) {
			bar.erase()
			a.notify(format, args...)
		},
	}.Serve(ctx, spec)
}
