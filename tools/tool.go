// Package tools turns functions into tools that a model can call.
//
// [New] makes a [Tool] from a typed function. A [Registry] holds tools and puts
// every call, whatever the tool's source, through one pipeline: coerce, fill in
// defaults, validate, approve, run with a deadline, cap the result.
package tools

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/goagent/go-agent/internal/retry"
)

// Limits of the pipeline.
const (
	DefaultTimeout = time.Minute // for one attempt of a call
	MaxArguments   = 8 << 20     // bytes of JSON in one call
	MaxResult      = 64 << 10    // bytes of text that the model gets from one call
)

// A Tool is a function with a name and a schema. Most are made by [New].
type Tool struct {
	// Name is 1 to 64 letters, digits, "_" or "-", not starting with a digit or "-".
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments. Nil means that there are none.
	Schema json.RawMessage
	// Func gets arguments that passed Schema and Check. Its error goes to the model.
	Func func(ctx context.Context, args json.RawMessage) (Output, error)

	// Check, if set, applies rules that Schema cannot state.
	Check func(args json.RawMessage) error
	// NeedsApproval, if set, picks the calls that a person must agree to.
	NeedsApproval func(Call) bool
	// ReadOnly lets calls that need no approval overlap with others.
	ReadOnly bool
	// Timeout limits each attempt. Zero means DefaultTimeout.
	Timeout time.Duration
	// Retries is how often a failed call is tried again.
	Retries int
	// CacheFor is how long a result is reused for the same arguments.
	CacheFor time.Duration
	// Revision tells this tool's cached results from those of its earlier selves.
	Revision string

	// Source says where a tool that is not compiled in came from, such as a path.
	Source string
	// Unavailable, if set, is why the tool can be neither offered nor called.
	Unavailable string
}

// A Call asks for one run of a tool.
type Call struct {
	ID   string
	Name string
	Args json.RawMessage
	// Given, which may be nil, yields text that the model cannot have made up:
	// what the user wrote, and each of the Links of earlier results.
	Given iter.Seq[string]
}

// Output is what a tool produced. A function given to [New] returns one when
// text is not enough.
type Output struct {
	// Text is what the model reads.
	Text string `json:"text"`
	// Images are shown to the model after the text.
	Images []Image `json:"images,omitempty"`
	// Card is a picture of the result for people. The model never sees it.
	Card *Card `json:"card,omitempty"`
	// Links are URLs that the tool found, as opposed to ones that it was given.
	Links []string `json:"links,omitempty"`
	// Tools names tools to offer the model from now on.
	Tools []string `json:"tools,omitempty"`
}

// An Image is a picture in a common format.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// A Result is the outcome of a call. Text is never empty: after a failure it
// tells the model what went wrong.
type Result struct {
	Output
	Err  error
	Took time.Duration
}

// Failure returns the result that reports err to the model.
func Failure(err error) Result {
	return Result{Output: Output{Text: capText("Error: " + err.Error())}, Err: err}
}

// Permanent marks a tool's error as one that [Retry] cannot mend.
func Permanent(err error) error { return retry.Stop(err) }
