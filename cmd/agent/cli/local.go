package cli

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/config"
)

func registerLocal(set *pflag.FlagSet, value *string) {
	set.StringVar(value, "local", "", "run a model on this machine")
	set.Lookup("local").NoOptDefVal = defaultLocal
}

const defaultLocal = "default"

// startLocal serves a model on this machine until the program exits. It returns
// the model's name and a provider whose Models describes it.
func (a *app) startLocal(ctx context.Context, spec string) (string, config.Provider, error) {
	return "", config.Provider{}, errors.ErrUnsupported
}
