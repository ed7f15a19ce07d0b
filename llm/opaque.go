package llm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Opaque fields that go back in a form of their own, not under their names.
const (
	thinkBlock     = "_think"
	reasoningItems = "_reasoning_items"
	answerPhase    = "_phase"
)

// isOpaque reports whether a field of a message or a call is one that comes
// whole, and that its server wants back.
func isOpaque(name string) bool {
	switch name {
	case "extra_content", "reasoning_opaque", "encrypted_content", "signature", "reasoning_signature", "thought_signature", "thoughtSignature":
		return true
	}
	return false
}

// kept gathers a reply's opaque fields.
type kept struct {
	whole  object
	texts  map[string]*strings.Builder
	blocks map[string][]*block
}

// A block is an entry of a list such as reasoning_details, merged from its fragments.
type block struct {
	kind, index string
	fields      object
	texts       map[string]*strings.Builder
	sealed      bool // it has its signature or its encrypted data
}

func (k *kept) set(name string, value any) { k.whole = k.whole.with(name, value) }

// keep takes a field of a delta that is neither content nor a call, and returns
// the reasoning in it.
func (r *reply) keep(name string, value gjson.Result) (thought string) {
	switch name {
	case "reasoning_content", "reasoning", "reasoning_text", "thinking":
		if value.Type == gjson.String {
			thought = r.halves.join(name, value)
			appendText(&r.kept.texts, name, thought)
		}
	case "reasoning_details", "thinking_blocks":
		var all strings.Builder
		for _, fragment := range value.Array() {
			all.WriteString(r.merge(name, fragment))
		}
		thought = all.String()
	default:
		if isOpaque(name) && !isEmpty(value) {
			r.kept.set(name, raw(value.Raw))
			r.size += len(value.Raw)
		}
	}
	return thought
}

func appendText(texts *map[string]*strings.Builder, name, more string) {
	if *texts == nil {
		*texts = map[string]*strings.Builder{}
	}
	if (*texts)[name] == nil {
		(*texts)[name] = new(strings.Builder)
	}
	(*texts)[name].WriteString(more)
}

// merge adds a fragment to the block of its type and index, and returns its text.
func (r *reply) merge(list string, fragment gjson.Result) (thought string) {
	const maxFields, lookBack = 32, 16
	k := &r.kept
	kind, index := fragment.Get("type").Str, fragment.Get("index").Raw
	var b *block
	for _, recent := range k.blocks[list][max(0, len(k.blocks[list])-lookBack):] {
		if recent.kind == kind && recent.index == index {
			b = recent
		}
	}
	// Two encrypted blocks are never one, and without an index a signature ends a block.
	if b == nil || b.sealed && (index == "" || fragment.Get("data").Str != "") {
		b = &block{kind: kind, index: index}
		r.size += len(fragment.Raw)
		k.blocks[list] = append(k.blocks[list], b)
	}
	for key, value := range fragment.All() {
		switch name := key.Str; {
		case len(b.fields) >= maxFields:
		case value.Type == gjson.String && (name == "text" || name == "summary" || name == "thinking"):
			appendText(&b.texts, name, value.Str)
			thought = value.Str
		case b.fields.index(name) < 0, !isEmpty(value) && b.fields[b.fields.index(name)].value != raw(value.Raw):
			r.size += len(key.Raw) + len(value.Raw)
			b.fields = b.fields.with(name, raw(value.Raw))
			b.sealed = b.sealed || value.Str != "" && (name == "signature" || name == "data")
		}
	}
	return thought
}

func (k *kept) fields() object {
	fields := withTexts(k.whole, k.texts)
	for name, blocks := range k.blocks {
		list := make([]object, len(blocks))
		for i, b := range blocks {
			list[i] = withTexts(b.fields, b.texts)
		}
		fields = fields.without("reasoning").with(name, list) // the blocks hold the same words
	}
	return fields
}

func withTexts(o object, texts map[string]*strings.Builder) object {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		o = o.with(name, texts[name].String())
	}
	return o
}

// seal marks fields as this endpoint's and model's.
func (c *Client) seal(fields object) *Opaque {
	if len(fields) == 0 {
		return nil
	}
	o := &Opaque{Origin: c.origin, Fields: map[string]json.RawMessage{}}
	for _, f := range fields {
		// In the form that storing leaves alone, so that a resumed request has the same bytes.
		if value, err := json.Marshal(json.RawMessage(appendJSON(nil, f.value))); err == nil {
			o.Fields[f.name] = value
		}
	}
	return o
}

// own returns a field of o, if it may go to this server.
func (e *encoder) own(o *Opaque, name string) gjson.Result {
	if o == nil || o.Origin != e.origin || e.changes.has(skipOpaque) || e.changes.has(unechoed(name)) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(o.Fields[name])
}

// echo returns the fields of o that go back under the names that they came with.
func (e *encoder) echo(o *Opaque) object {
	if o == nil {
		return nil
	}
	var fields object
	for _, name := range slices.Sorted(maps.Keys(o.Fields)) {
		if value := e.own(o, name); value.Exists() && !strings.HasPrefix(name, "_") {
			fields = append(fields, field{name, raw(value.Raw)})
			e.echoed[name] = true
		}
	}
	return fields
}
