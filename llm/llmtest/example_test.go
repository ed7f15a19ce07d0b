package llmtest_test

import (
	"context"
	"fmt"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm/llmtest"
	"github.com/goagent/go-agent/tools"
)

func Example() {
	ping := tools.New("ping", "Check the line.", func(context.Context, struct{}) (string, error) { return "pong", nil })
	model := llmtest.New(llmtest.Call("ping", `{}`), llmtest.Say("The line is up."))

	a := &agent.Agent{Model: model, Tools: tools.NewRegistry(ping)}
	fmt.Println(a.Ask(context.Background(), "Is the line up?"))
	fmt.Println("the model read:", model.Requests()[1].Messages[2].Text)
	// Output:
	// The line is up. <nil>
	// the model read: pong
}
