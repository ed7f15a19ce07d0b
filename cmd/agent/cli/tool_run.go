package cli

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

func (a *app) toolRunCommand() *cobra.Command {
	var batch batchFlags
	cmd := &cobra.Command{
		Use:   "run NAME [JSON | key=value...]",
		Short: "Call a tool with no model, and print what a model would get",
		Example: `  agent tool run get_forecast city=Paris days=3
  agent tool run web_search '{"query": "Go iterators"}'`,
		ValidArgsFunction: a.completeTools,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && !batch.on {
				return errors.New("name the tool to run; 'agent tool list' shows them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if batch.on {
				return a.runBatch(cmd.Context(), batch, args)
			}
			r, t, err := a.findTool(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			arguments, err := parseArguments(t, args[1:])
			if err != nil {
				return err
			}
			result := r.Run(cmd.Context(), t.Name, arguments)
			switch {
			case result.Err != nil:
				return errors.New(strings.TrimPrefix(result.Text, "Error: "))
			case result.Card != nil && isTerminal(a.stdout):
				return a.printCard(result.Card)
			}
			return a.print(strings.TrimSuffix(text.Clean(result.Text), "\n") + "\n")
		},
	}
	batch.register(cmd.Flags())
	cmd.Flags().BoolVar(&a.flags.noHistory, "no-history", false, "keep the result out of the disk cache")
	return cmd
}

// parseArguments leaves values as strings, for the pipeline to give each the
// type in the schema. A repeated key makes a list.
func parseArguments(t tools.Tool, words []string) (json.RawMessage, error) {
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		return json.RawMessage(words[0]), nil
	}
	object := map[string]any{}
	for _, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if !ok || key == "" {
			first := gjson.GetBytes(t.Schema, "properties.@keys.0").String()
			if first == "" {
				return nil, usageError("%s takes no arguments", t.Name)
			}
			return nil, usageError("%q has no name; write key=value, such as %s=%[1]q, or one JSON object", word, first)
		}
		switch earlier := object[key].(type) {
		case string:
			object[key] = []string{earlier, value}
		case []string:
			object[key] = append(earlier, value)
		default:
			object[key] = value
		}
	}
	return json.Marshal(object)
}
