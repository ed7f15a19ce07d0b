// Custom-model runs the agent on a service that does not speak OpenAI's format,
// by implementing llm.Model. The service here takes {"prompt", "tools"} and answers
// {"text"} or {"tool", "args"}.
//
//	MY_LLM_URL=http://localhost:9000/generate go run ./examples/custom-model "What time is it in Tokyo?"
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/clock"
)

type myModel struct{ url string }

// Stream yields the text, and then the whole reply or an error. A service that
// streams would yield an llm.Text for each piece.
func (m myModel) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		reply, err := m.generate(ctx, req)
		if err != nil {
			yield(nil, err)
		} else if yield(llm.Text{Delta: reply.Text}, nil) {
			yield(llm.Done{Message: reply}, nil)
		}
	}
}

func (m myModel) generate(ctx context.Context, req llm.Request) (llm.Message, error) {
	var prompt strings.Builder
	prompt.WriteString(req.System)
	for _, message := range req.Messages {
		fmt.Fprintf(&prompt, "\n%s: %s", message.Role, message.Text)
		for _, call := range message.Calls {
			fmt.Fprintf(&prompt, "%s(%s)", call.Name, call.Args)
		}
	}
	body, err := json.Marshal(map[string]any{"prompt": prompt.String(), "tools": req.Tools})
	if err != nil {
		return llm.Message{}, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url, bytes.NewReader(body))
	if err != nil {
		return llm.Message{}, err
	}
	post.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(post)
	if err != nil {
		return llm.Message{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return llm.Message{}, fmt.Errorf("the service answered %s", resp.Status)
	}
	out := struct {
		Text, Tool string
		Args       json.RawMessage
	}{Args: json.RawMessage("{}")}
	if err := json.NewDecoder(resp.Body).Decode(&out); err != nil {
		return llm.Message{}, fmt.Errorf("%w: %w", llm.ErrIncomplete, err)
	}
	reply := llm.Message{Role: llm.RoleAssistant, Text: out.Text}
	if out.Tool != "" {
		reply.Calls = []llm.Call{{ID: rand.Text(), Name: out.Tool, Args: out.Args}}
	}
	return reply, nil
}

func run(ctx context.Context, url, question string, w io.Writer) error {
	a := &agent.Agent{Model: myModel{url}, Tools: tools.NewRegistry(clock.Tool())}
	for ev, err := range a.Run(ctx, []llm.Message{llm.User(question)}) {
		if err != nil {
			return err
		}
		if text, ok := ev.(agent.Text); ok {
			fmt.Fprint(w, text.Delta)
		}
	}
	_, err := fmt.Fprintln(w)
	return err
}

func main() {
	if os.Getenv("MY_LLM_URL") == "" || len(os.Args) != 2 {
		log.Fatal("set MY_LLM_URL, and give one question")
	}
	if err := run(context.Background(), os.Getenv("MY_LLM_URL"), os.Args[1], os.Stdout); err != nil {
		log.Fatal(err)
	}
}
