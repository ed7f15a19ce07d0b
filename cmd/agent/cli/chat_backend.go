package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/attach"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/internal/session"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tui"
)

// A conversation is a session as the chat's [tui.Backend].
type conversation struct {
	*session.Session
	app      *app
	model    atomic.Pointer[model] // read while the user types
	attached attach.Set            // from -f, until the first message takes them

	context  int     // tokens in the last request and its reply
	cost     float64 // in currency
	currency string
}

func (c *conversation) use(m model) {
	c.model.Store(&m)
	c.ModelName, c.Agent.Model, c.Agent.ContextSize = m.name, m.Model, m.contextSize
}

func (c *conversation) warm(ctx context.Context) {
	if m, ok := c.model.Load().Model.(interface{ Warm(context.Context) }); ok {
		m.Warm(ctx)
	}
}

// recount starts the figures of another conversation, at the present prices.
func (c *conversation) recount() {
	c.context, c.cost, c.currency = 0, 0, ""
	c.charge(c.Usage())
}

func (c *conversation) charge(u llm.Usage) {
	price := c.model.Load().price
	if price == nil || u == (llm.Usage{}) {
		return
	}
	if currency := cmp.Or(price.Currency, "USD"); currency != c.currency { // two cannot be added
		c.cost, c.currency = 0, currency
	}
	c.cost += (float64(u.Input)*price.Input + float64(u.Output)*price.Output) / 1e6
}

func (c *conversation) Status() tui.Status {
	s := tui.Status{
		Model: c.ModelName, System: cmp.Or(c.Settings().System, c.Agent.System, agent.DefaultSystem(time.Now())),
		Usage: c.Usage(), Context: c.context, ContextSize: c.Agent.ContextSize,
	}
	if c.currency != "" {
		symbol := map[string]string{"USD": "$", "CNY": "¥", "RMB": "¥", "EUR": "€", "GBP": "£"}[c.currency]
		s.Cost = fmt.Sprintf("%s%.4f", cmp.Or(symbol, c.currency+" "), c.cost)
	}
	return s
}

func (c *conversation) Send(ctx context.Context, prompt string, mentions []string, approve tui.Approver) tui.Turn {
	return func(yield func(agent.Event, error) bool) {
		var paths, notices []string
		for _, mention := range mentions {
			if path, ok := mentioned(mention); ok && !slices.Contains(paths, path) {
				paths, notices = append(paths, path), append(notices, "Attached "+path+".")
			} else if !ok && looksLikePath(mention) {
				notices = append(notices, "There is no file "+mention+", so nothing was attached for it.")
			}
		}
		attached, err := c.attached.WithFiles(paths...)
		if len(prompt) > attach.MaxSize {
			err = fmt.Errorf("it passes the limit of %s; paste less", text.Size(attach.MaxSize))
		}
		if err != nil {
			yield(nil, fmt.Errorf("%w: %w", tui.ErrNotSent, err))
			return
		}
		for _, notice := range notices {
			if !yield(agent.Notice{Text: notice}, nil) {
				return
			}
		}
		c.attached, c.Agent.Approve = attach.Set{}, approve
		c.metered(c.Session.Send(ctx, attached.Message(prompt), prompt))(yield)
	}
}

func (c *conversation) Retry(ctx context.Context, approve tui.Approver) tui.Turn {
	c.Agent.Approve = approve
	return c.metered(c.Session.Retry(ctx))
}

func (c *conversation) Compact(ctx context.Context) tui.Turn {
	return c.metered(c.Session.Compact(ctx))
}

// metered follows a turn's tokens, and gives its error a next step.
func (c *conversation) metered(turn tui.Turn) tui.Turn {
	return func(yield func(agent.Event, error) bool) {
		for ev, err := range turn {
			if m, ok := ev.(agent.Message); ok {
				c.charge(m.Usage)
				if m.Message.Notes.Compaction != nil {
					c.context = 0
				} else if tokens := m.Usage.Input + m.Usage.Output; tokens > 0 {
					c.context = tokens
				}
			}
			switch {
			case errors.Is(err, agent.ErrStepLimit):
				err = fmt.Errorf("%w; send a message to let it go on", err)
			case errors.Is(err, llm.ErrOverflow):
				err = fmt.Errorf("%w; use /undo, /new, or /model for a larger one", err)
			case errors.Is(err, llm.ErrIncomplete):
				err = fmt.Errorf("%w; /retry asks again", err)
			}
			if !yield(ev, err) {
				return
			}
		}
	}
}

func (c *conversation) Undo() (llm.Message, error) {
	c.context = 0 // unknown until the next reply
	return c.Session.Undo()
}

func (c *conversation) New() {
	c.Session.New()
	c.recount()
}

// Resume returns to the model that was chosen for the conversation, or if none was,
// keeps the present choice with it: what a local model is told must not go to a
// provider by oversight.
func (c *conversation) Resume(ctx context.Context, id string) error {
	resumed := *c.Session
	if err := resumed.Resume(id); err != nil {
		return err
	}
	m := *c.model.Load()
	if name := resumed.Settings().Model; name == "" {
		resumed.KeepModel(c.Settings().Model)
	} else if name != c.app.fullName(m) {
		var err error
		if m, err = c.app.openKeptModel(ctx, &resumed); err != nil {
			return err
		}
	}
	*c.Session = resumed
	c.use(m)
	c.recount()
	return nil
}

func (c *conversation) SetModel(ctx context.Context, name string) error {
	m, err := c.app.openModel(ctx, name)
	if err == nil {
		c.use(m)
		c.KeepModel(c.app.fullName(m))
	}
	return err
}

func (c *conversation) Export(path string) (string, error) {
	messages := c.Messages()
	if len(messages) == 0 {
		return "", session.ErrEmpty
	}
	path = files.ExpandHome(cmp.Or(path, c.ID()+".md"))
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return "", cmp.Or(err, fmt.Errorf("%s exists already; give another name, as in /export FILE", path))
	}
	return path, files.Write(path, []byte(c.Store.Mask(history.Markdown(messages))))
}

func (c *conversation) Models(ctx context.Context) (choices []tui.Choice, err error) {
	names, err := c.app.modelNames(ctx)
	for _, name := range names {
		choices = append(choices, tui.Choice{ID: name, Title: name})
	}
	return choices, err
}

func (c *conversation) Conversations() (choices []tui.Choice, err error) {
	const listed = 500
	stored, err := c.Store.List(listed)
	for _, s := range stored {
		choices = append(choices, tui.Choice{ID: s.ID, Title: s.Title, Detail: s.Updated.Format(listedTime)})
	}
	return choices, err
}

func (c *conversation) Tools() (choices []tui.Choice) {
	for _, t := range c.Agent.Tools.All() {
		detail := t.Description
		if t.Unavailable != "" {
			detail = "Unavailable: " + c.app.safe(t.Unavailable)
		}
		choices = append(choices, tui.Choice{Title: t.Name, Detail: detail})
	}
	return choices
}
