package llm_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/goagent/go-agent/llm"
)

func ExampleClient_Stream() {
	// A server whose model thinks aloud, and writes its call as text.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content":
			"<think>I have no clock.</think>Let me look.<tool_call>{\"name\": \"get_time\"}</tool_call>"}}]}`)
	}))
	defer server.Close()

	model := llm.New(llm.Config{BaseURL: server.URL, Model: "my-model"})
	request := llm.Request{
		Messages: []llm.Message{llm.User("What time is it?")},
		Tools:    []llm.Tool{{Name: "get_time", Description: "Tell the time."}},
	}
	for ev, err := range model.Stream(context.Background(), request) {
		if err != nil {
			fmt.Println(err)
			return
		}
		switch ev := ev.(type) {
		case llm.Text:
			fmt.Print(ev.Delta)
		case llm.Done:
			for _, call := range ev.Message.Calls {
				fmt.Printf("\n%s %s", call.Name, call.Args)
			}
		}
	}
	// Output:
	// Let me look.
	// get_time {}
}
