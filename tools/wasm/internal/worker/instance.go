package worker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// Limits of one call.
const (
	maxLogs     = 10_000
	maxLogBytes = 4096    // of one message; the rest is cut
	maxPrinted  = 4 << 20 // bytes to stdout and stderr
	keptPrinted = 500     // the last of those, to explain a crash
	maxDepth    = 8       // calls into the guest from within host functions
)

// An instance is one run of a guest. Its methods panic with an error to end it.
type instance struct {
	*program
	ctx     context.Context
	module  api.Module
	started time.Time

	depth, logged, printed int
	lastWords              []byte
}

// run answers Describe or Execute with a fresh instance. The reply may refer to
// the guest's memory.
func (p *program) run(request Message) (reply Message) {
	in := &instance{program: p, ctx: experimental.WithMemoryAllocator(context.Background(), p.memory), started: time.Now()}
	p.running = in
	defer func() {
		switch cause := recover().(type) {
		case nil:
			_ = in.module.Close(in.ctx)
		case error:
			reply = Message{Fault: in.explain(cause)}
		default:
			panic(cause)
		}
	}()

	// There are no files, sockets or arguments. The variable keeps a Go panic short.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").WithEnv("GOTRACEBACK", "none").
		WithStdout(in).WithStderr(in).WithRandSource(rand.Reader).WithSysWalltime().WithSysNanotime().WithSysNanosleep()
	module, err := p.runtime.InstantiateModule(in.ctx, p.compiled, config)
	if err != nil {
		panic(err)
	}
	in.module = module
	if request.Kind == Describe {
		description := in.list(in.call(p.Export("description")))
		return Message{Text: string(description[:min(len(description), 1<<20)]), Body: in.list(in.call(p.Export("schema")))}
	}
	return in.execute(request.Body, []byte(request.Text))
}

func (in *instance) execute(params, context []byte) Message {
	request := []uint64{uint64(in.alloc(params, 1)), uint64(len(params)), 0, 0, 0}
	if len(context) > 0 {
		request[2], request[3], request[4] = 1, uint64(in.alloc(context, 1)), uint64(len(context))
	}
	response := in.call(in.Export("execute"), request...)
	if !in.typed {
		if message, failed := in.option(response + 12); failed {
			return failure(message)
		}
		output, _ := in.option(response)
		return Message{Body: output}
	}
	if in.tag(response) == 0 {
		return Message{Body: in.list(response + 4)}
	}
	code, _ := in.option(response + 8)
	message, _ := in.option(response + 20)
	return failure([]byte(Cause(in.tag(response+4)).String()), code, message)
}

// failure reports an error of the tool's own.
func failure(parts ...[]byte) Message {
	message := bytes.Join(slices.DeleteFunc(parts, func(p []byte) bool { return len(p) == 0 }), []byte(": "))
	return Message{Fault: Faultf(Failed, "%s", cmp.Or(string(message[:min(len(message), 1<<20)]), "the tool failed and gave no reason"))}
}

// call runs an export that returns an address.
func (in *instance) call(name string, args ...uint64) uint32 {
	// Each nested call has a stack of its own, out of reach of the stack limit.
	if in.depth++; in.depth > maxDepth {
		panic(errors.New("stack overflow"))
	}
	results, err := in.module.ExportedFunction(name).Call(in.ctx, args...)
	if err != nil {
		panic(err)
	}
	in.depth--
	return uint32(results[0])
}

// explain puts a trap in plain words.
func (in *instance) explain(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	trap, _, _ := strings.Cut(err.Error(), "\n")
	switch {
	case in.memory.exhausted:
		return Faultf(Crashed, "it needed more than its %d MiB of memory (memory_mib in its settings)", in.memory.limit()>>20)
	case strings.Contains(trap, "stack overflow"):
		return Faultf(Crashed, "it recursed too deeply (stack overflow)")
	case strings.Contains(trap, "invalid table access"):
		return Faultf(Crashed, "it went outside a table; tables cannot grow in the sandbox")
	case len(in.lastWords) > 0:
		return Faultf(Crashed, "it crashed (%s) after printing: %s", trap, bytes.TrimSpace(in.lastWords))
	}
	return Faultf(Crashed, "it crashed (%s)", trap)
}

// Write is the guest's stdout and stderr.
func (in *instance) Write(data []byte) (int, error) {
	if in.printed += len(data); in.printed > maxPrinted {
		panic(Faultf(Crashed, "it printed more than the limit of %d MiB in one call", maxPrinted>>20))
	}
	in.lastWords = append(in.lastWords, data...)
	in.lastWords = in.lastWords[max(0, len(in.lastWords)-keptPrinted):]
	in.forward("", data)
	return len(data), nil
}

func (in *instance) log(level string, message []byte) {
	if in.logged++; in.logged > maxLogs {
		panic(Faultf(Crashed, "it logged more than the limit of %d messages in one call", maxLogs))
	}
	in.forward(level+": ", message)
}

func (in *instance) forward(prefix string, message []byte) {
	if in.logs && len(bytes.TrimSpace(message)) > 0 {
		in.parent.send(Message{Kind: Log, Text: prefix + string(message[:min(len(message), maxLogBytes)])})
	}
}
