package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/local"
)

// defaultLocal is the value of a bare --local.
const defaultLocal = "default"

func registerLocal(set *pflag.FlagSet, value *string) {
	set.StringVar(value, "local", "", "run a model on this machine; --local=`MODEL` names a GGUF file or a Hugging Face repository")
	set.Lookup("local").NoOptDefVal = defaultLocal
}

// startLocal serves a model on this machine until the program exits, or another takes its place.
func (a *app) startLocal(ctx context.Context, spec string) (*local.Server, error) {
	if spec == defaultLocal {
		spec = local.DefaultModel
	}
	a.mu.Lock()
	inChat := a.onNotice != nil // which owns the screen and the keyboard
	a.mu.Unlock()
	bar := &progressBar{app: a, draw: isTerminal(a.stderr) && !inChat}
	defer bar.erase()
	s, err := local.Host{
		Dir:      a.paths.Data,
		Current:  a.providers().Served,
		Progress: bar.show,
		Confirm:  func(ctx context.Context, question string) bool { return !inChat && a.confirm(ctx, question) },
		Notify: func(format string, args ...any) {
			bar.erase()
			a.notify(format, args...)
		},
	}.Serve(ctx, spec)
	if err != nil {
		return nil, err
	}
	a.providers().Served = s
	a.onClose(s.Stop)
	return s, nil
}

// namesModel tells a model's file or repository from the start of a prompt.
func namesModel(word string) bool {
	lower := strings.ToLower(word)
	return !strings.Contains(word, " ") && (strings.HasSuffix(lower, ".gguf") || strings.Contains(word, "/") && strings.Contains(lower, "-gguf"))
}
