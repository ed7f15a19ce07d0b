package wasm_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/goagent/go-agent/internal/wasmtest"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

func Example() {
	ctx := context.Background()
	dir := download() // hello.wasm and capabilities.json
	defer os.RemoveAll(dir)

	store := &wasm.Store{Dir: filepath.Join(dir, "installed")}
	defer store.Close()
	candidate, err := store.Inspect(ctx, wasm.Source{File: filepath.Join(dir, "hello.wasm")})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(candidate.Name, "may", candidate.Grants[0].Text)
	if err := store.Install(candidate); err != nil {
		log.Panic(err)
	}

	installed, err := store.Tools()
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(tools.NewRegistry(installed...).Run(ctx, "hello", nil).Text)
	// Output:
	// hello may send any requests to https://api.example.com
	// Hello from the sandbox.
}

func download() string {
	dir, err := os.MkdirTemp("", "example")
	g := wasmtest.New()
	err = errors.Join(err,
		os.WriteFile(filepath.Join(dir, "hello.wasm"), g.Module(wasmtest.Say(g.Pair("Hello from the sandbox."))), 0o600),
		os.WriteFile(filepath.Join(dir, "capabilities.json"), []byte(`{"network": {"allowed_hosts": ["api.example.com"]}}`), 0o600))
	if err != nil {
		log.Panic(err)
	}
	return dir
}

// Every test here would fail if an importer's init ran in a worker.
func init() {
	if os.Getenv(worker.Variable) != "" {
		panic("init ran again")
	}
}
