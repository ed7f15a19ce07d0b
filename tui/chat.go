// Package tui is the chat. It draws an agent's events and reads keys; all else
// goes through a [Backend].
//
// It runs inline: finished output is printed once into the terminal's own
// scrollback, and only a few live rows under it are redrawn.
package tui

import (
	"context"
	"errors"
	"iter"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

// A Backend is the conversation behind a chat. Its methods are called one at a
// time, though Status is also called between the events of a turn.
type Backend interface {
	// Send asks a question, with the files that it mentions.
	Send(ctx context.Context, prompt string, mentions []string, approve Approver) Turn
	// Retry asks the last question again.
	Retry(ctx context.Context, approve Approver) Turn
	// Compact summarises the conversation for later turns.
	Compact(ctx context.Context) Turn
	// Undo takes back the last turn, and returns its question.
	Undo() (llm.Message, error)
	New()
	Resume(ctx context.Context, id string) error
	SetModel(ctx context.Context, name string) error
	// SetSystem replaces the system prompt. Empty restores the default.
	SetSystem(prompt string)
	// Export saves the conversation, and says where. path may be empty.
	Export(path string) (string, error)

	Status() Status
	Messages() []llm.Message
	Models(ctx context.Context) ([]Choice, error)
	Conversations() ([]Choice, error)
	Tools() []Choice
}

// A Desktop is the user's machine. Its methods may be called at any time.
type Desktop interface {
	// Prompts returns what was typed in earlier chats, oldest first.
	Prompts() []string
	// Paths returns the files whose paths start with prefix; a folder's ends in "/".
	Paths(prefix string) []string
	// Edit has the user edit text, and may use the terminal to do so.
	Edit(text string) (string, error)
	// Copy puts text on the clipboard, and reports whether it could.
	Copy(text string) bool
}

// A Turn is the events of one question.
type Turn = iter.Seq2[agent.Event, error]

// An Approver is an [agent.Agent.Approve].
type Approver = func(context.Context, tools.Call) bool

// ErrNotSent puts the question back in the input, if a turn's error wraps it.
var ErrNotSent = errors.New("the message was not sent")

// Status is what the chat shows about its conversation.
type Status struct {
	Model  string
	System string
	Usage  llm.Usage // of the whole conversation
	// Context is the tokens that the next request starts with, of at most
	// ContextSize. Either is zero if it is not known.
	Context, ContextSize int
	Cost                 string // with its currency, or empty
}

// A Choice is a row of a list.
type Choice struct {
	ID     string // what choosing it passes to the backend
	Title  string
	Detail string
}

// A Chat is one run of the chat. Backend and Desktop must be set.
type Chat struct {
	Backend Backend
	Desktop Desktop
	// Notices are shown as they arrive.
	Notices <-chan string
	// Safe, if set, masks secrets in errors and in tools' arguments and results.
	Safe func(string) string
	// Typing, if set, is called on a goroutine of its own when the user starts a
	// message after a pause, so that a connection can be opened meanwhile.
	Typing func(context.Context)
}

// Run chats on a terminal until the user leaves or ctx ends. The turn in
// progress has been stopped by the time that it returns.
func (c Chat) Run(ctx context.Context, in, out *os.File) error {
	t := newTerminal(in, out)
	if err := t.take(); err != nil {
		return err
	}
	defer t.release()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, c, t)
	// Bubble Tea's inline renderer leaves stale rows after a resize or a tall
	// frame, and blank ones after a long print, so a draw.Screen takes its place.
	p := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithoutRenderer(), tea.WithoutSignalHandler())
	m.send = p.Send
	go c.forward(ctx, in, p)
	_, err := p.Run()
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	cancel()
	return errors.Join(err, m.close())
}
