package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/history"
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
	name := ""
	if !chosen && a.getenv("AGENT_MODEL") == "" {
		name = s.Settings().Model
	}
	m, err := a.openModel(ctx, name)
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
		s.KeepModel()
	}
	if a.flags.system != "" {
		s.SetSystem(a.flags.system)
	}
	return s, m, nil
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
