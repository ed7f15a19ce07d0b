package tui_test

import (
	"context"
	"fmt"
	"os"

	"github.com/goagent/go-agent/tui"
)

// A chat needs a terminal, and says so before it touches its backend.
func ExampleChat_Run() {
	var chat tui.Chat // a real one has a Backend and a Desktop, and runs on os.Stdin
	notATerminal, _ := os.Open(os.DevNull)
	defer notATerminal.Close()

	fmt.Println(chat.Run(context.Background(), notATerminal, os.Stdout))
	// Output: the chat needs a terminal
}
