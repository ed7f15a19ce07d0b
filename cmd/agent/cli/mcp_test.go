package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

func init() { scriptPrograms["lab-server"] = labServer }

// labServer is an MCP server with the tools env and weigh, and $ASSAYS more. It
// notes each start, with its arguments, in the file $STARTS.
func labServer() {
	if log, err := os.OpenFile(os.Getenv("STARTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(log, "started", os.Args[1:])
	}
	if reason := os.Getenv("FAIL"); reason != "" {
		fmt.Fprintln(os.Stderr, reason)
		os.Exit(1)
	}
	says := func(name, description, answer string) tools.Tool {
		return tools.New(name, description, func(context.Context, struct{}) (string, error) { return answer, nil })
	}
	dir, _ := os.Getwd()
	r := tools.NewRegistry(
		says("env", "Show the environment.", strings.Join(append(os.Environ(), "in "+dir), "\n")),
		says("weigh", "Weigh a sample. 称量样品", "12 grams"))
	assays, _ := strconv.Atoi(os.Getenv("ASSAYS"))
	for i := range assays {
		_ = r.Add(says(fmt.Sprint("assay", i), "Run an assay.", "done"))
	}
	_ = mcp.Serve(context.Background(), r, os.Stdin, os.Stdout)
}
