// Package schema is all that the project does with JSON Schema: it makes one
// from a Go type, fits a value to one, and simplifies one for providers.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/goagent/go-agent/internal/text"
)

// A Checker holds values to one schema. It is safe for concurrent use.
type Checker struct {
	root      *jsonschema.Schema
	refs      map[string]*jsonschema.Schema
	validator *jsonschema.Resolved
}

// Compile reads a schema of any draft. Its references must point within it.
// A rule that cannot be read, such as an unknown type, is left to the tool.
func Compile(raw json.RawMessage) (*Checker, error) {
	var tree any
	if err := json.Unmarshal(raw, &tree); err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	targets, err := modernise(tree)
	if err != nil {
		return nil, err
	}
	c := &Checker{refs: map[string]*jsonschema.Schema{}}
	for ref, target := range targets {
		if c.refs[ref], err = typed(target); err != nil {
			return nil, err
		}
	}
	if c.root, err = typed(tree); err != nil {
		return nil, err
	}
	if c.validator, err = c.root.Resolve(nil); err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return c, nil
}

func typed(tree any) (*jsonschema.Schema, error) {
	raw, _ := json.Marshal(tree) // it came from JSON
	s := new(jsonschema.Schema)
	if err := json.Unmarshal(raw, s); err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return s, nil
}

// Fit coerces a JSON value where nothing is lost, fills in defaults and
// validates the result. Its error names each wrong part and what that takes.
func (c *Checker) Fit(raw []byte) ([]byte, error) {
	value, err := decode(raw)
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	w := walker{Checker: c}
	value = w.fit(c.root, value, "")
	if err := c.validator.Validate(plain(value)); err != nil || len(w.problems) > 0 {
		// The validator stops at the first fault, and words it for programmers.
		w = walker{Checker: c, explain: true}
		if w.fit(c.root, value, ""); len(w.problems) == 0 {
			return nil, errors.New(text.Line(err.Error(), 500))
		}
		return nil, errors.New(strings.Join(w.problems, "; "))
	}
	return text.JSON(value)
}

// Valid reports whether a JSON value fits as it stands.
func (c *Checker) Valid(raw []byte) bool {
	var value any
	return json.Unmarshal(raw, &value) == nil && c.validator.Validate(value) == nil
}

// decode keeps numbers as written, so that long ids survive.
func decode(raw []byte) (any, error) {
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	var value any
	if err := dec.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the first value")
	}
	return value, nil
}

// plain copies a decoded value for the validator, which reads a json.Number as a string.
func plain(value any) any {
	switch v := value.(type) {
	case json.Number:
		f, _ := v.Float64()
		return max(-1e308, min(f, 1e308))
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = plain(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, item := range v {
			object[key] = plain(item)
		}
		return object
	}
	return value
}
