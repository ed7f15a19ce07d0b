// Own-tool is the whole agent program, with one more tool.
package main

import (
	"context"
	"os"
	"time"

	"github.com/goagent/go-agent/cmd/agent/cli"
	"github.com/goagent/go-agent/tools"
)

type args struct {
	From string `json:"from" jsonschema_description:"The first date, such as 2027-01-31"`
	To   string `json:"to" jsonschema_description:"The second date"`
}

var daysBetween = tools.New("days_between", "Count the days from one date to another.",
	func(_ context.Context, in args) (int64, error) {
		from, err := time.Parse(time.DateOnly, in.From)
		if err != nil {
			return 0, err
		}
		to, err := time.Parse(time.DateOnly, in.To)
		return (to.Unix() - from.Unix()) / (24 * 60 * 60), err
	}, tools.ReadOnly())

func main() { os.Exit(cli.Main(daysBetween)) }
