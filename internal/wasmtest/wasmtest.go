// Package wasmtest assembles tiny sandboxed tools, so that tests need no compiler.
package wasmtest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// Code is a run of WebAssembly instructions.
type Code = []byte

// Addresses in a guest's memory.
const (
	Response = 64  // what execute returns
	Result   = 128 // for a host function to fill
	textBase = 1024
)

// A Guest is a tool under construction. Its methods return code for execute.
type Guest struct {
	Version, Description, Schema string

	Pages, TableSize int // at the start

	types, imports [][]byte
	text           []byte
}

// New returns a guest of near:agent@0.3.0 that takes any object.
func New() *Guest {
	return &Guest{Version: "@0.3.0", Description: "A test tool.", Schema: `{"type":"object"}`, Pages: 32, TableSize: 1}
}

// Int pushes i32 values.
func Int(values ...int) (code Code) {
	for _, v := range values {
		code = append(code, 0x41)
		for ; v < -64 || v > 63; v >>= 7 {
			code = append(code, byte(v)|0x80)
		}
		code = append(code, byte(v)&0x7f)
	}
	return code
}

// Load pushes the i32 at an address.
func Load(address int) Code { return append(Int(address), 0x28, 2, 0) }

// Store puts the i32 values that code pushes at an address and after it.
func Store(address int, values ...Code) (code Code) {
	for i, value := range values {
		code = slices.Concat(code, Int(address+4*i), value, Code{0x36, 2, 0})
	}
	return code
}

// If runs then or otherwise, by the i32 that condition pushes.
func If(condition, then, otherwise Code) Code {
	return slices.Concat(condition, Code{0x04, 0x40}, then, Code{0x05}, otherwise, Code{0x0b})
}

// Forever repeats code.
func Forever(code ...Code) Code {
	return slices.Concat(Code{0x03, 0x40}, slices.Concat(code...), Code{0x0c, 0, 0x0b})
}

// Param pushes one of execute's five arguments.
func Param(i byte) Code { return Code{0x20, i} }

// Text pushes a string's address and length.
func (g *Guest) Text(s string) Code { return slices.Concat(g.Pair(s)...) }

// Pair is [Guest.Text] in two parts, for [Store].
func (g *Guest) Pair(s string) []Code {
	g.text = append(g.text, s...)
	return []Code{Int(textBase + len(g.text) - len(s)), Int(len(s))}
}

// At is the string whose address and length lie at an address.
func At(address int) []Code { return []Code{Load(address), Load(address + 4)} }

// Say makes a string the output.
func Say(s []Code) Code { return Store(Response, Int(1), s[0], s[1]) }

// Fail makes a string the error.
func Fail(s []Code) Code { return Store(Response+12, Int(1), s[0], s[1]) }

// Call imports a function and calls it. Its signature, such as "iI>i", has an i for
// each i32 and an I for each i64.
func (g *Guest) Call(module, name, signature string, args ...Code) Code {
	g.imports = append(g.imports, slices.Concat(sized(module), sized(name), []byte{0}, g.funcType(signature)))
	return slices.Concat(slices.Concat(args...), Code{0x10}, number(len(g.imports)-1))
}

// Host is [Guest.Call] for near:agent/host.
func (g *Guest) Host(name, signature string, args ...Code) Code {
	return g.Call("near:agent/host"+g.Version, name, signature, args...)
}

// Recurse calls execute. It must come after the last import.
func (g *Guest) Recurse() Code {
	return slices.Concat(Int(0, 0, 0, 0, 0), Code{0x10}, number(len(g.imports)), Code{0x1a})
}

// Request makes an HTTP request, and leaves the outcome at [Result].
func (g *Guest) Request(method, url, headers, body string) Code {
	return g.Host("http-request", "iiiiiiiiiiii>", g.Text(method), g.Text(url), g.Text(headers), Int(min(len(body), 1)), g.Text(body), Int(0, 0, Result))
}

// Fetch answers with the body of a request's response, or with its error.
func (g *Guest) Fetch(method, url, headers, body string) Code {
	return slices.Concat(g.Request(method, url, headers, body), If(Load(Result), Fail(At(Result+4)), Say(At(Result+16))))
}

// Read answers with a file of the workspace, or with "none".
func (g *Guest) Read(path string) Code {
	return slices.Concat(g.Host("workspace-read", "iii>", g.Text(path), Int(Result)), If(Load(Result), Say(At(Result+4)), Say(g.Pair("none"))))
}

// Module returns a core module whose execute runs code.
func (g *Guest) Module(code ...Code) []byte {
	constant := func(s string) Code { return slices.Concat(Store(0, g.Pair(s)...), Int(0)) }
	// cabi_realloc returns global 0, and adds the size to it, rounded up to 8.
	bump := slices.Concat(Code{0x23, 0, 0x23, 0}, Param(3), Code{0x6a}, Int(7), Code{0x6a}, Int(-8), Code{0x71, 0x24, 0})
	tool := "near:agent/tool" + g.Version + "#"
	var functions, bodies [][]byte
	exports := [][]byte{append(sized("memory"), 2, 0)}
	for i, f := range []struct {
		name, signature string
		code            Code
	}{
		{tool + "execute", "iiiii>i", slices.Concat(slices.Concat(code...), Int(Response))},
		{tool + "schema", ">i", constant(g.Schema)},
		{tool + "description", ">i", constant(g.Description)},
		{"cabi_realloc", "iiii>i", bump},
	} {
		functions = append(functions, g.funcType(f.signature))
		exports = append(exports, slices.Concat(sized(f.name), []byte{0}, number(len(g.imports)+i)))
		bodies = append(bodies, sized(slices.Concat([]byte{0}, f.code, Code{0x0b})))
	}
	heap := (textBase + len(g.text) + 7) &^ 7
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, g.types...), section(2, g.imports...), section(3, functions...),
		section(4, append([]byte{0x70, 0}, number(g.TableSize)...)), section(5, append([]byte{0}, number(g.Pages)...)),
		section(6, slices.Concat([]byte{0x7f, 1}, Int(heap), Code{0x0b})), section(7, exports...), section(10, bodies...),
		section(11, slices.Concat([]byte{0}, Int(textBase), Code{0x0b}, sized(g.text))))
}

// Component wraps core modules as a component does, without the glue between them.
func Component(modules ...[]byte) []byte {
	component := []byte("\x00asm\x0d\x00\x01\x00")
	for _, module := range modules {
		component = slices.Concat(component, []byte{0}, sized(sized("custom")), []byte{1}, sized(module))
	}
	return component
}

func (g *Guest) funcType(signature string) []byte {
	params, results, _ := strings.Cut(strings.NewReplacer("i", "\x7f", "I", "\x7e").Replace(signature), ">")
	g.types = append(g.types, slices.Concat([]byte{0x60}, sized(params), sized(results)))
	return number(len(g.types) - 1)
}

func section(id byte, items ...[]byte) []byte {
	return append([]byte{id}, sized(append(number(len(items)), bytes.Join(items, nil)...))...)
}

func sized[T string | []byte](content T) []byte { return append(number(len(content)), content...) }

func number(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }
