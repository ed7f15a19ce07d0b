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
		for _, args := range distinct(split(reading)) {
			calls = append(calls, newCall(name, args))
		}
		if len(calls) > 0 && !slices.ContainsFunc(calls, func(c Call) bool { return c.Malformed != "" }) {
			return calls
		}
	}
	return []Call{newCall(name, a.joined)}
}

// newCall reads arguments that are an object, are empty, or are encoded twice.
// It never guesses at broken ones.
func newCall(name string, written []byte) Call {
	call := Call{Name: name, Args: json.RawMessage("{}")}
	args := bytes.TrimSpace(bytes.ToValidUTF8(written, []byte("\uFFFD")))
	for len(args) > 0 && args[0] == '"' && valid(args) {
		args = []byte(strings.TrimSpace(gjson.ParseBytes(args).Str))
	}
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

// split returns the JSON values in b, or nil if anything else is there.
func split(b []byte) [][]byte {
	var values [][]byte
	for dec := json.NewDecoder(bytes.NewReader(b)); len(values) <= maxCalls; {
		var value json.RawMessage
		if dec.Decode(&value) != nil {
			if len(bytes.TrimSpace(b[dec.InputOffset():])) > 0 {
				return nil
			}
			break
		}
		values = append(values, value)
	}
	if len(values) > maxCalls {
		return nil
	}
	return values
}

// distinct drops each object that is empty, or that its neighbour repeats or adds fields to.
func distinct(objects [][]byte) [][]byte {
	var kept [][]byte
	var last map[string]gjson.Result
	for _, o := range objects {
		fields := gjson.ParseBytes(o).Map()
		switch {
		case len(kept) == 0 || o[0] != '{':
			kept = append(kept, o)
		case within(last, fields) && kept[len(kept)-1][0] == '{':
			kept[len(kept)-1] = o
		case len(fields) == 0:
			continue
		default:
			kept = append(kept, o)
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
