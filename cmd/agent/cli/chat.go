package cli

import (
	"context"
	"os"
	"strings"

	"github.com/goagent/go-agent/tui"
)

func (a *app) chat(ctx context.Context) error {
	if a.getenv("TERM") == "dumb" {
		return usageError("the chat cannot be drawn where TERM is dumb; give a prompt, and go on with agent -c PROMPT")
	}
	attached, err := a.attachments(ctx)
	if err != nil {
		return err
	}
	s, m, err := a.openSession(ctx, false)
	if err != nil {
		return err
	}
	c := &conversation{app: a, Session: s, attached: attached}
	c.use(m)
	c.recount()

	// A notice may come from any goroutine, and must not wait for a chat that has ended.
	notices, ended := make(chan string, 64), make(chan struct{})
	a.divertNotices(func(notice string) {
		select {
		case notices <- notice:
		case <-ended:
		}
	})
	if len(a.flags.files) > 0 {
		a.notify("Your first message will carry %s.", strings.Join(a.flags.files, ", "))
	}
	chat := tui.Chat{Backend: c, Desktop: desktop{a}, Notices: notices, Safe: a.safe, Typing: c.warm}
	err = chat.Run(ctx, a.stdin.(*os.File), a.stdout.(*os.File))
	a.divertNotices(nil)
	close(ended)
	if s.ID() != "" && !a.flags.noHistory {
		a.notify("to go on with this conversation, run agent --resume %s", s.ID())
	}
	return err
}
