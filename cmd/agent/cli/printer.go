package cli

import (
	"strings"
	"time"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// A printer shows the events of a one-shot run.
type printer interface {
	print(agent.Event) error
	// finish is called once, with the answer or with why there is none.
	finish(answer string, err error) error
}

// A plainPrinter writes for another program to read.
type plainPrinter struct {
	app     *app
	stream  bool
	midLine bool
}

func (p *plainPrinter) print(ev agent.Event) error {
	switch ev := ev.(type) {
	case agent.Text:
		if p.stream {
			return p.write(ev.Delta)
		}
	case agent.Message:
		if ev.Message.Role == llm.RoleAssistant {
			return p.endLine()
		}
	case agent.Notice:
		p.app.notify("%s", ev.Text)
	case agent.Retry:
		p.app.notify("%v; trying again in %v (%d of %d)", ev.Cause, ev.Wait.Round(100*time.Millisecond), ev.Attempt, ev.Of)
	}
	return nil
}

func (p *plainPrinter) finish(answer string, err error) error {
	if err == nil && !p.stream {
		if err := p.write(answer); err != nil {
			return err
		}
	}
	return p.endLine()
}

func (p *plainPrinter) write(s string) error {
	if s = text.Clean(s); s == "" {
		return nil
	}
	p.midLine = !strings.HasSuffix(s, "\n")
	return p.app.print(s)
}

func (p *plainPrinter) endLine() error {
	if !p.midLine {
		return nil
	}
	return p.write("\n")
}
