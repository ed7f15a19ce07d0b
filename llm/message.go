package llm

import "encoding/json"

// A Role says who a message is from.
type Role string

// The roles. The system prompt is not a message but a part of the [Request].
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// A Message is one entry of a conversation. Its JSON form is the stored one.
type Message struct {
	Role   Role    `json:"role"`
	Text   string  `json:"text,omitempty"`
	Images []Image `json:"images,omitempty"`

	// Thinking, Calls and Opaque belong to an assistant's message.
	Thinking string  `json:"thinking,omitempty"`
	Calls    []Call  `json:"calls,omitempty"`
	Opaque   *Opaque `json:"opaque,omitempty"`

	// CallID ties a tool's message to the call that it answers.
	CallID string `json:"call_id,omitempty"`

	Notes Notes `json:"notes,omitzero"`
}

// User returns a message from the user.
func User(text string) Message { return Message{Role: RoleUser, Text: text} }

// A Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is always a JSON object, so that the call can be sent back.
	Args json.RawMessage `json:"args"`
	// Malformed is what the model wrote, if that was no JSON object. Args is then {}.
	Malformed string  `json:"malformed,omitempty"`
	Opaque    *Opaque `json:"opaque,omitempty"`
}

// An Image is a picture in a format that models read, such as "image/png".
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Opaque holds fields, such as signatures, that a provider wants back unchanged.
// They go only to the endpoint that they came from.
type Opaque struct {
	Origin string                     `json:"origin"`
	Fields map[string]json.RawMessage `json:"fields"`
}

// Notes are kept with a message and never sent to a model.
type Notes struct {
	// Failed marks a tool's error, or an answer that was stopped or cut off.
	Failed bool `json:"failed,omitempty"`
	// Generated marks a message in the user's role that the user did not write.
	Generated bool `json:"generated,omitempty"`
	// Links and Tools are the URLs and the tools that a tool's result brought in.
	Links []string `json:"links,omitempty"`
	Tools []string `json:"tools,omitempty"`
	// Compaction marks a message that only says how to shorten those before it.
	Compaction *Compaction `json:"compaction,omitempty"`
}

// A Compaction shortens what is sent, while the history stays whole. Both
// numbers count messages from the start of the history.
type Compaction struct {
	Summarised int `json:"summarised"` // these are replaced by the message's Text
	Shortened  int `json:"shortened"`  // the tool results among these are cut short
}
