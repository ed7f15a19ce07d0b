package tools_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/goagent/go-agent/tools"
)

func ExampleNew() {
	type args struct {
		Word  string `json:"word" jsonschema_description:"What to say, as one word"`
		Times int    `json:"times" jsonschema:"minimum=1,maximum=5,default=2"`
	}
	repeat := tools.New("repeat", "Repeat a word.", func(_ context.Context, in args) (string, error) {
		return strings.Repeat(in.Word, in.Times), nil
	}, tools.ReadOnly())

	registry := tools.NewRegistry(repeat)
	for _, call := range []string{`{"word": "ha"}`, `{"word": "ha", "times": "3"}`, `{"word": "ha", "times": 9}`} {
		fmt.Println(registry.Run(context.Background(), "repeat", []byte(call)).Text)
	}
	// Output:
	// haha
	// hahaha
	// Error: wrong arguments for repeat: "times" must be an integer from 1 to 5, not 9
	// Correct them and call repeat again
}
