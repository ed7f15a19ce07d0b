package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/proc"
	"github.com/goagent/go-agent/tools"
)

const scaffold = `name: %q
description: Say here what the tool does and when to use it.
parameters: # a JSON Schema
  type: object
  properties:
    text: {type: string, description: The text to work on, default: hello}

# The command runs in this folder, with no shell. It reads the arguments as JSON
# on stdin and prints the result. Any program will do: [python3, my_script.py]
%s
# Or send a request instead:
# http: {url: "https://api.example.com/search?q={text}", headers: {Authorization: "Bearer ${MY_TOKEN}"}}

# read_only: true # calls may overlap
# timeout: 30s
# cache: 10m
# retries: 2
# env: {MY_TOKEN: "${MY_TOKEN}"}
`

func (a *app) toolNewCommand() *cobra.Command {
	var wasm bool
	cmd := &cobra.Command{
		Use: "new NAME", Short: "Write a tool that works, for you to edit", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.newTool(cmd.Context(), args[0], wasm) },
	}
	cmd.Flags().BoolVar(&wasm, "wasm", false, "write the source of a sandboxed tool instead")
	return cmd
}

func (a *app) newTool(ctx context.Context, name string, wasm bool) error {
	if err := tools.CheckName(name); err != nil {
		return usageError("%w", err)
	}
	if wasm {
		return a.newWASM(name)
	}
	r, err := a.registry(ctx, true)
	if err != nil {
		return err
	}
	if err := claim(r, name, a.paths.Tools); err != nil {
		return fmt.Errorf("%w; choose another", err)
	}
	path, err := a.createToolFile(name, fmt.Appendf(nil, scaffold, name, scaffoldCommand(ctx)))
	if err != nil {
		return err
	}
	return a.say("Wrote %s\nTry it: agent tool run %s text=hi", path, name)
}

// scaffoldCommand uses Python if it runs; being on the PATH is not enough, as
// macOS and Windows put an installer there.
func scaffoldCommand(ctx context.Context) string {
	for _, python := range []string{"python3", "python"} {
		probe := proc.Command{Args: []string{python, "-c", "import json, sys; sys.exit(sys.version_info < (3,))"}}
		if _, _, err := proc.Output(ctx, probe, nil, 0); err == nil {
			return "command:\n  - " + python + `
  - -c
  - |
    import json, sys
    args = json.load(sys.stdin)
    print(args["text"].upper())
`
		}
	}
	if runtime.GOOS == "windows" {
		return `command: [findstr, "^"] # prints its input` + "\n"
	}
	return "command: [cat] # prints its input\n"
}
