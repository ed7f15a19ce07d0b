package llm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// arguments gathers the pieces of a call's arguments. They are read in two ways,
// as it shows only at the end whether they follow one another or are resent.
type arguments struct {
	joined []byte // every piece
	// latest is every piece but those that a later one sent again. Its last
	// object starts at start.
	latest []byte
	start  int
	nest   nesting
}

func (a *arguments) Len() int       { return max(len(a.joined), len(a.latest)) }
func (a *arguments) String() string { return string(a.joined) }

func (a *arguments) add(piece string) {
	const pastDoubt = 1 << 10 // a copy this long is no coincidence
	if a.resends(piece) {
		if len(a.latest)-a.start > pastDoubt {
			a.joined = append(a.joined[:0], a.latest[:a.start]...) // or it would grow with the square of the length
		}
		a.latest, a.nest = a.latest[:a.start], nesting{}
	}
	for i := range len(piece) {
		if piece[i] == '{' && !a.nest.open() {
			a.start = len(a.latest) + i
		}
		a.nest.step(piece[i])
	}
	a.joined, a.latest = append(a.joined, piece...), append(a.latest, piece...)
}

func (a *arguments) resends(piece string) bool {
	sent := a.latest[a.start:]
	return len(sent) > 0 && len(piece) >= len(sent) && piece[:len(sent)] == string(sent)
}

func (a *arguments) finished() bool { return len(a.latest) > 0 && !a.nest.open() }

// awaits reports whether piece can only be more of these arguments.
func (a *arguments) awaits(piece string) bool {
	return a.nest.open() && piece != "" && piece[0] != '{'
}

// calls returns one call, or several if the arguments are different objects joined.
func (a *arguments) calls(name string) []Call {
	if call := newCall(name, a.joined); call.Malformed == "" {
		return []Call{call}
	}
	for _, reading := range [][]byte{a.joined, a.latest} {
		var calls []Call
		for _, args := range split(unquote(reading)) {
			calls = append(calls, newCall(name, args))
		}
		if len(calls) > 0 && !slices.ContainsFunc(calls, func(c Call) bool { return c.Malformed != "" }) {
			return distinct(calls)
		}
	}
	return []Call{newCall(name, a.joined)}
}

// newCall reads arguments that are an object, are empty, or are encoded twice.
// It never guesses at broken ones.
func newCall(name string, written []byte) Call {
	call := Call{Name: name, Args: json.RawMessage("{}")}
	args := unquote(bytes.ToValidUTF8(written, []byte("\uFFFD")))
	// Compact, as the history will store it, so that a resumed request has the same bytes.
	switch line, err := oneLine(args); {
	case len(args) == 0 || string(args) == "null" || string(args) == "[]":
	case args[0] == '{' && err == nil:
		call.Args = line
	default:
		call.Malformed = string(written)
	}
	return call
}

// unquote returns what b holds, however many times it was encoded as a string.
func unquote(b []byte) []byte {
	for b = bytes.TrimSpace(b); len(b) > 0 && b[0] == '"' && valid(b); {
		b = []byte(strings.TrimSpace(gjson.ParseBytes(b).Str))
	}
	return b
}

// split returns the JSON values in b, or nil if anything but a comma is between them.
func split(b []byte) [][]byte {
	var values [][]byte
	for len(b) > 0 {
		if len(values) > 0 {
			b = bytes.TrimPrefix(b, []byte(","))
		}
		var value json.RawMessage
		dec := json.NewDecoder(bytes.NewReader(b))
		if len(values) == maxCalls || dec.Decode(&value) != nil {
			return nil
		}
		values, b = append(values, value), bytes.TrimSpace(b[dec.InputOffset():])
	}
	return values
}

// distinct drops each call that has no arguments, or that its neighbour repeats or adds fields to.
func distinct(calls []Call) []Call {
	var kept []Call
	var last map[string]gjson.Result
	for _, call := range calls {
		fields := gjson.ParseBytes(call.Args).Map()
		switch {
		case len(kept) > 0 && within(last, fields):
			kept[len(kept)-1] = call
		case len(kept) > 0 && len(fields) == 0:
			continue
		default:
			kept = append(kept, call)
		}
		last = fields
	}
	return kept
}

// within reports whether b has all of a's fields, with the same values.
func within(a, b map[string]gjson.Result) bool {
	for name, value := range a {
		if other, ok := b[name]; !ok || plain(value) != plain(other) {
			return false
		}
	}
	return true
}

// plain writes a value so that spacing, escapes and quotes make no difference.
func plain(value gjson.Result) string {
	if value.Type == gjson.JSON {
		line, _ := oneLine([]byte(value.Raw))
		return string(line)
	}
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}
