package cli

import (
	"context"
	"errors"
)

func (a *app) chat(ctx context.Context) error { return errors.ErrUnsupported }
