package cli

import (
	"encoding/json"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/session"
	"github.com/goagent/go-agent/llm"
)

// A jsonPrinter writes each event as one line. docs/scripting.md lists them.
type jsonPrinter struct {
	app     *app
	session *session.Session
	usage   llm.Usage
}

type jsonEvent struct {
	Type         string          `json:"type"`
	Delta        string          `json:"delta,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Args         json.RawMessage `json:"args,omitempty"`
	Text         string          `json:"text,omitempty"`
	Failed       bool            `json:"failed,omitempty"`
	Attempt      int             `json:"attempt,omitempty"`
	Millis       *int64          `json:"ms,omitempty"`
	Message      *llm.Message    `json:"message,omitempty"`
	Usage        llm.Usage       `json:"usage,omitzero"`
	Conversation string          `json:"conversation,omitempty"`
}

func (p *jsonPrinter) print(ev agent.Event) error {
	var line jsonEvent
	switch ev := ev.(type) {
	case agent.Text:
		line = jsonEvent{Type: "text", Delta: ev.Delta}
	case agent.Thinking:
		line = jsonEvent{Type: "thinking", Delta: ev.Delta}
	case agent.Notice:
		line = jsonEvent{Type: "notice", Text: p.app.safe(ev.Text)}
	case agent.Retry:
		line = jsonEvent{Type: "retry", Text: p.app.safe(ev.Cause.Error()), Attempt: ev.Attempt, Millis: new(ev.Wait.Milliseconds())}
	case agent.ToolStart:
		line = jsonEvent{Type: "tool_start", ID: ev.Call.ID, Name: ev.Call.Name, Args: ev.Call.Args}
	case agent.ToolEnd:
		line = jsonEvent{
			Type: "tool_end", ID: ev.Call.ID, Name: ev.Call.Name, Args: ev.Call.Args,
			Text: ev.Result.Text, Failed: ev.Result.Err != nil, Millis: new(ev.Result.Took.Milliseconds()),
		}
	case agent.Message:
		p.usage = p.usage.Add(ev.Usage)
		line = jsonEvent{Type: "message", Message: &ev.Message, Usage: ev.Usage}
	}
	return p.app.printJSON(line)
}

func (p *jsonPrinter) finish(answer string, err error) error {
	line := jsonEvent{Type: "done", Text: answer, Usage: p.usage}
	if err != nil {
		line.Type, line.Text = "error", p.app.safe(err.Error())
	}
	if !p.session.NoHistory {
		line.Conversation = p.session.ID()
	}
	return p.app.printJSON(line)
}
