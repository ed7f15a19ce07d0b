package cli_test

import (
	"context"
	"os"

	"github.com/goagent/go-agent/cmd/agent/cli"
	"github.com/goagent/go-agent/tools"
)

func ExampleMain() {
	greet := tools.New("greet", "Greet someone.", func(_ context.Context, in struct{ Name string }) (string, error) {
		return "Hello, " + in.Name, nil
	})
	os.Args = []string{"agent", "--config", os.DevNull, "tool", "run", "greet", "Name=世界"}
	cli.Main(greet) // in a program: os.Exit(cli.Main(greet))
	// Output: Hello, 世界
}
