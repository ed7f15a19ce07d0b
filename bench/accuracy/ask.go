package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

// maxTokens is room for any right answer. It spares waiting for long prose.
const maxTokens = 256

// askPlainly is the loop of most tutorials: it takes the calls as the server returns
// them. One that breaks its schema, or came as text, cannot run. It has the agent's
// system prompt, so that only the loops differ.
func askPlainly(ctx context.Context, it item) (got attempt, err error) {
	config := openai.DefaultConfig(os.Getenv("OPENAI_API_KEY"))
	config.BaseURL = os.Getenv("OPENAI_BASE_URL")
	req := openai.ChatCompletionRequest{
		MaxTokens: maxTokens,                  //nolint:staticcheck // Ollama ignores the newer field
		Model:     model(), Temperature: 1e-4, // the library omits a zero, and a far smaller value overflows a server's sampler
		Messages: []openai.ChatCompletionMessage{{Role: "system", Content: agent.DefaultSystem(time.Now())}, {Role: "user", Content: it.Question[0][0].Content}},
	}
	offered := it.tools()
	for _, t := range offered {
		req.Tools = append(req.Tools, openai.Tool{Type: "function", Function: &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema}})
	}
	resp, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, req)
	if err != nil || len(resp.Choices) == 0 {
		return got, err
	}
	reply := resp.Choices[0].Message
	got.Said, got.Unusable = text.Line(reply.Content, 300), textCalls(reply.Content)
	for _, c := range reply.ToolCalls {
		var args object
		runs := json.Unmarshal([]byte(c.Function.Arguments), &args) == nil && slices.ContainsFunc(offered, func(t tools.Tool) bool {
			checker, err := schema.Compile(t.Schema)
			return t.Name == c.Function.Name && err == nil && checker.Valid([]byte(c.Function.Arguments))
		})
		if runs {
			got.Calls = append(got.Calls, call{c.Function.Name, args})
		} else {
			got.Unusable++
			got.Said += " " + c.Function.Name + c.Function.Arguments
		}
	}
	return got, nil
}

// askThroughAgent stops at the first round in which every call runs, or at the third.
func askThroughAgent(ctx context.Context, it item) (got attempt, err error) {
	registry := new(tools.Registry)
	registry.Allow("*")
	for _, t := range it.tools() {
		t.Func = func(context.Context, json.RawMessage) (tools.Output, error) { return tools.Output{Text: "done"}, nil }
		if err := registry.Add(t); err != nil {
			return got, err
		}
	}
	a := agent.Agent{Tools: registry, MaxSteps: 3, Buffered: true, Model: llm.New(llm.Config{
		BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), Model: model(),
		Temperature: new(0.0), MaxTokens: maxTokens, IdleTimeout: 10 * time.Minute,
	})}
	open, failed := 0, 0
	for ev, err := range a.Run(ctx, []llm.Message{llm.User(it.Question[0][0].Content)}) {
		if errors.Is(err, agent.ErrStepLimit) || errors.Is(err, llm.ErrIncomplete) && open == 0 && textCalls(got.Said) == 0 {
			break // long prose is an answer with no call
		} else if err != nil {
			return got, err
		}
		switch ev := ev.(type) {
		case agent.Message:
			if ev.Message.Role == llm.RoleAssistant {
				open, failed = len(ev.Message.Calls), 0
				got.Said += text.Line(ev.Message.Text, 300)
				got.Unusable += textCalls(ev.Message.Text)
			}
		case agent.ToolEnd:
			if ev.Result.Err != nil {
				failed++
				got.Said += " " + ev.Result.Text
			} else {
				got.Calls = append(got.Calls, asRun(registry, ev.Call))
			}
			if open--; open > 0 {
				continue
			}
			got.Mended += max(0, got.Unusable-failed)
			if got.Unusable = failed; failed == 0 {
				return got, nil
			}
		}
	}
	return got, nil
}

// textCalls counts the calls that were left in an answer.
func textCalls(answer string) int { return strings.Count(answer, `"arguments"`) }

// asRun returns the model's arguments as the tool got them, without the defaults.
func asRun(registry *tools.Registry, c llm.Call) call {
	var given, args object
	job, _ := registry.Prepare(tools.Call{Name: c.Name, Args: c.Args}) // it has passed once
	_, _ = json.Unmarshal(c.Args, &given), json.Unmarshal(job.Call.Args, &args)
	maps.DeleteFunc(args, func(name string, _ any) bool { return given[name] == nil })
	return call{c.Name, args}
}

// model may be any name for a server that has one model.
func model() string {
	if name := os.Getenv("AGENT_MODEL"); name != "" {
		return name
	}
	return "default"
}
