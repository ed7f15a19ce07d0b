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
	store := a.wasmStore()
	grants, err := store.Grants(t.Name)
	if err != nil || filepath.Dir(t.Source) != store.Dir {
		return ""
	}
	settings, _ := a.wasmSettings(t.Name)
	return a.safe("In the sandbox it " + describeGrants(grants, false) + describeSettings(settings) + "\n")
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

func describeSettings(set wasm.Settings) string {
	reach := slices.Concat(set.Hosts, set.PrivateHosts, slices.Sorted(maps.Values(set.Endpoints)))
	if len(reach) == 0 && set.Workspace == "" {
		return ""
	}
	return fmt.Sprintf("Your config adds, for a tool of this name: hosts %s; workspace %s.\n", cmp.Or(strings.Join(reach, ", "), "none"), cmp.Or(set.Workspace, "none"))
}
