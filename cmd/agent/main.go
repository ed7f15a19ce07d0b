// Agent chats with a language model that can call tools.
package main

import (
	"os"

	"github.com/goagent/go-agent/cmd/agent/cli"
)

func main() { os.Exit(cli.Main()) }
