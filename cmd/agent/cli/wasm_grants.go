package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm"
)

// describeSandbox says what a sandboxed tool may do, and nothing for any other
// tool. What cannot be read is left out, as t.Unavailable has the reason.
func (a *app) describeSandbox(t tools.Tool) string {
	grants, settings, ok := a.sandboxOf(t)
	if !ok {
		return ""
	}
	return a.safe("In the sandbox it " + describeGrants(grants, false) + describeSettings(settings) + "\n")
}

// sandboxJSON is what a sandboxed tool may do, and what the config adds to that.
type sandboxJSON struct {
	Grants    []string `json:"grants"`
	Hosts     []string `json:"hosts,omitempty"`
	Workspace string   `json:"workspace,omitempty"`
}

func (a *app) sandboxJSON(t tools.Tool) *sandboxJSON {
	grants, set, ok := a.sandboxOf(t)
	if !ok {
		return nil
	}
	s := &sandboxJSON{Grants: []string{}, Workspace: set.Workspace}
	for _, grant := range grants {
		s.Grants = append(s.Grants, grant.Text)
	}
	for _, host := range addedHosts(set) {
		s.Hosts = append(s.Hosts, a.safe(host))
	}
	return s
}

func (a *app) sandboxOf(t tools.Tool) (grants []wasm.Grant, set wasm.Settings, sandboxed bool) {
	store := a.wasmStore()
	grants, err := store.Grants(t.Name)
	set, _ = a.wasmSettings(t.Name) // t.Unavailable has the error
	return grants, set, err == nil && filepath.Dir(t.Source) == store.Dir
}

// describeGrants continues a sentence that has got as far as "it".
func describeGrants(grants []wasm.Grant, markNew bool) string {
	if len(grants) == 0 {
		return "gets no network, files or secrets.\n"
	}
	var b strings.Builder
	b.WriteString("may:\n")
	for _, grant := range grants {
		if markNew && grant.New {
			grant.Text = "(new) " + grant.Text
		}
		fmt.Fprintf(&b, "  - %s\n", grant.Text)
	}
	return b.String()
}

func addedHosts(set wasm.Settings) []string {
	return slices.Concat(set.Hosts, set.PrivateHosts, slices.Sorted(maps.Values(set.Endpoints)))
}

func describeSettings(set wasm.Settings) string {
	reach := addedHosts(set)
	if len(reach) == 0 && set.Workspace == "" {
		return ""
	}
	return fmt.Sprintf("Your config adds, for a tool of this name: hosts %s; workspace %s.\n", cmp.Or(strings.Join(reach, ", "), "none"), cmp.Or(set.Workspace, "none"))
}
