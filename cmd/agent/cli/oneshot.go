package cli

import (
	"cmp"
	"context"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
)

func (a *app) oneShot(ctx context.Context, prompt string) error {
	m, err := a.openModel(ctx, "")
	if err != nil {
		return err
	}
	r, err := a.registry(ctx, true)
	if err != nil {
		return err
	}
	ag := agent.Agent{Model: m.Model, Tools: r, System: a.flags.system, MaxSteps: a.flags.maxSteps, Buffered: !a.flags.stream}
	var p printer = &plainPrinter{app: a, stream: a.flags.stream}
	if isTerminal(a.stdout) {
		p, ag.Buffered = a.terminalPrinter(), false
	}
	var answer string
	for ev, failure := range ag.Run(ctx, []llm.Message{llm.User(prompt)}) {
		if err = cmp.Or(failure, p.print(ev)); err != nil {
			break
		}
		if m, ok := ev.(agent.Message); ok {
			answer = m.Message.Text
		}
	}
	return cmp.Or(err, p.finish(answer, err))
}
