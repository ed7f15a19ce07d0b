package cli

import (
	"context"
	"errors"

	"github.com/spf13/pflag"
)

type batchFlags struct{ on bool }

func (f *batchFlags) register(set *pflag.FlagSet) {
	set.BoolVar(&f.on, "batch", false, "read calls as JSON Lines")
}

func (a *app) runBatch(ctx context.Context, f batchFlags, args []string) error {
	return errors.ErrUnsupported
}
