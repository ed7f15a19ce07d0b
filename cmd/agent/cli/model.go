package cli

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/llm"
)

type modelFlags struct{ name, local string }

func (f *modelFlags) register(set *pflag.FlagSet) {
	set.StringVarP(&f.name, "model", "m", "", "use this `PROVIDER/MODEL`")
	registerLocal(set, &f.local)
}

// A model is a ready client and what is known about it.
type model struct {
	llm.Model
	name        string // as PROVIDER/MODEL
	contextSize int
	price       *config.Price
}

// openModel returns the named model, or for an empty name the one that the
// flags, variables and config choose.
func (a *app) openModel(ctx context.Context, name string) (model, error) {
	return model{}, errors.ErrUnsupported
}

// modelNames lists what openModel takes, for the chat's picker.
func (a *app) modelNames(ctx context.Context) ([]string, error) { return nil, errors.ErrUnsupported }
