package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/text"
)

// checkDashes refuses a long flag with one dash, as Go's own tools take them:
// -stream would be read as the system prompt "tream".
func checkDashes(root *cobra.Command, args []string) error {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		name, dashed := strings.CutPrefix(arg, "-")
		name, _, _ = strings.Cut(name, "=")
		if !dashed || name != "help" && name != "version" && root.Flag(name) == nil {
			continue
		}
		if cmd, _, _ := root.Find(args); cmd == root { // after mcp add, it may be a server's flag
			return fmt.Errorf("write --%s, with two dashes", name)
		}
	}
	return nil
}

// explain rewords cobra's refusal of a command line, which speaks of its parser.
func explain(cmd *cobra.Command, err error) string {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := text.Nearest(unknown.GetSpecifiedName(), names, 1); len(near) > 0 {
			return fmt.Sprintf("%v; did you mean --%s?", err, near[0])
		} else if !cmd.HasParent() {
			return fmt.Sprintf("%v; if it is part of the prompt, put -- before the prompt", err)
		}
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok && number.Func == "ParseInt" {
		return strings.Replace(err.Error(), number.Error(), "it must be a whole number", 1)
	}
	// These two have no type of their own.
	if strings.Contains(err.Error(), " arg(s), ") || strings.HasPrefix(err.Error(), "unknown command") {
		return "wrong number of arguments; the form is " + strings.TrimSuffix(cmd.UseLine(), " [flags]")
	}
	return err.Error()
}

// checkTopic refuses words after help that name no command. Cobra
// would answer "agent help me write this" with its help and exit code 0.
func checkTopic(cmd *cobra.Command, args []string) error {
	if cmd.Name() != "help" {
		return nil
	}
	if topic, rest, _ := cmd.Root().Find(args); topic == cmd.Root() && len(rest) > 0 {
		return fmt.Errorf(`there is no command %q; a prompt that starts with "help" needs quotes`, rest[0])
	}
	return nil
}

// addAliases lets the names that other programs use work here too.
func addAliases(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		for _, pair := range [][2]string{{"tool", "tools"}, {"provider", "providers"}, {"list", "ls"}, {"remove", "rm"}} {
			if cmd.Name() == pair[0] {
				cmd.Aliases = append(cmd.Aliases, pair[1])
			}
		}
		addAliases(cmd)
	}
}
