package worker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/goagent/go-agent/tools/wasm/internal/component"
)

// A program is a tool that is compiled and linked.
type program struct {
	component.Module
	parent   *parent
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	memory   *memory
	logs     bool
	// typed says that errors are records, as from 0.4.1 on, rather than strings.
	typed bool
	// running is the instance that host functions serve.
	running *instance
}

func load(setup Setup, parent *parent) (*program, error) {
	p := &program{parent: parent, memory: newMemory(setup.Memory), logs: setup.Logs}
	file, err := os.ReadFile(setup.File)
	if sum := sha256.Sum256(file); err != nil || hex.EncodeToString(sum[:]) != setup.Digest {
		return nil, errors.New("its code has been changed or removed; if it was updated, start again, and otherwise install it again")
	}
	if p.Module, err = component.Read(file); err != nil {
		return nil, err
	}
	switch p.Version {
	case "", "@0.2.0", "@0.3.0":
	case "@0.4.1":
		p.typed = true
	default:
		return nil, fmt.Errorf("it is built for near:agent%.40s; the supported versions are 0.2.0, 0.3.0, 0.4.1 and the unnumbered one", p.Version)
	}
	if err := withCache(setup.CacheDir, p.compile); err != nil {
		return nil, fmt.Errorf("it does not compile: %w", err)
	}
	if err := p.checkExports(); err != nil {
		return nil, err
	}
	return p, p.link()
}

func (p *program) compile(config wazero.RuntimeConfig) (err error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), min(4, runtime.GOMAXPROCS(0)))
	p.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	p.compiled, err = p.runtime.CompileModule(ctx, p.Binary)
	return err
}

func (p *program) checkExports() error {
	functions := p.compiled.ExportedFunctions()
	if functions["_start"] != nil && functions["_initialize"] == nil {
		return errors.New("it is built as a command, not a library; in Go, build with -buildmode=c-shared")
	}
	for _, want := range [][2]string{
		{p.Export("execute"), "iiiii>i"}, {p.Export("schema"), ">i"}, {p.Export("description"), ">i"}, {"cabi_realloc", "iiii>i"},
	} {
		if f := functions[want[0]]; f == nil || signature(f) != want[1] {
			return fmt.Errorf("it does not export %s with the type that the interface gives it", want[0])
		}
	}
	memory := p.compiled.ExportedMemories()["memory"]
	if memory == nil {
		return errors.New("it does not export its memory")
	}
	if first := int64(memory.Min()) << 16; first > p.memory.limit() {
		return fmt.Errorf("it starts with %d MiB of memory, and the limit is %d MiB (memory_mib in its settings)", (first+1<<20-1)>>20, p.memory.limit()>>20)
	}
	return nil
}

// A hostFunc serves one import. Its signature has an i for each i32 and an I for
// each i64, and a ">" before the result.
type hostFunc struct {
	signature string
	call      func(in *instance, args args)
}

func signature(f api.FunctionDefinition) string {
	letters := func(types []api.ValueType) string {
		var s strings.Builder
		for _, t := range types {
			switch t {
			case api.ValueTypeI32:
				s.WriteByte('i')
			case api.ValueTypeI64:
				s.WriteByte('I')
			default:
				s.WriteByte('?')
			}
		}
		return s.String()
	}
	return letters(f.ParamTypes()) + ">" + letters(f.ResultTypes())
}

// link makes a host module for each one that the guest imports from.
func (p *program) link() error {
	builders := map[string]wazero.HostModuleBuilder{}
	host, wasi := hostFuncs(), wasiFuncs()
	for _, imported := range p.compiled.ImportedFunctions() {
		module, name, _ := imported.Import()
		if builders[module] == nil {
			builders[module] = p.runtime.NewHostModuleBuilder(module)
			if module == wasi_snapshot_preview1.ModuleName {
				wasi_snapshot_preview1.NewFunctionExporter().ExportFunctions(builders[module])
			}
		}
		var f hostFunc
		switch iface, _, _ := strings.Cut(module, "@"); {
		case module == "near:agent/host"+p.Version:
			f = host[name]
		case module == wasi_snapshot_preview1.ModuleName && !strings.HasPrefix(name, "adapter_"):
			continue
		case strings.HasPrefix(name, "[resource-drop]") && strings.HasPrefix(iface, "wasi:"):
			f = hostFunc{"i>", func(*instance, args) {}}
		case strings.HasPrefix(iface, "wasi"):
			// Standard libraries import much that they never call.
			if f = wasi[iface+" "+name]; f.call == nil {
				f = hostFunc{signature(imported), func(*instance, args) {
					panic(Faultf(Crashed, "it called %.80q of %.80q, which the sandbox does not provide", name, module))
				}}
			}
		}
		if f.signature != signature(imported) {
			return fmt.Errorf("it imports %.80q from %.80q, which the sandbox does not provide, or not with that type", name, module)
		}
		call := api.GoModuleFunc(func(_ context.Context, m api.Module, stack []uint64) {
			p.running.module = m // a start function runs before instantiation returns it
			f.call(p.running, stack)
		})
		builders[module].NewFunctionBuilder().WithGoModuleFunction(call, imported.ParamTypes(), imported.ResultTypes()).Export(name)
	}
	for _, builder := range builders {
		if _, err := builder.Instantiate(context.Background()); err != nil {
			return err
		}
	}
	return nil
}
