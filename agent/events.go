package agent

import (
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

// An Event is a [Text], [Thinking], [Retry], [Notice], [ToolStart], [ToolEnd] or
// [Message].
type Event interface{ event() }

// Text is the next piece of what the model is saying.
type Text llm.Text

// Thinking is the next piece of the model's reasoning.
type Thinking llm.Thinking

// Retry says that a request failed and is sent again after a wait. The pieces
// since the last [Message] no longer count.
type Retry llm.Retry

// Notice is something that the user should know.
type Notice llm.Notice

// ToolStart says that a call was valid and approved, and is now running.
type ToolStart struct{ Call llm.Call }

// ToolEnd comes once for every call, as soon as its result is known. A call that
// was invalid, denied or cancelled in advance has had no [ToolStart].
type ToolEnd struct {
	Call   llm.Call
	Result tools.Result
}

// Message is a finished message. Append each one to the history, and the history
// is valid to send once the run has ended, however it ended.
type Message struct {
	Message llm.Message
	Usage   llm.Usage // of the request that produced it, if any
}

func (Text) event()      {}
func (Thinking) event()  {}
func (Retry) event()     {}
func (Notice) event()    {}
func (ToolStart) event() {}
func (ToolEnd) event()   {}
func (Message) event()   {}

// Message returns the message that will carry the result to the model, for
// callers that cannot wait for the results of earlier calls.
func (e ToolEnd) Message() llm.Message {
	m := llm.Message{
		Role: llm.RoleTool, CallID: e.Call.ID, Text: e.Result.Text,
		Notes: llm.Notes{Failed: e.Result.Err != nil, Links: e.Result.Links, Tools: e.Result.Tools},
	}
	for _, image := range e.Result.Images {
		m.Images = append(m.Images, llm.Image(image))
	}
	return m
}
