package cli

import (
	"cmp"
	"fmt"
	"strings"

	mango "github.com/muesli/mango-cobra"
	"github.com/muesli/roff"
	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/internal/version"
)

type flags struct {
	config  string
	verbose bool
	man     bool

	model     modelFlags
	system    string
	files     []string
	resume    string
	latest    bool
	noHistory bool

	tools, allow []string
	noTools      bool
	maxSteps     int

	noStdin, stream, json bool
	schema                string
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "agent [flags] [PROMPT]",
		Short: "Chat with a language model that can call tools",
		Long:  "With a prompt, agent prints one answer; piped input is added to the prompt.\nWithout one, it opens the chat.",
		Example: `  agent --local "Will it rain in Tokyo tomorrow?"
  git diff | agent -m deepseek/deepseek-v4-flash "Review this change"
  agent tool run get_forecast city=Shanghai days=3`,
		Version:           version.Get(),
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.start,
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.flags.man {
				return a.printManual(cmd)
			}
			if len(args) == 0 && a.wantsChat() {
				return a.chat(cmd.Context())
			}
			return a.oneShot(cmd.Context(), strings.Join(args, " "))
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	f, all := &a.flags, root.PersistentFlags()
	all.StringVar(&f.config, "config", "", "read this config `FILE` instead of the usual one")
	all.BoolVarP(&f.verbose, "verbose", "v", false, "show requests and replies on stderr, with secrets masked")

	set := root.Flags()
	set.SortFlags = false
	f.model.register(set)
	set.StringVarP(&f.system, "system", "s", "", "replace the system prompt with `TEXT`")
	set.StringArrayVarP(&f.files, "file", "f", nil, "attach the text or image at `PATH`; may be repeated")
	set.BoolVarP(&f.latest, "continue", "c", false, "go on with the latest conversation")
	set.StringVar(&f.resume, "resume", "", "go on with the conversation of this `ID`")
	set.BoolVar(&f.noHistory, "no-history", false, "store nothing of this run")
	set.StringSliceVarP(&f.tools, "tools", "t", nil, "offer only the tools that match these `GLOBS`")
	set.BoolVar(&f.noTools, "no-tools", false, "offer no tools")
	set.StringSliceVar(&f.allow, "allow", nil, "run the tools that match these `GLOBS` without asking")
	set.IntVar(&f.maxSteps, "max-steps", 0, fmt.Sprintf("stop after `N` rounds of tool calls (default %d)", agent.DefaultMaxSteps))
	set.BoolVarP(&f.noStdin, "no-stdin", "n", false, "leave standard input alone")
	set.BoolVar(&f.stream, "stream", false, "print text as it comes, even to a pipe")
	set.BoolVar(&f.json, "json", false, "print events as JSON Lines")
	set.StringVar(&f.schema, "schema", "", "answer with JSON that fits the schema in `FILE`")

	set.BoolVar(&f.man, "man", false, "print the manual page")

	for flag, complete := range map[string]cobra.CompletionFunc{
		"model": a.completeModels, "resume": a.completeConversations, "tools": a.completeTools, "allow": a.completeTools,
	} {
		_ = root.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that is not there
	}
	root.AddCommand(a.toolCommand(), a.providerCommand(), a.modelsCommand(), a.mcpCommand(), a.historyCommand(), a.doctorCommand())
	addAliases(root)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	holdOnly(completion)
	return root
}

// start runs before every command.
func (a *app) start(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(a.checkFlags(cmd), a.checkPrompt(cmd, args), checkTopic(cmd, args)); err != nil {
		return err
	}
	a.started = true
	// Help and completions must work while the config is broken.
	if a.flags.man || cmd.Name() == "help" || cmd.Name() == cobra.ShellCompRequestCmd || cmd.HasParent() && cmd.Parent().Name() == "completion" {
		return nil
	}
	return a.load(cmd.Name() == "add")
}

func (a *app) printManual(root *cobra.Command) error {
	page, err := mango.NewManPage(1, root)
	if err != nil {
		return err
	}
	page = page.WithSection("Exit status", "0 for a complete answer, 1 for a failure, 2 for a wrong command line or config, 130 if interrupted.").
		WithSection("Files", "The config is agent/config.yaml under $XDG_CONFIG_HOME, by default ~/.config, with your tools in agent/tools beside it.")
	// Backticks mark a flag's value for --help.
	return a.print(strings.ReplaceAll(page.Build(roff.NewDocument()), "`", "") + "\n")
}

func (a *app) wantsChat() bool {
	return isTerminal(a.stdin) && isTerminal(a.stdout) && !a.flags.noStdin && !a.flags.json && a.flags.schema == ""
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	holdOnly(cmd)
	return cmd
}

// holdOnly makes cmd refuse a word that names none of its commands, which cobra
// would answer with help and exit code 0.
func holdOnly(cmd *cobra.Command) {
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		var names []string
		for _, c := range cmd.Commands() {
			names = append(names, c.Name())
		}
		return fmt.Errorf("%s has no command %q; %s\nA prompt that starts with %[1]q needs quotes.", cmd.Name(), args[0], text.Suggest(args[0], names)) //nolint:revive,staticcheck // two sentences
	}
}
