// Package guest turns Go tools into a sandboxed one.
//
//	func init() { guest.Serve(myTool) }
//
//	func main() {}
//
// Build it with
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o my_tool.wasm
//
// In the sandbox, [net/http.DefaultClient] and any other client with no transport
// of its own go through the host, which holds each request to the tool's grants
// and adds its secrets. What the tool prints goes to the host's log.
//
// Built for any other system, the same code is an ordinary program with no
// secrets and no workspace, so that it can be tested with go test.
package guest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/goagent/go-agent/tools"
)

// Serve names the module's tool. Call it from init, as main never runs. Several
// tools become one, whose "action" argument picks among them by name.
func Serve(all ...tools.Tool) {
	all = slices.Clone(all)
	for i := range all {
		all[i].Timeout = cmp.Or(all[i].Timeout, hostDecides)
	}
	if len(all) > 1 {
		all = []tools.Tool{union(all)}
	}
	// The guest has the whole pipeline, as another host may check nothing.
	export(tools.NewRegistry(all...))
}

// hostDecides is a timeout that leaves the limit to the user's settings.
const hostDecides = 24 * time.Hour

// HasSecret reports whether the user has given the tool that secret. Its value
// cannot be read: the host adds it to requests.
func HasSecret(name string) bool { return secretExists(name) }

// ReadFile returns a text file of the workspace, by its relative path.
func ReadFile(path string) (string, error) {
	content, ok := workspaceRead(path)
	if !ok {
		return "", fmt.Errorf("%s is missing from the workspace, or not granted", path)
	}
	return content, nil
}

// union joins tools under a schema that is tagged by "action".
func union(all []tools.Tool) tools.Tool {
	registry := tools.NewRegistry(all...)
	description := []string{"Choose an action."}
	var branches []string
	for _, t := range registry.All() {
		if gjson.GetBytes(t.Schema, "properties.action").Exists() {
			panic("guest.Serve: " + t.Name + ` has an argument "action", which is needed to choose among several tools`)
		}
		// These paths are valid, and so is the schema.
		branch, _ := sjson.Set(string(t.Schema), "properties.action", map[string]string{"type": "string", "const": t.Name})
		branch, _ = sjson.Set(branch, "required.-1", "action")
		description, branches = append(description, t.Name+": "+t.Description), append(branches, branch)
	}
	return tools.Tool{
		Name: "tool", Timeout: hostDecides, Description: strings.Join(description, "\n"),
		Schema: json.RawMessage(`{"type":"object","oneOf":[` + strings.Join(branches, ",") + `]}`),
		Func: func(ctx context.Context, args json.RawMessage) (tools.Output, error) {
			rest, err := sjson.DeleteBytes(args, "action")
			if err != nil {
				return tools.Output{}, err
			}
			result := registry.Run(ctx, gjson.GetBytes(args, "action").String(), rest)
			return result.Output, result.Err
		},
	}
}
