package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/draw"
	"github.com/goagent/go-agent/internal/session"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

func (a *app) oneShot(ctx context.Context, prompt string) error {
	format, err := loadFormat(a.flags.schema)
	if err != nil {
		return err
	}
	question, err := a.question(ctx, prompt)
	if err != nil {
		return err
	}
	s, _, err := a.openSession(ctx, true)
	if err != nil {
		return err
	}
	s.Agent.Approve = a.approver()
	p := a.printer(s)

	ask := func(m llm.Message) (string, error) { return show(p, s.Send(ctx, m, prompt)) }
	var answer string
	if format != nil {
		answer, err = format.obtain(question, ask)
	} else {
		answer, err = ask(question)
	}
	switch {
	case errors.Is(err, agent.ErrStepLimit):
		err = fmt.Errorf("%w; raise --max-steps, or go on with agent -c", err)
	case errors.Is(err, llm.ErrOverflow):
		err = fmt.Errorf("%w; send less, or choose a model with a larger context", err)
	}
	return cmp.Or(err, p.finish(answer, err))
}

func (a *app) printer(s *session.Session) printer {
	switch {
	case a.flags.json:
		return &jsonPrinter{app: a, session: s}
	case a.flags.schema != "": // only an answer that was checked may be shown
	case isTerminal(a.stdout):
		return a.terminalPrinter()
	case a.flags.stream:
		return &plainPrinter{app: a, stream: true}
	}
	s.Agent.Buffered = true
	return &plainPrinter{app: a}
}

// show prints a turn and returns its answer.
func show(p printer, turn iter.Seq2[agent.Event, error]) (answer string, err error) {
	for ev, err := range turn {
		if err == nil {
			err = p.print(ev)
		}
		if err != nil {
			return "", err
		}
		if m, ok := ev.(agent.Message); ok {
			answer = m.Message.Text
		}
	}
	return answer, nil
}

// approver asks if someone is there. Otherwise it denies, and names the flag once.
func (a *app) approver() func(context.Context, tools.Call) bool {
	told := map[string]bool{}
	return func(ctx context.Context, call tools.Call) bool {
		if a.canAsk() {
			err := draw.NewScreen(a.stderr.(*os.File), a.getenv).Draw(draw.Approval(a.safe, call), draw.Frame{})
			return err == nil && a.confirm(ctx, "Run it?")
		}
		if !told[call.Name] {
			told[call.Name] = true
			a.notify("denied a call to %s, which needs approval; to permit it, pass --allow %[1]s", call.Name)
		}
		return false
	}
}
