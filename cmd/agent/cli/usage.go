package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/config"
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

// checkFlags refuses values that are wrong, alone or together.
func (a *app) checkFlags(cmd *cobra.Command) error {
	f, given := a.flags, cmd.Flags().Changed
	// An unset shell variable must not mean every tool, or a provider's model for a local one.
	for name, empty := range map[string]bool{"tools": len(f.tools) == 0, "local": f.model.local == "", "resume": f.resume == "", "schema": f.schema == ""} {
		if empty && given(name) && !cmd.HasParent() {
			return fmt.Errorf("--%s was given an empty value", name)
		}
	}
	switch {
	case given("max-steps") && f.maxSteps < 1:
		return errors.New("--max-steps must be 1 or more; for no tool calls, use --no-tools")
	case f.noTools && len(f.tools) > 0:
		return errors.New("give --tools or --no-tools, not both")
	case f.latest && f.resume != "":
		return errors.New("give --continue or --resume, not both")
	}
	return errors.Join(config.CheckGlobs("--tools", f.tools), config.CheckGlobs("--allow", f.allow), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// checkPrompt refuses a prompt that would not arrive as it was meant: one that has
// lost a word to the flags, say, or gained one. Words after "--" stand as they are.
func (a *app) checkPrompt(cmd *cobra.Command, words []string) error {
	if cmd.HasParent() || len(words) == 0 {
		return nil
	}
	if a.flags.model.local == defaultLocal && namesModel(words[0]) { // or gigabytes of another would be fetched
		return fmt.Errorf("to run that model, write --local=%s", words[0])
	}
	if !utf8.ValidString(strings.Join(words, " ")) {
		return errors.New("the prompt is not UTF-8; set the terminal, or save the script, to that encoding")
	}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		words = words[:dash]
	}
	if len(a.flags.files) > 0 { // -f *.go
		for _, word := range words {
			info, err := os.Stat(word)
			isIt := func(path string) bool { attached, _ := os.Stat(path); return os.SameFile(info, attached) }
			if err == nil && info.Mode().IsRegular() && !slices.ContainsFunc(a.flags.files, isIt) {
				return fmt.Errorf("%s would not be attached; give each file its own -f, or if it is part of the prompt, put -- before the prompt", word)
			}
		}
	}
	const between = "\x00"                                                              // no argument holds one
	if !strings.Contains(strings.Join(a.args, between), strings.Join(words, between)) { // what does grep -n do
		return errors.New("a flag stands among the prompt's words; put the prompt in quotes")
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
	if topic, rest, _ := cmd.Root().Find(args); topic.HasSubCommands() && len(rest) > 0 {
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
