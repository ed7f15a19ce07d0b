package llm

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A callDelta is a piece of a call. Any part of it may be missing.
type callDelta struct {
	index, id, name, args string
	opaque                object
	whole                 bool // args replaces all that came before
}

// A partial is a call that is still arriving.
type partial struct {
	index, id, name string
	args            arguments
	opaque          object
}

// An assembly sorts deltas into calls, in order of first appearance.
type assembly struct {
	tools   []Tool
	parts   []*partial
	longest int // of any call's arguments
}

// add returns how many bytes d adds to the reply.
func (a *assembly) add(d callDelta) int {
	if len(a.parts) > maxCalls {
		return 0 // the reply is already refused
	}
	d.name = strings.TrimSpace(d.name)
	p := a.continued(d)
	if p != nil && p.args.Len() == 0 && a.continuesName(p.name, d.name) {
		p.name += d.name
	} else if p == nil || p.isFollowedBy(d) {
		p = &partial{index: d.index}
		a.parts = append(a.parts, p)
	}
	before := p.size()
	p.id, p.name = cmp.Or(p.id, d.id), cmp.Or(p.name, d.name)
	for _, f := range d.opaque {
		p.opaque = p.opaque.with(f.name, f.value)
	}
	if d.whole && d.args != "" {
		p.args = arguments{}
	}
	p.args.add(d.args)
	a.longest = max(a.longest, p.args.Len())
	return p.size() - before
}

func (p *partial) size() int { return len(p.id) + len(p.name) + p.args.Len() }

// continued returns the call that d may belong to. An index is only a label:
// among the calls that have it, the id decides, and failing that the latest.
func (a *assembly) continued(d callDelta) (latest *partial) {
	for _, p := range slices.Backward(a.parts) {
		if d.index != "" && d.index != p.index && (p.index != "" || d.name != "") {
			continue
		}
		if d.id == "" || d.id == p.id {
			return p
		}
		latest = cmp.Or(latest, p)
	}
	return latest
}

// isFollowedBy reports whether d starts another call under p's index.
func (p *partial) isFollowedBy(d callDelta) bool {
	switch {
	case d.name == "" || p.name == "" || p.args.awaits(d.args):
		return false
	case d.name != p.name, d.id != "" && p.id != "" && d.id != p.id:
		return true
	}
	return d.index == "" && d.id == "" && p.args.finished() && d.args != ""
}

// continuesName reports whether a name is arriving in pieces.
func (a *assembly) continuesName(name, more string) bool {
	return name != "" && more != "" && !offered(a.tools, name) &&
		slices.ContainsFunc(a.tools, func(t Tool) bool { return strings.HasPrefix(t.Name, name+more) })
}

func offered(tools []Tool, name string) bool {
	return slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == name })
}

// toolName takes off what a model's template adds, as in "functions.get_time<|channel|>json".
func toolName(tools []Tool, name string) string {
	if end := strings.Index(name, "<|"); end > 0 {
		name = name[:end]
	}
	name = strings.TrimSpace(name)
	if short := name[strings.LastIndexAny(name, ".:")+1:]; !offered(tools, name) && offered(tools, short) {
		return short
	}
	return name
}

// close returns the finished calls, then those written as text that do not repeat them.
func (a *assembly) close(t *turn, written []Call) ([]Call, error) {
	var named []*partial
	for _, p := range a.parts {
		switch n := len(named); {
		case p.name != "":
			named = append(named, p)
		case p.args.Len() == 0:
		case n > 0 && !named[n-1].args.finished(): // its index changed part-way
			named[n-1].args.add(p.args.String())
		default:
			return nil, incomplete("a tool call has no name")
		}
	}
	var calls []Call
	for _, p := range named {
		made := p.args.calls(toolName(a.tools, p.name))
		made[0].ID, made[0].Opaque = p.id, t.seal(p.opaque)
		calls = append(calls, made...)
	}
	if len(calls)+len(written) > maxCalls {
		return nil, tooManyCalls()
	}
	calls = append(calls, slices.DeleteFunc(written, func(c Call) bool { return slices.ContainsFunc(calls, c.repeats) })...)
	if len(calls) > 0 {
		giveIDs(calls, t.req.Messages)
	}
	return calls, nil
}

func (c Call) repeats(other Call) bool {
	if c.Name != other.Name {
		return false
	}
	a, b := gjson.ParseBytes(c.Args).Map(), gjson.ParseBytes(other.Args).Map()
	return len(a) == len(b) && within(a, b)
}

// giveIDs replaces each id that is empty or already used.
func giveIDs(calls []Call, history []Message) {
	used := map[string]bool{"": true}
	for _, m := range history {
		for _, call := range m.Calls {
			used[call.ID] = true
		}
	}
	for i := range calls {
		if used[strings.TrimSpace(calls[i].ID)] {
			calls[i].ID = rand.Text()[:idLength]
		}
		used[strings.TrimSpace(calls[i].ID)] = true
	}
}
