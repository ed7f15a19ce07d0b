package cli

import (
	"bufio"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/attach"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/llm"
)

// question returns the prompt with the attached files and whatever is piped in.
func (a *app) question(ctx context.Context, prompt string) (llm.Message, error) {
	m, err := attach.Message(prompt, a.flags.files)
	if err != nil {
		return m, usageError("%w", err)
	}
	if !a.flags.noStdin && !isTerminal(a.stdin) {
		data, err := await(ctx, a.readStdin)
		if err == nil {
			err = attach.Piped(&m, data)
		}
		if errors.Is(err, files.ErrTooLarge) {
			return m, usageError("standard input is %w; send a part of it", err)
		} else if err != nil {
			return m, usageError("cannot use standard input: %w", err)
		}
	}
	if strings.TrimSpace(m.Text) == "" && len(m.Images) == 0 {
		return m, usageError(`there is no prompt; give one, as in agent "hi", or run agent in a terminal to chat`)
	}
	return m, nil
}

func (a *app) readStdin() ([]byte, error) {
	// Under cron, ssh or another program, stdin is often a pipe that nobody closes.
	hint := time.AfterFunc(time.Second, func() {
		a.notify("waiting for standard input; if nothing is being piped in, pass --no-stdin (-n)")
	})
	in := bufio.NewReader(a.stdin)
	_, _ = in.Peek(1) // an error comes again below
	hint.Stop()
	return files.ReadAll(in, attach.MaxSize)
}
