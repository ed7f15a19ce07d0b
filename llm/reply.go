package llm

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// A reply is put together from the pieces that either API sends. Its content
// passes through tags, which takes out thinking, then untagged and markup, which take out calls.
type reply struct {
	turn *turn
	emit func(Event)

	text, thinking pieces
	tags           thinkTags
	untagged       untagged
	markup         markup
	calls          assembly
	kept           kept
	halves         halves
	output         output
	usage          Usage

	finish        string // the finish reason, in lower case
	size, flushed int    // bytes taken so far, and at the last flush
}

func newReply(t *turn, emit func(Event)) *reply {
	r := &reply{turn: t, emit: emit, halves: halves{}, kept: kept{blocks: map[string][]*block{}}}
	r.calls.tools = t.req.Tools
	r.markup = markup{tools: t.req.Tools, text: &r.text}
	r.untagged.markup = &r.markup
	r.tags = thinkTags{thinking: &r.thinking, answer: r.untagged.write}
	return r
}

func (r *reply) say(s string) {
	r.size += len(s)
	r.tags.write(s)
}

func (r *reply) think(s string) {
	r.size += len(s)
	r.thinking.WriteString(s)
}

func (r *reply) call(d callDelta) {
	r.size += r.calls.add(d)
}

func (r *reply) count(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	n := func(paths ...string) int { return int(max(0, first(usage, paths...).Int())) }
	r.usage = cmp.Or(Usage{
		Input:  n("prompt_tokens", "input_tokens"),
		Output: n("completion_tokens", "output_tokens"),
		Cached: n("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens"),
	}, r.usage)
}

// check holds the reply to its limits.
func (r *reply) check() error {
	switch {
	case r.calls.longest > maxArguments:
		return tooLarge("a call's arguments", maxArguments)
	case r.size > maxReply:
		return tooLarge("its size", maxReply)
	case len(r.calls.parts)+len(r.markup.calls) > maxCalls:
		return tooManyCalls()
	}
	return nil
}

// flush yields what has come since the last flush, and reports whether anything
// has. It runs before each wait, so chunks that arrive together are one event.
func (r *reply) flush() bool {
	if s := r.thinking.take(); s != "" {
		r.emit(Thinking{s})
	}
	if s := r.text.take(); s != "" {
		r.emit(Text{s})
	}
	grown := r.size != r.flushed
	r.flushed = r.size
	return grown
}

// close yields the whole reply, if it is one.
func (r *reply) close() error {
	if err := r.cutShort(); err != nil {
		return err
	}
	r.tags.close()
	r.untagged.close()
	r.markup.close()
	calls, err := r.calls.close(r.turn, r.markup.calls)
	if err != nil {
		return err
	}
	if r.flush(); r.text.all() == "" && len(calls) == 0 {
		return incomplete("the model sent neither text nor a tool call")
	}
	if r.tags.block.Len() > 0 {
		r.kept.set(thinkBlock, r.tags.block.String())
	}
	r.emit(Done{Usage: r.usage, Message: Message{
		Role: RoleAssistant, Text: r.text.all(), Thinking: strings.TrimSpace(r.thinking.all()),
		Calls: calls, Opaque: r.turn.seal(r.kept.fields()),
	}})
	return nil
}
