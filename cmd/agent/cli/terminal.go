package cli

import (
	"github.com/goagent/go-agent/tools"
)

// terminalPrinter shows a one-shot run when standard output is a terminal.
func (a *app) terminalPrinter() printer { return &plainPrinter{app: a, stream: true} }

func (a *app) printCard(card *tools.Card) error { return a.printJSON(card) }
