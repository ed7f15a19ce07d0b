package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/internal/provider"
	"github.com/goagent/go-agent/internal/session"
)

func (a *app) store() *history.Store {
	return &history.Store{Dir: filepath.Join(a.paths.Data, "history"), Redact: a.withoutKeys}
}

// openSession joins a model, the tools and a conversation, as the flags say.
// wait is that of [app.registry].
func (a *app) openSession(ctx context.Context, wait bool) (*session.Session, model, error) {
	s := &session.Session{Store: a.store(), NoHistory: a.flags.noHistory}
	if err := a.resume(s); err != nil {
		return nil, model{}, err
	}
	// A conversation stays with the model chosen for it: a local one's must not
	// go to a provider because a flag was forgotten.
	chosen := a.flags.model.name != "" || a.flags.model.local != ""
	var m model
	var err error
	if !chosen && s.Settings().Model != "" {
		m, err = a.openKeptModel(ctx, s)
	} else {
		m, err = a.openModel(ctx, "")
	}
	if err != nil {
		return nil, m, err
	}
	registry, err := a.registry(ctx, wait)
	if err != nil {
		return nil, m, err
	}
	s.ModelName = m.name
	s.Agent = agent.Agent{
		Model: m.Model, ContextSize: m.contextSize, Tools: registry,
		System: a.cfg.System, MaxSteps: cmp.Or(a.flags.maxSteps, a.cfg.MaxSteps),
	}
	if chosen {
		s.KeepModel(a.fullName(m))
	}
	if a.flags.system != "" {
		s.SetSystem(a.flags.system)
	}
	return s, m, nil
}

// fullName names the provider even where it is OPENAI_BASE_URL's. Stored bare, the
// name would lead to another provider once that variable was gone.
func (a *app) fullName(m model) string {
	if a.namesProvider(m.name) {
		return m.name
	}
	return provider.FromVariables + "/" + m.name
}

func (a *app) namesProvider(model string) bool {
	prefix, _, found := strings.Cut(model, "/")
	return found && slices.Contains(append(a.providers().Names(), provider.Local, provider.FromVariables), prefix)
}

// openKeptModel opens the model that was chosen for s, and never another in its place.
func (a *app) openKeptModel(ctx context.Context, s *session.Session) (m model, err error) {
	name := s.Settings().Model
	if a.namesProvider(name) {
		m, err = a.openModel(ctx, name)
	} else {
		err = usageError("its provider is no longer in the config")
	}
	if err != nil {
		err = fmt.Errorf("cannot open %s, this conversation's model: %w\nTo go on with another, run agent --resume %s -m MODEL", name, err, s.ID())
	}
	return m, err
}

func (a *app) resume(s *session.Session) (err error) {
	id := a.flags.resume
	if a.flags.latest {
		if id, err = s.Store.Latest(); errors.Is(err, history.ErrNotFound) {
			a.notify("there is no conversation to continue, so this starts one")
			return nil
		}
	}
	if err == nil && id != "" {
		err = s.Resume(id)
	}
	if errors.Is(err, history.ErrNotFound) {
		return usageError("%w", err)
	}
	return err
}
