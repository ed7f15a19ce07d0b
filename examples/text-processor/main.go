// Text-processor makes a tool and runs it through a registry, with no model.
package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/goagent/go-agent/tools"
)

type args struct {
	Text      string `json:"text" jsonschema_description:"The text to change"`
	Operation string `json:"operation" jsonschema:"enum=uppercase,enum=lowercase,enum=reverse,default=uppercase"`
}

var textProcessor = tools.New("text_processor", "Change the case of text, or reverse it.",
	func(_ context.Context, in args) (string, error) {
		switch in.Operation {
		case "lowercase":
			return strings.ToLower(in.Text), nil
		case "reverse":
			return reverse(in.Text), nil
		}
		return strings.ToUpper(in.Text), nil
	}, tools.ReadOnly())

// reverse moves whole characters as people see them: a flag or a family emoji
// is several code points.
func reverse(text string) string {
	var characters []string
	for each := graphemes.FromString(text); each.Next(); {
		characters = append(characters, each.Value())
	}
	slices.Reverse(characters)
	return strings.Join(characters, "")
}

func main() {
	registry := tools.NewRegistry(textProcessor)
	for _, call := range []string{
		`{"text": "good morning"}`,
		`{"text": "GOPHER", "operation": "lowercase"}`,
		`{"text": "你好🇨🇳👨‍👩‍👧!", "operation": "reverse"}`,
		`{"text": "oops", "operation": "shuffle"}`,
	} {
		fmt.Println(registry.Run(context.Background(), "text_processor", []byte(call)).Text)
	}
}
