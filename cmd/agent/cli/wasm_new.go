package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	goagent "github.com/goagent/go-agent"
	"github.com/goagent/go-agent/internal/version"
	"github.com/goagent/go-agent/tools"
)

const wasmMain = `package main

import (
	"context"

	"MODULE/tools"
	"MODULE/tools/wasm/guest"
)

type args struct {
	Name string ` + "`" + `json:"name" jsonschema_description:"Who to greet"` + "`" + `
}

// run may use http.Get and http.DefaultClient, for the hosts in capabilities.json.
func run(ctx context.Context, in args) (string, error) {
	return "Hello, " + in.Name + "!", nil
}

func init() { guest.Serve(tools.New("NAME", "Greet someone.", run)) }

// main never runs in the sandbox.
func main() {}
`

const wasmCapabilities = `{
  "http": {
    "allowlist": []
  }
}
`

// newWASM writes a Go module for a sandboxed tool into the folder ./name.
func (a *app) newWASM(name string) error {
	if err := tools.CheckName(name); err != nil {
		return usageError("%w", err)
	}
	content, err := wasmScaffold(name)
	if err != nil {
		return err
	}
	if err := os.Mkdir(name, 0o777); errors.Is(err, fs.ErrExist) {
		return usageError("%s exists here already; choose another name", name)
	} else if err != nil {
		return err
	}
	for file, data := range content {
		file = filepath.Join(name, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(data), 0o666)); err != nil {
			return err
		}
	}
	target := "GOOS=wasip1 GOARCH=wasm"
	if runtime.GOOS == "windows" {
		target = `$env:GOOS="wasip1"; $env:GOARCH="wasm";`
	}
	return a.print(fmt.Sprintf(`Wrote %s. Build, install and try it:
  cd %[2]s
  %[3]s go build -buildmode=c-shared -o %[2]s.wasm
  agent tool install %[2]s.wasm
  agent tool run %[2]s name=World
`, filepath.Join(name, "main.go"), name, target))
}

// wasmScaffold returns each file's content by its path.
func wasmScaffold(name string) (map[string]string, error) {
	content := map[string]string{
		"main.go":           strings.NewReplacer("MODULE", version.Module, "NAME", name).Replace(wasmMain),
		"capabilities.json": wasmCapabilities,
		".gitignore":        "*.wasm\n",
	}
	err := fs.WalkDir(goagent.GuestSource, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(file, "_test.go") || strings.Contains(file, "/testdata/") {
			return err
		}
		data, err := goagent.GuestSource.ReadFile(file)
		content["sdk/"+file] = string(data)
		return err
	})
	// With this module's requirements and sums, the first build needs no 'go mod tidy'.
	content["go.sum"] = content["sdk/go.sum"]
	content["go.mod"] = strings.Replace(content["sdk/go.mod"], version.Module, "local/"+name, 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => ./sdk\n", version.Module)
	return content, err
}
