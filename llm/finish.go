package llm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

const filterWords = `content.?(filter|policy)|data_inspection|moderation`

// The finish reasons of a whole reply. Any other is a failure, as providers
// invent more of those than of these.
var goodEnds = []string{
	"stop", "tool_calls", "tool_call", "function_call", "tool_use", "end_turn", "stop_sequence", "stop_word",
	"eos", "eos_token", "end", "endoftext", "complete", "completed", "finish", "finished", "done", "normal", "success",
}

func (r *reply) finishWith(reason string) {
	switch reason = strings.ToLower(reason); reason {
	case "", "null", "none", "unknown", "finish_reason_unspecified":
	default:
		if r.finish == "" || slices.Contains(goodEnds, r.finish) { // a failure is never taken back
			r.finish = reason
		}
	}
}

func (r *reply) cutShort() error {
	if r.finish == "" || slices.Contains(goodEnds, r.finish) {
		return nil
	}
	reason := text.Line(text.Redact(r.finish, r.turn.secrets...), 60)
	switch {
	case regexp.MustCompile(`length|max.*tokens|context`).MatchString(reason):
		return retry.Stop(incomplete("it reached the model's token limit; raise max_tokens or the context size, or ask for less"))
	case regexp.MustCompile(filterWords + `|safety|sensitive|recitation|prohibited|block|spii|refusal|guardrail`).MatchString(reason):
		return retry.Stop(incomplete("the provider's content filter stopped it (%s)", reason))
	}
	return incomplete("the provider stopped it (%s)", reason)
}
