package cli

import (
	"bufio"
	"context"
	"errors"
	"time"

	"github.com/goagent/go-agent/internal/attach"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/llm"
)

// attachments reads the files of -f.
func (a *app) attachments(ctx context.Context) (attach.Set, error) {
	if len(a.flags.files) == 0 {
		return attach.Set{}, nil
	}
	set, err := await(ctx, func() (attach.Set, error) { return attach.Set{}.WithFiles(a.flags.files...) })
	if err != nil {
		err = usageError("%w", err)
	}
	return set, err
}

// question returns the prompt with the attached files and whatever is piped in.
func (a *app) question(ctx context.Context, prompt string) (llm.Message, error) {
	set, err := a.attachments(ctx)
	if err != nil {
		return llm.Message{}, err
	}
	if !a.flags.noStdin && !isTerminal(a.stdin) {
		data, err := await(ctx, a.readStdin)
		if err == nil {
			set, err = set.WithPiped(data)
		}
		if errors.Is(err, files.ErrTooLarge) {
			return llm.Message{}, usageError("standard input is %w; send a part of it", err)
		} else if err != nil {
			return llm.Message{}, usageError("cannot use standard input: %w", err)
		}
	}
	m := set.Message(prompt)
	if m.Text == "" && len(m.Images) == 0 {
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
