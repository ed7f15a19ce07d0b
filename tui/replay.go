package tui

import (
	"errors"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// replay prints the latest turns of a conversation that is resumed.
func (m *model) replay(messages []llm.Message) {
	const turns, questionBytes = 3, 600
	first, found := len(messages), 0
	for first > 0 && found < turns {
		if first--; isQuestion(messages[first]) {
			found++
		}
	}
	if first > 0 {
		m.transcript.Note("Earlier turns are not shown; /export saves them all.")
	}
	calls := map[string]llm.Call{}
	for _, msg := range messages[first:] {
		switch {
		case isQuestion(msg):
			if head := text.Head(msg.Text, questionBytes); head != msg.Text {
				msg.Text = head + "…"
			}
			m.transcript.Begin()
			m.echo(msg.Text)
		case msg.Role == llm.RoleTool:
			end := agent.ToolEnd{Call: calls[msg.CallID]}
			if end.Result.Text = msg.Text; msg.Notes.Failed {
				end.Result.Err = errors.New(msg.Text)
			}
			m.transcript.Event(end)
		default:
			for _, call := range msg.Calls {
				calls[call.ID] = call
			}
			m.transcript.Event(agent.Message{Message: msg})
			if msg.Notes.Failed {
				m.transcript.Note("This answer is unfinished.")
			}
		}
	}
	m.transcript.End()
}

func isQuestion(m llm.Message) bool { return m.Role == llm.RoleUser && !m.Notes.Generated }
