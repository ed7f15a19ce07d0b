package agent_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/llm/llmtest"
)

func longConversation(result, answer string) []llm.Message {
	return []llm.Message{
		llm.User("first"),
		{Role: llm.RoleAssistant, Calls: []llm.Call{{ID: "a", Name: "read", Args: []byte("{}")}}},
		{Role: llm.RoleTool, CallID: "a", Text: result},
		{Role: llm.RoleAssistant, Text: answer},
		llm.User("second"),
	}
}

func TestOldResultsAreShortenedFirst(t *testing.T) {
	model := llmtest.New(llmtest.Say("ok"), llmtest.Say("ok"))
	a := &agent.Agent{Model: model, ContextSize: 2000}
	history := longConversation(strings.Repeat("数", 3000), "short")
	history, err := follow(t, history, a.Run(t.Context(), history))
	history = append(history, llm.User("third"))
	history, err2 := follow(t, history, a.Run(t.Context(), history))
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	first, second := texts(model.Requests()[0].Messages), texts(model.Requests()[1].Messages)
	if len(first) != 5 || len(first[2]) > 500 || len(history[2].Text) != 9000 {
		t.Errorf("sent %q", first)
	}
	if !slices.Equal(second, append(first, "ok", "third")) {
		t.Errorf("the next request does not extend the last: %q", second)
	}
}

func TestOverflowLeadsToASummaryInParts(t *testing.T) {
	overflow := llmtest.Fail(llm.ErrOverflow)
	model := llmtest.New(overflow, overflow, llmtest.Say("part one"), llmtest.Say("part two"), llmtest.Say("ok"))
	history := longConversation("short", strings.Repeat("word ", 1000)+"!")
	if _, err := follow(t, history, (&agent.Agent{Model: model}).Run(t.Context(), history)); err != nil {
		t.Fatal(err)
	}
	requests := model.Requests()
	if got := requests[3].Messages[0].Text; !strings.HasPrefix(got, "part one") {
		t.Errorf("the second part starts with %.20q", got)
	}
	if got := texts(requests[4].Messages); len(got) != 2 || !strings.HasSuffix(got[0], "part two") || got[1] != "second" {
		t.Errorf("sent %q", got)
	}
}

func TestOverflowIsNeverResentUnchanged(t *testing.T) {
	model := llmtest.New(llmtest.Fail(llm.ErrOverflow))
	if _, err := ask(t.Context(), t, &agent.Agent{Model: model, ContextSize: 1}); !errors.Is(err, llm.ErrOverflow) || len(model.Requests()) != 1 {
		t.Errorf("%v after %d requests", err, len(model.Requests()))
	}
}

func TestCompact(t *testing.T) {
	model := llmtest.New(llmtest.Say("the gist"), llmtest.Say("ok"))
	a := &agent.Agent{Model: model}
	history := longConversation("r", "a")[:4]
	history, _ = follow(t, history, a.Compact(t.Context(), history))
	if _, err := follow(t, history, a.Compact(t.Context(), history)); !errors.Is(err, agent.ErrNothingToCompact) {
		t.Errorf("a second time: %v", err)
	}
	history = append(history, llm.User("next"))
	_, _ = follow(t, history, a.Run(t.Context(), history))
	if got := texts(model.Requests()[1].Messages); len(got) != 2 || !strings.HasSuffix(got[0], "the gist") {
		t.Errorf("sent %q", got)
	}
}
