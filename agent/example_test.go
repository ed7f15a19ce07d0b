package agent_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/llm/llmtest"
	"github.com/goagent/go-agent/tools"
)

func ExampleAgent_Run() {
	add := tools.New("add", "Add two numbers.", func(_ context.Context, in struct{ A, B int }) (int, error) {
		return in.A + in.B, nil
	})
	model := llmtest.New(llmtest.Call("add", `{"A": 2, "B": 3}`), llmtest.Say("It is 5."))

	a := &agent.Agent{Model: model, Tools: tools.NewRegistry(add)}
	history := []llm.Message{llm.User("What is 2 + 3?")}
	for ev, err := range a.Run(context.Background(), history) {
		if err != nil {
			log.Fatal(err)
		}
		switch ev := ev.(type) {
		case agent.Text:
			fmt.Print(ev.Delta)
		case agent.ToolEnd:
			fmt.Println(ev.Call.Name, "gave", ev.Result.Text)
		case agent.Message:
			history = append(history, ev.Message)
		}
	}
	// Output:
	// add gave 5
	// It is 5.
}
