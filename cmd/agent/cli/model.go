package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/local"
	"github.com/goagent/go-agent/internal/provider"
	"github.com/goagent/go-agent/llm"
)

type modelFlags struct {
	name, local string
	sampling    config.Model
}

func (f *modelFlags) register(set *pflag.FlagSet) {
	number := func(to **float64) func(string) error {
		return func(written string) error {
			value, err := strconv.ParseFloat(written, 64)
			if *to = &value; err != nil {
				return errors.New("it must be a number")
			}
			return provider.CheckSettings(f.sampling)
		}
	}
	set.StringVarP(&f.name, "model", "m", "", "use this `PROVIDER/MODEL`")
	registerLocal(set, &f.local)
	set.Func("temperature", "sample at this `TEMPERATURE`, from 0 to 2", number(&f.sampling.Temperature))
	set.Func("top-p", "sample from this `SHARE` of likely tokens, from 0 to 1", number(&f.sampling.TopP))
	set.Func("max-tokens", "allow at most `N` tokens in a reply", func(written string) (err error) {
		if f.sampling.MaxTokens, err = strconv.Atoi(written); err != nil || f.sampling.MaxTokens < 1 {
			return errors.New("it must be a whole number, 1 or more")
		}
		return nil
	})
	set.StringVar(&f.sampling.ReasoningEffort, "reasoning-effort", "", "think at this `LEVEL`, such as none, low, medium or high")
}

// A model is a ready client and what is known about it.
type model struct {
	llm.Model
	name        string // as PROVIDER/MODEL
	contextSize int
	price       *config.Price
}

// providers returns the run's one set, which remembers what key commands printed.
func (a *app) providers() *provider.Set {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.providerSet == nil {
		a.providerSet = &provider.Set{
			Config: a.cfg, Getenv: a.getenv, Dir: filepath.Dir(a.paths.Config), CacheDir: a.cacheDir("providers"), Hide: a.hide,
			Terminal: func() (io.Reader, io.Writer) {
				if a.canInterrupt() {
					return a.stdin, a.stderr
				}
				return nil, nil
			},
		}
		if a.flags.verbose {
			a.providerSet.Log = &lineLog{app: a}
		}
	}
	return a.providerSet
}

// canInterrupt is canAsk, unless the chat owns the screen.
func (a *app) canInterrupt() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.onNotice == nil && a.canAsk()
}

// openModel returns the named model, or for an empty name the one that the
// flags, variables and config choose.
func (a *app) openModel(ctx context.Context, name string) (model, error) {
	set, f := a.providers(), &a.flags.model
	choose := set.Find
	switch {
	case name != "":
	case f.local != "" && f.name != "":
		return model{}, usageError("give --local or --model, not both; to name a local model, write --local=MODEL")
	case f.local != "":
		return a.openLocal(ctx, f.local)
	default:
		choose, name = set.Choose, f.name
	}
	p, id, err := choose(ctx, name)
	if errors.Is(err, provider.ErrNone) && a.canInterrupt() {
		p, id, err = a.firstRun(ctx)
	}
	switch {
	case err != nil:
		return model{}, err
	case p.SelfServed():
		return a.openLocal(ctx, cmp.Or(id, defaultLocal))
	}
	return a.connect(ctx, p, id)
}

func (a *app) connect(ctx context.Context, p provider.Provider, id string) (model, error) {
	conn, err := a.providers().Connect(ctx, p)
	if err != nil {
		return model{}, err
	}
	c, err := conn.Open(ctx, id, a.flags.model.sampling)
	if err != nil {
		return model{}, err
	}
	name := a.providers().Qualify(p, c.ID)
	if c.Guessed {
		a.notify("using %s, the first model that the server lists; choose one with -m or AGENT_MODEL", name)
	}
	return model{Model: c, name: name, contextSize: c.Context, price: c.Price}, nil
}

func (a *app) openLocal(ctx context.Context, spec string) (model, error) {
	s, err := a.startLocal(ctx, spec)
	if err != nil {
		return model{}, err
	}
	m, err := a.connect(ctx, provider.Provider{Provider: s.Provider, Name: provider.Local}, s.Model)
	m.name = localName(spec)
	return m, err
}

// localName is a name that leads to the same local model from any folder.
func localName(spec string) string {
	if info, err := os.Stat(spec); spec == defaultLocal {
		spec = local.DefaultModel
	} else if err == nil && !info.IsDir() {
		spec, _ = filepath.Abs(spec)
	}
	return provider.Local + "/" + spec
}

// modelNames lists what openModel takes, for the chat's picker.
func (a *app) modelNames(ctx context.Context) ([]string, error) {
	set := a.providers()
	var names []string
	for _, listing := range set.List(ctx, set.Reachable(ctx), false) {
		for _, m := range listing.Models {
			names = append(names, set.Qualify(listing.Provider, m.ID))
		}
	}
	for _, spec := range []string{cmp.Or(a.flags.model.local, defaultLocal), defaultLocal} {
		if name := localName(spec); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, ctx.Err()
}

// A lineLog shows -v output as notices. It waits for whole lines, so that a
// secret split between two writes is still masked.
type lineLog struct {
	app     *app
	mu      sync.Mutex
	partial strings.Builder
}

func (l *lineLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range strings.Lines(string(p)) {
		line, whole := strings.CutSuffix(piece, "\n")
		if l.partial.WriteString(line); whole {
			l.app.notify("%s", l.partial.String())
			l.partial.Reset()
		}
	}
	return len(p), nil
}
