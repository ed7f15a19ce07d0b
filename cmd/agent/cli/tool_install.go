package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/importer"
	"github.com/goagent/go-agent/internal/proc"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

type installFlags struct {
	yes                              bool
	name, capabilities, command, url string
	settings                         []string
}

func (a *app) toolInstallCommand() *cobra.Command {
	var f installFlags
	cmd := &cobra.Command{
		Use: "install FILE", Args: cobra.ExactArgs(1),
		Short: "Install a tool file, a WASM module, or a ToolUniverse or Dify file",
		Example: `  agent tool install word_count.yaml
  agent tool install notes.wasm
  agent tool install opencitations_tools.json
  agent tool install search.yaml --name my_search --command "python3 search.py"`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.install(cmd.Context(), args[0], f) },
	}
	set := cmd.Flags()
	set.BoolVarP(&f.yes, "yes", "y", false, "agree to what the file runs, reads and reaches")
	set.StringVar(&f.name, "name", "", "install the tool under this `NAME`")
	set.StringVar(&f.capabilities, "capabilities", "", "read a WASM tool's capabilities from `FILE`")
	set.StringVar(&f.command, "command", "", "run this `COMMAND` for tools whose file has no code")
	set.StringVar(&f.url, "url", "", "post such tools' arguments to this `URL` instead")
	set.StringArrayVar(&f.settings, "set", nil, "give a Dify setting as `NAME=VALUE`; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("command", "url")
	return cmd
}

func (a *app) install(ctx context.Context, file string, f installFlags) error {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return usageError("%s is a folder; name the .wasm, .yaml or .json file in it", file)
	}
	r, err := a.registry(ctx, true)
	if err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(file), ".wasm") {
		taken := func(name string) bool {
			_, err := r.Get(name)
			return err == nil
		}
		return a.installWASM(ctx, wasmInstall{file: file, name: f.name, capabilities: f.capabilities, yes: f.yes, taken: taken})
	}
	options, err := a.importOptions(f)
	if err != nil {
		return err
	}
	found, err := importer.Read(file, options)
	if err != nil {
		return err
	}
	for _, t := range found {
		if t.Err == nil {
			t.Err = a.admit(r, t, file)
		}
	}
	if wants := a.wishes(found, f); len(wants) > 0 && !f.yes {
		a.notify("%s would\n  %s", file, strings.Join(wants, "\n  "))
		if !a.confirm(ctx, "Install it?") {
			return errors.New("nothing was installed; --yes agrees without the question")
		}
	}
	return a.installAll(found)
}

func (a *app) importOptions(f installFlags) (o importer.Options, err error) {
	o = importer.Options{Name: f.name, URL: f.url, Settings: map[string]string{}, Locale: a.locale()}
	if f.capabilities != "" {
		return o, usageError("--capabilities is for a .wasm file; other tools run outside the sandbox")
	}
	if err := tools.CheckName(f.name); f.name != "" && err != nil {
		return o, usageError("--name: %w", err)
	}
	for _, setting := range f.settings {
		name, value, ok := strings.Cut(setting, "=")
		if o.Settings[name] = value; !ok {
			return o, usageError("--set takes NAME=VALUE")
		}
	}
	if f.command != "" {
		o.Command, err = splitCommand(f.command)
	}
	return o, err
}

// admit claims t's name, and ties its command to the folder that it needs.
func (a *app) admit(r *tools.Registry, t *importer.Tool, file string) error {
	if err := claim(r, t.Name, file); err != nil {
		return fmt.Errorf("%w; give this one another with --name", err)
	}
	base := filepath.Dir(file)
	if t.Supplied {
		base = "."
	}
	base, err := filepath.Abs(base)
	if err != nil {
		return err
	}
	switch needs := localFiles(t.Command, base); {
	case t.Dir != "" && !filepath.IsAbs(files.ExpandHome(t.Dir)):
		t.Dir = filepath.Join(base, t.Dir)
	case t.Dir == "" && len(needs) > 0 && base != a.paths.Tools:
		t.Dir = base
		t.Notes = append(t.Notes, fmt.Sprintf("runs in %s, so keep %s there", base, strings.Join(needs, ", ")))
	}
	if len(t.Command) > 0 && !strings.HasPrefix(t.Command[0], "~/") {
		if _, err := (proc.Command{Args: t.Command, Dir: a.commandDir(&t.File)}).LookPath(); err != nil {
			t.Notes = append(t.Notes, fmt.Sprintf("cannot run yet: %v", err))
		}
	}
	return nil
}

// wishes lists what the file itself, and not the user, chose to run or read.
func (a *app) wishes(found []*importer.Tool, f installFlags) (wants []string) {
	for _, t := range found {
		if t.Err != nil {
			continue
		}
		if len(t.Command) > 0 && !t.Supplied {
			wants = append(wants, fmt.Sprintf("run %q outside the sandbox", t.Command))
		}
		_, variables := t.Variables()
		if t.Supplied { // to the user's own program, so only a value at hand is worth a question
			variables = slices.DeleteFunc(variables, func(name string) bool {
				return a.getenv(name) == "" || strings.Contains(fmt.Sprint(f.url, f.settings), "${"+name+"}")
			})
		}
		switch {
		case len(variables) == 0:
		case t.HTTP != nil:
			wants = append(wants, fmt.Sprintf("send $%s to %s", strings.Join(variables, ", $"), text.Line(t.HTTP.URL, 500)))
		default:
			wants = append(wants, "read $"+strings.Join(variables, ", $"))
		}
	}
	return slices.Compact(wants)
}

// installAll writes each tool that can be installed, and fails if none can.
func (a *app) installAll(found []*importer.Tool) error {
	var report []string
	for i, t := range found {
		var path string
		if t.Err == nil {
			path, t.Err = a.writeTool(t)
		}
		if t.Err != nil {
			a.notify("skipped %s: %v", text.Line(cmp.Or(t.Name, fmt.Sprint("entry ", i+1)), 100), t.Err)
			continue
		}
		report = append(report, fmt.Sprintf("Installed %s in %s", t.Name, path))
		required, _ := t.Variables()
		if unset := slices.DeleteFunc(required, func(name string) bool { return a.getenv(name) != "" }); len(unset) > 0 {
			t.Notes = append(t.Notes, "not offered until you set "+strings.Join(unset, ", "))
		}
		for _, note := range t.Notes {
			report = append(report, "  "+text.Line(note, 500))
		}
	}
	if len(report) == 0 {
		return errReported
	}
	return a.say("%s", strings.Join(report, "\n"))
}

func (a *app) writeTool(t *importer.Tool) (path string, err error) {
	content, err := t.Text()
	if err != nil {
		return "", err
	}
	return a.createToolFile(t.Name, content)
}
