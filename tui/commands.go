package tui

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/styled"
)

// A command is a message that starts with "/" and is meant for the chat itself.
type command struct {
	name, argument, summary string
	run                     func(m *model, argument string)
	anyTime                 bool // it need not wait for the job
}

func commands() []command {
	return []command{
		{"/help", "", "List commands and keys", (*model).help, true},
		{"/model", "[NAME]", "Change the model", (*model).chooseModel, false},
		{"/tools", "", "List the tools", (*model).listTools, false},
		{"/new", "", "Start another conversation", (*model).newConversation, false},
		{"/resume", "[ID]", "Go on with a stored conversation", (*model).resume, false},
		{"/retry", "", "Ask the last question again", (*model).retry, false},
		{"/undo", "", "Take back the last turn", (*model).undo, false},
		{"/system", "[TEXT]", `Show or set the system prompt; "default" resets it`, (*model).system, false},
		{"/compact", "", "Summarise the conversation to free context", (*model).compact, false},
		{"/copy", "", "Copy the last answer", (*model).copyAnswer, false},
		{"/export", "[FILE]", "Save the conversation as Markdown", (*model).export, false},
		{"/quit", "", "Leave", func(m *model, _ string) { m.do(tea.Quit) }, true},
	}
}

// commandsFor returns the commands that a draft is the start of.
func commandsFor(draft string) []command {
	if !strings.HasPrefix(draft, "/") {
		return nil
	}
	return slices.DeleteFunc(commands(), func(c command) bool { return !strings.HasPrefix(c.name, strings.ToLower(draft)) })
}

// parseCommand returns nil for a question, as one that starts with /etc/hosts is.
func parseCommand(draft string) (c *command, argument string, err error) {
	name := draft
	if i := strings.IndexFunc(draft, unicode.IsSpace); i >= 0 {
		name, argument = draft[:i], strings.TrimSpace(draft[i:])
	}
	if word, ok := strings.CutPrefix(strings.ToLower(name), "/"); !ok || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return nil, "", nil
	} else if word == "exit" {
		name = "/quit"
	}
	switch found := commandsFor(name); {
	case len(found) == 0:
		return nil, "", fmt.Errorf("no command %s; see /help, or put a space first to send it", name)
	case len(found) > 1:
		return nil, "", fmt.Errorf("%s could be %s or %s", name, found[0].name, found[1].name)
	case argument != "" && found[0].argument == "":
		return nil, "", fmt.Errorf("%s takes nothing after it", found[0].name)
	default:
		return &found[0], argument, nil
	}
}

func (c command) usage() string { return strings.TrimSpace(c.name + " " + c.argument) }

// helpName is the start of a row of help.
func helpName(name string) string { return "  " + styled.Pad(styled.Cyan.Render(name), 15, 0) + " " }

func (m *model) help(string) {
	const narrowest = 30 // any less would leave no room beside the names
	var rows []string
	add := func(name, summary string) {
		rows = append(rows, styled.Faint.Text(summary).Hang(helpName(name), max(m.frames.width, narrowest))...)
	}
	for _, c := range commands() {
		add(c.usage(), c.summary)
	}
	rows = append(rows, "")
	add("Enter", "Send; during a reply, queue")
	add("Ctrl-J", `New line; so do Alt-Enter, Shift-Enter and \ then Enter`)
	add("Esc, Ctrl-C", "Stop the turn")
	add("Up, Down", "Earlier prompts")
	add("@path", "Attach a file")
	add("Tab", "Complete a command or a path")
	add("Ctrl-O", "Unfold thinking, and tools' arguments and results")
	add("Ctrl-G", "Write in $EDITOR")
	add("Ctrl-L", "Clear the window")
	add("Ctrl-D", "Leave")
	m.transcript.Print(rows...)
}
