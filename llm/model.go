// Package llm talks to language models. [Model] is the one method that the rest
// of the project needs, and [Client] provides it for any server that speaks
// OpenAI's format, however loosely.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"time"
)

// A Model answers a conversation.
type Model interface {
	// Stream yields the reply as it arrives, and ends with either a [Done] or an
	// error. A reply that was cut off ends with an error.
	Stream(ctx context.Context, req Request) iter.Seq2[Event, error]
}

// A Request is everything that a model is shown.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// Buffered says that the caller shows no [Text] before [Done]. A reply that
	// breaks off part-way can then be asked for again without repeating itself.
	Buffered bool
}

// A Tool describes a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// An Event is a [Text], [Thinking], [Retry], [Notice] or [Done].
type Event interface{ event() }

// Text is the next piece of the answer.
type Text struct{ Delta string }

// Thinking is the next piece of the model's reasoning.
type Thinking struct{ Delta string }

// Retry says that the request failed and is sent again after Wait. The pieces
// yielded so far no longer count.
type Retry struct {
	Attempt, Of int // this is retry number Attempt of at most Of
	Wait        time.Duration
	Cause       error
}

// Notice is something that the user should know, such as a dropped setting.
type Notice struct{ Text string }

// Done carries the whole reply.
type Done struct {
	Message Message
	Usage   Usage
}

func (Text) event()     {}
func (Thinking) event() {}
func (Retry) event()    {}
func (Notice) event()   {}
func (Done) event()     {}

// Usage counts tokens. It is zero where the provider does not say.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	Cached int `json:"cached,omitempty"` // the part of Input read from a prompt cache
}

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.Cached + v.Cached}
}

// Failures that callers act on. Test for them with [errors.Is].
var (
	ErrIncomplete = errors.New("the reply is incomplete")
	ErrOverflow   = errors.New("the conversation does not fit the model's context")
	ErrAuth       = errors.New("the provider refused the key")
	ErrQuota      = errors.New("the account is out of quota or credit")
	ErrNoModel    = errors.New("the provider has no such model")
)
