package declared

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/proc"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

// maxKept is how much output is held. It is more than the model gets, so that
// secrets are masked before the pipeline cuts the result.
const maxKept = 4 * tools.MaxResult

// A runner carries out the calls of one tool file.
type runner struct {
	*File
	folder  string
	getenv  func(string) string
	secrets []string
}

func (r *runner) call(ctx context.Context, args json.RawMessage) (out tools.Output, err error) {
	if r.HTTP == nil {
		out.Text, err = r.execute(ctx, r.withSettings(args, r.getenv))
		return out, err
	}
	if !r.takesArguments() {
		args = json.RawMessage("{}") // invented ones would become fields of the request
	}
	out.Text, err = r.send(ctx, r.withSettings(args, r.getenv))
	return out, err
}

func (r *runner) execute(ctx context.Context, args Object) (string, error) {
	out, dropped, err := proc.Output(ctx, r.command(), fmt.Appendf(nil, "%s\n", args), maxKept)
	result := r.result(string(out), dropped > 0)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return "", err
	case !exited:
		return "", tools.Permanent(r.masked(err))
	case err.Error() == exit.Error() && strings.TrimSpace(result) != "": // it explained itself on stdout
		err = fmt.Errorf("%w: %s", err, text.Line(result, maxErrorBody))
	}
	return "", fmt.Errorf("%s failed with %w", r.Name, err)
}

func (r *runner) command() proc.Command {
	cwd, _ := os.Getwd()
	c := proc.Command{
		Dir: r.folder, Secrets: r.secrets,
		// Python on Windows would read its input in a legacy encoding.
		Env: map[string]string{"AGENT_TOOL": r.Name, "AGENT_CWD": cwd, "PYTHONUTF8": "1"},
	}
	if r.Dir != "" {
		c.Dir = files.Within(r.folder, files.ExpandHome(r.Dir))
	}
	for _, word := range r.Command {
		c.Args = append(c.Args, files.ExpandHome(word))
	}
	for name, value := range r.Env {
		if expanded := expand(value, r.getenv); expanded != "" || value == "" {
			c.Env[name] = expanded
		}
	}
	return c
}

// result masks the secrets in output. If that was cut, its end goes too, as it
// may be the first half of one.
func (r *runner) result(output string, cut bool) string {
	output = text.Redact(output, r.secrets...)
	if cut && len(r.secrets) > 0 {
		const longestEscape = len(`\u0000`)
		longest := slices.MaxFunc(r.secrets, func(a, b string) int { return len(a) - len(b) })
		output = text.Head(output, max(0, len(output)-longestEscape*len(longest))) + "\n[Cut]"
	}
	return output
}

// masked returns a new error, as the old one's chain would still hold a secret.
func (r *runner) masked(err error) error {
	if message := text.Redact(err.Error(), r.secrets...); message != err.Error() {
		return errors.New(message)
	}
	return err
}
