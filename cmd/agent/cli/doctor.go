package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/proc"
	"github.com/goagent/go-agent/internal/provider"
	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/version"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/declared"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the config, providers, tools and servers", Args: cobra.NoArgs,
		Long: "doctor sends up to four short requests to the default model, asks the config's other providers\nfor their models, and starts each MCP server. It exits 1 if anything needs mending.",
		// A config that does not load is a finding here, not an obstacle.
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
		RunE:             func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context()) },
	}
}

// A checkup prints findings as they come, and counts the problems.
type checkup struct {
	*app
	problems int
}

func (a *app) doctor(ctx context.Context) error {
	c := &checkup{app: a}
	a.flags.noStdin = true // report that nothing is set up, rather than offer to
	c.report("version", nil, version.Get())
	err := a.load(false)
	file := a.paths.Config
	if _, err := os.Stat(file); err != nil {
		file += " is not there, and is not needed"
	}
	if c.report("config", err, file) {
		c.report("data", writable(a.paths.Data), a.paths.Data)
		c.report("cache", writable(a.paths.Cache), a.paths.Cache)
		c.checkModel(ctx)
		c.checkOtherProviders(ctx)
		c.checkTools()
		for _, server := range a.checkMCP(ctx, a.mcpNames()) {
			if server.Error != "" {
				c.report("mcp", errors.New(server.Error), "")
			} else if !server.Disabled {
				c.report("mcp", nil, server.Name+" has "+server.state())
			}
		}
	}
	if c.problems > 0 {
		return errReported
	}
	return nil
}

// report prints what is well, or else err, and says whether all was well.
func (c *checkup) report(subject string, err error, well string) bool {
	f := provider.Finding{Subject: subject, Verdict: provider.Works, Detail: well}
	if err != nil {
		f.Verdict, f.Detail = provider.Failed, err.Error()
	}
	c.show(f)
	return err == nil
}

func (c *checkup) show(f provider.Finding) {
	if f.Verdict == provider.Failed {
		c.problems++
	}
	_ = c.print(c.safe(f.String()) + "\n") // the exit code still tells
}

func (c *checkup) checkModel(ctx context.Context) {
	m, err := c.openModel(ctx, "")
	if c.report("model", err, m.name) {
		for f := range m.Model.(*provider.Client).Check(ctx) {
			c.show(f)
		}
	}
}

// checkOtherProviders asks only for lists of models, which cost nothing.
func (c *checkup) checkOtherProviders(ctx context.Context) {
	set := c.providers()
	usual, _, _ := set.Choose(ctx, "") // checkModel has reported any error
	others := slices.DeleteFunc(set.Configured(), func(p provider.Provider) bool { return !p.InConfig || p.Name == usual.Name })
	for _, listing := range set.List(ctx, others, true) {
		c.show(listing.Finding())
	}
}

func (c *checkup) checkTools() {
	all, err := c.builtinTools()
	if err != nil {
		c.report("tools", err, "")
	}
	loaded, broken := c.loadDeclared()
	for _, err := range broken {
		c.report("tools", err, "")
	}
	loaded = slices.DeleteFunc(loaded, func(t tools.Tool) bool {
		err := findProgram(t.Source)
		if err != nil {
			c.report("tools", fmt.Errorf("%s: %w", t.Source, err), "")
		}
		return err != nil
	})
	var ready []string
	for _, t := range slices.Concat(all, c.own, loaded, c.wasmTools()) {
		if t.Unavailable != "" {
			c.report("tools", fmt.Errorf("%s is not offered: %s", t.Name, t.Unavailable), "")
		} else if _, err := schema.Compile(t.Schema); err != nil && len(t.Schema) > 0 {
			c.report("tools", fmt.Errorf("%s: %w; mend %s", t.Name, err, source(t)), "")
		} else {
			ready = append(ready, t.Name)
		}
	}
	const named = 10
	if len(ready) > named {
		ready = append(ready[:named], fmt.Sprintf("and %d more", len(ready)-named))
	}
	if len(ready) > 0 {
		c.report("tools", nil, strings.Join(ready, ", "))
	}
}

// findProgram looks for the program that a tool file runs, if it runs one.
func findProgram(path string) error {
	content, err := files.ReadText(path, config.MaxYAML)
	if err != nil {
		return err
	}
	f, err := declared.Parse(path, content)
	if err != nil || len(f.Command) == 0 || f.Env["PATH"] != "" { // a PATH of its own may need variables
		return err
	}
	dir := files.Within(filepath.Dir(path), files.ExpandHome(f.Dir))
	_, err = proc.Command{Args: []string{files.ExpandHome(f.Command[0])}, Dir: dir}.LookPath()
	return err
}

func writable(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(dir, ".probe-*"); err == nil {
			_, err = probe.WriteString("x")
			err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil {
		return fmt.Errorf("%w; mend the folder, or choose another with XDG_DATA_HOME or XDG_CACHE_HOME", err)
	}
	return nil
}
