package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm"
)

// wasmInstall is what 'tool install' was told. taken reports a name in use by any tool.
type wasmInstall struct {
	file, name, capabilities string
	yes                      bool
	taken                    func(name string) bool
}

func (a *app) installWASM(ctx context.Context, in wasmInstall) error {
	store := a.wasmStore()
	slow := time.AfterFunc(time.Second, func() { a.notify("compiling %s, which is done once", in.file) })
	c, err := store.Inspect(ctx, wasm.Source{File: in.file, Name: in.name, Capabilities: in.capabilities})
	slow.Stop()
	if err != nil {
		return usageError("%w", err)
	}
	ours := slices.ContainsFunc(a.wasmTools(), func(t tools.Tool) bool { return t.Name == c.Name }) // a damaged one too
	if !ours && in.taken(c.Name) {
		return usageError("the name %s is in use; choose another with --name", c.Name)
	}
	settings, err := a.wasmSettings(c.Name)
	if err != nil {
		return err
	}
	fmt.Fprint(a.stderr, a.safe(describeCandidate(c, settings)))
	switch {
	case in.yes || !c.NeedsConsent():
	case !a.canAsk():
		return usageError("%s was not installed, as there is no terminal to ask on; pass --yes to accept the above", c.Name)
	case !a.confirm(ctx, "Install it?"):
		return errors.New(c.Name + " was not installed")
	}
	if err := store.Install(c); err != nil {
		return err
	}

	report := "Installed " + c.Name + ".\n"
	if c.Update {
		report = "Updated " + c.Name + ".\n"
	}
	secrets, err := store.Secrets(c.Name)
	for _, secret := range secrets {
		if secret.Required && !secret.Set {
			report += fmt.Sprintf("It is not offered until you give it a secret:\n  agent tool secret set %s %s\n", c.Name, secret.Name)
		}
	}
	return errors.Join(a.print(report), err)
}

// describeCandidate says in plain words what the user is asked to accept. The
// tool's own words are kept to one quoted line, so that they cannot pass for ours.
func describeCandidate(c *wasm.Candidate, settings wasm.Settings) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %q\n\n", c.Name, text.Line(c.Description, 200))
	if c.Capabilities == "" {
		b.WriteString("No capabilities file was found (--capabilities names one), so it ")
	} else {
		fmt.Fprintf(&b, "Under %s it ", c.Capabilities)
	}
	b.WriteString(describeGrants(c.Grants, c.Update))
	if len(c.Unsupported) > 0 {
		fmt.Fprintf(&b, "It also asks for %s, which the sandbox does not provide.\n", strings.Join(c.Unsupported, ", "))
	}
	return b.String() + describeSettings(settings) + "\n"
}
