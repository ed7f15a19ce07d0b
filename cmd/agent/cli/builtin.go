package cli

import (
	"github.com/goagent/go-agent/tools"
)

func (a *app) builtinTools() ([]tools.Tool, error) { return nil, nil }
