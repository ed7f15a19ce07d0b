package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
)

// New makes a tool from a function. In is a struct whose tags give the schema:
//
//	City string `json:"city" jsonschema_description:"In English, such as Paris"`
//	Days int    `json:"days" jsonschema:"minimum=1,maximum=16,default=5"`
//
// A field is required unless it has a default, is a pointer, or is tagged
// omitempty or omitzero. If In has a method Validate() error, calls must pass
// it too. A string or an [Output] goes to the model as it is, and any other Out
// as JSON.
//
// New panics on a mistake in the source, such as a tag that would be ignored or
// cut short, with a message that says how to mend it.
func New[In, Out any](name, description string, fn func(context.Context, In) (Out, error), options ...Option) Tool {
	parameters, err := schema.For(reflect.TypeFor[In]())
	if err = errors.Join(CheckName(name), err); err != nil {
		panic(fmt.Sprintf("tools.New(%q): %v", name, err))
	}
	t := Tool{
		Name: name, Description: description, Schema: parameters,
		Check: func(args json.RawMessage) error {
			_, err := decode[In](args)
			return err
		},
		Func: func(ctx context.Context, args json.RawMessage) (Output, error) {
			in, err := decode[In](args)
			if err != nil {
				return Output{}, Permanent(err)
			}
			out, err := fn(ctx, in)
			if err != nil {
				return Output{}, err
			}
			return encode(out)
		},
	}
	for _, option := range options {
		option(&t)
	}
	return t
}

func decode[In any](args json.RawMessage) (In, error) {
	var in In
	if err := json.Unmarshal(args, &in); err != nil {
		if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%q cannot hold %s: it takes %v", bad.Field, bad.Value, bad.Type)
		}
		return in, err
	}
	for _, receiver := range []any{&in, in} { // In may be a pointer itself
		if v, ok := receiver.(interface{ Validate() error }); ok {
			err := v.Validate()
			return in, err
		}
	}
	return in, nil
}

func encode(out any) (Output, error) {
	switch out := out.(type) {
	case Output:
		return out, nil
	case string:
		return Output{Text: out}, nil
	}
	data, err := text.JSON(out)
	return Output{Text: string(data)}, Permanent(err)
}

// An Option sets a field of the [Tool] that [New] makes.
type Option func(*Tool)

// ReadOnly says that the tool changes nothing, so that its calls may overlap.
func ReadOnly() Option { return func(t *Tool) { t.ReadOnly = true } }

// NeedsApproval has a person agree to each call that a model makes.
func NeedsApproval() Option { return func(t *Tool) { t.NeedsApproval = Always } }

// Always is the [Tool.NeedsApproval] of a tool that never runs unasked.
func Always(Call) bool { return true }

// Timeout replaces [DefaultTimeout].
func Timeout(d time.Duration) Option { return func(t *Tool) { t.Timeout = d } }

// Cache reuses a result for the same arguments until it is as old as lifetime.
// Identical calls in flight share one run. Failures are not kept.
func Cache(lifetime time.Duration) Option { return func(t *Tool) { t.CacheFor = lifetime } }

// Retry tries a failed call up to n more times, with growing pauses. Use it only
// where running twice does no harm. A panic or a [Permanent] error is final.
func Retry(n int) Option { return func(t *Tool) { t.Retries = n } }
