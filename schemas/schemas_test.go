// Package schemas holds JSON Schemas for editors. After changing a struct, run
// "go test ./schemas -update".
package schemas

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/tools/declared"
)

var update = flag.Bool("update", false, "write the schemas")

func TestSchemasMatchTheStructs(t *testing.T) {
	reflector := jsonschema.Reflector{
		FieldNameTag: "yaml", DoNotReference: true, Anonymous: true,
		Mapper: func(t reflect.Type) *jsonschema.Schema {
			if t == reflect.TypeFor[time.Duration]() {
				return &jsonschema.Schema{Type: "string", Pattern: `^([0-9.]+(ms|s|m|h))+$`}
			}
			return nil
		},
	}
	for file, value := range map[string]any{"config.json": config.Config{}, "tool.json": declared.File{}} {
		want, err := json.MarshalIndent(reflector.Reflect(value), "", "  ")
		if want = append(want, '\n'); err == nil && *update {
			err = os.WriteFile(file, want, 0o644)
		}
		got, _ := os.ReadFile(file)
		if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
			t.Errorf("%s is out of date; run go test ./schemas -update: %v\n%s", file, err, diff)
		}
	}
}
