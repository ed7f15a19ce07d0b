package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/goagent/go-agent/internal/wasmtest"
)

func init() { scriptCommands["guest"] = writeGuest }

// writeGuest is "guest FILE echo|loop|get URL|read PATH". It writes a component that does that.
func writeGuest(ts *testscript.TestScript, _ bool, args []string) {
	g := wasmtest.New()
	g.Schema = `{"oneOf": [
		{"properties": {"action": {"const": "count"}, "to": {"type": "integer"}}, "required": ["action", "to"]},
		{"properties": {"action": {"const": "rest"}}, "required": ["action"]}]}`
	code := wasmtest.Say([]wasmtest.Code{wasmtest.Param(0), wasmtest.Param(1)})
	switch args[1] {
	case "loop":
		code = wasmtest.Forever()
	case "get":
		code = g.Fetch("GET", args[2], "{}", "")
	case "read":
		code = g.Read(args[2])
	}
	file := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o700))
	ts.Check(os.WriteFile(file, wasmtest.Component(g.Module(code)), 0o600))
}

// A package that tools starts to import must be added to goagent.GuestSource.
func TestWASMScaffoldHasAllThatItImports(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := (&app{stdout: new(strings.Builder)}).newWASM("hello"); err != nil {
		t.Fatal(err)
	}
	list := exec.Command("go", "list", "-C", "hello", "-deps")
	list.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOPROXY=off", "GOFLAGS=")
	if out, err := list.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "local/hello\n") {
		t.Fatalf("%v: %s", err, out)
	}
}
