package agent

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

// compacted returns history as the model is to see it.
func compacted(history []llm.Message) []llm.Message {
	summary, c := lastCompaction(history)
	if c == (llm.Compaction{}) {
		return slices.Clip(history)
	}
	var sent []llm.Message
	if summary != "" {
		sent = append(sent, llm.User("Summary of our conversation so far:\n\n"+summary))
	}
	for i, m := range history[c.Summarised:] {
		if c.Summarised+i < c.Shortened {
			m = shortened(m)
		}
		if m.Notes.Compaction == nil {
			sent = append(sent, m)
		}
	}
	return sent
}

func lastCompaction(history []llm.Message) (summary string, c llm.Compaction) {
	for i, m := range slices.Backward(history) {
		if m.Notes.Compaction == nil {
			continue
		}
		// A history that was edited since must still not part a call from its result.
		c.Summarised = max(0, min(m.Notes.Compaction.Summarised, i))
		for c.Summarised > 0 && history[c.Summarised].Role == llm.RoleTool {
			c.Summarised--
		}
		c.Shortened = max(c.Summarised, min(m.Notes.Compaction.Shortened, i))
		return m.Text, c
	}
	return "", c
}

func isLongResult(m llm.Message) bool {
	return m.Role == llm.RoleTool && (len(m.Text) > 2*shortResult || len(m.Images) > 0)
}

func shortened(m llm.Message) llm.Message {
	if isLongResult(m) {
		m.Text, m.Images = text.Head(m.Text, shortResult)+"\n[The rest was dropped to fit the context.]", nil
	}
	return m
}

func transcript(messages []llm.Message) string {
	var b strings.Builder
	for _, m := range messages {
		if m.Notes.Compaction != nil {
			continue
		}
		fmt.Fprintf(&b, "%s: %s\n", m.Role, shortened(m).Text)
		for _, call := range m.Calls {
			fmt.Fprintf(&b, "(calls %s %s)\n", call.Name, text.Line(string(call.Args), shortResult))
		}
	}
	return b.String()
}

// tokens estimates a request's size with no tokenizer: four ASCII bytes or one
// other character to a token. Where it falls short, the provider's refusal counts.
func tokens(req llm.Request) int {
	const perMessage, perImage = 8, 1000
	count := func(s string) int {
		wide := (len(s) - utf8.RuneCountInString(s)) / 2 // most such characters take three bytes
		return wide + max(0, len(s)-3*wide)/4
	}
	n := count(req.System)
	for _, t := range req.Tools {
		n += perMessage + count(t.Description) + len(t.Schema)/4
	}
	for _, m := range req.Messages {
		n += perMessage + count(m.Text) + perImage*len(m.Images)
		for _, call := range m.Calls {
			n += perMessage + len(call.Args)/3
		}
	}
	return n
}
