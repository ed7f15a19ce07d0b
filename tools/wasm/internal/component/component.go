// Package component turns a tool's file into a core module that wazero can run.
//
// wazero has no component support, and a tool needs none: a component is the
// tool's own core module plus glue, so the host takes that module and serves its
// imports directly.
package component

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	coreHeader      = "\x00asm\x01\x00\x00\x00"
	componentHeader = "\x00asm\x0d\x00\x01\x00"

	customSection = 0
	moduleSection = 1 // in a component; the others are those of a core module
	importSection = 2
	tableSection  = 4
	exportSection = 7

	toolInterface = "near:agent/tool"
	// No memory limit covers tables. A large Go program has 30,000 entries.
	maxTableEntries = 1_000_000
	maxTables       = 100
)

// A Module is a tool's core module.
type Module struct {
	// Binary imports only functions, and has tables that cannot grow.
	Binary []byte
	// Version is the suffix of its interfaces' names, such as "@0.3.0", if any.
	Version string
}

// Export returns the core name of one of the tool interface's functions.
func (m Module) Export(function string) string { return toolInterface + m.Version + "#" + function }

// Read finds the tool in a component or a core module.
func Read(file []byte) (Module, error) {
	cores, err := coreModules(file)
	if err != nil {
		return Module{}, err
	}
	var others []string
	for _, core := range cores {
		names, err := exports(core)
		if err != nil {
			return Module{}, err
		}
		for _, name := range names {
			iface, function, named := strings.Cut(name, "#")
			if base, _, _ := strings.Cut(iface, "@"); base == toolInterface && function == "execute" {
				confined, err := confine(core)
				return Module{Binary: confined, Version: iface[len(base):]}, err
			}
			if named && !strings.HasPrefix(iface, "cabi_post_") && len(others) < 3 && !slices.Contains(others, iface) {
				others = append(others, iface)
			}
		}
	}
	if len(others) > 0 {
		return Module{}, fmt.Errorf("it exports %.80q, and a tool exports %s", others, toolInterface)
	}
	return Module{}, fmt.Errorf("it does not export %s#execute, so it is not a tool (one composed of several components is not supported)", toolInterface)
}

func coreModules(file []byte) ([][]byte, error) {
	switch {
	case bytes.HasPrefix(file, []byte(coreHeader)):
		return [][]byte{file}, nil
	case !bytes.HasPrefix(file, []byte(coreHeader[:4])):
		return nil, errors.New("it is not WebAssembly")
	case !bytes.HasPrefix(file, []byte(componentHeader)):
		return nil, errors.New("it is in a version of WebAssembly's binary format that is not supported")
	}
	var cores [][]byte
	r := reader{rest: file[len(componentHeader):]}
	for id, body := range r.sections() {
		if id == moduleSection && bytes.HasPrefix(body.rest, []byte(coreHeader)) {
			cores = append(cores, body.rest)
		}
	}
	return cores, r.err
}

func exports(core []byte) ([]string, error) {
	var names []string
	r := reader{rest: core[len(coreHeader):]}
	for id, body := range r.sections() {
		if id == exportSection {
			for range body.items() {
				names = append(names, string(body.vector()))
				body.byte()
				body.number()
			}
		}
	}
	return names, r.err
}

// confine rewrites a core module's imports and tables, and drops its debug data.
func confine(core []byte) ([]byte, error) {
	out := append(make([]byte, 0, len(core)+64), coreHeader...)
	r := reader{rest: core[len(coreHeader):]}
	for id, body := range r.sections() {
		content := body.rest
		switch id {
		case customSection:
			continue
		case importSection:
			content = plainImports(body)
		case tableSection:
			content = fixedTables(body)
		}
		out = appendVector(append(out, id), content)
	}
	return out, r.err
}

// plainImports undoes the names, such as "fd_write [v2]", that the component
// encoder gives to a function that is imported twice.
func plainImports(r *reader) []byte {
	out := r.count()
	for range r.items() {
		module, name, kind := r.vector(), r.vector(), r.byte()
		if kind != 0 {
			r.fail(fmt.Errorf("it imports %.80q from %.80q, which is not a function; link it into one module", name, module))
		}
		name, _, _ = bytes.Cut(name, []byte(" [v"))
		out = appendNumber(append(appendVector(appendVector(out, module), name), kind), r.number())
	}
	return out
}

// fixedTables makes each table's first size its maximum.
func fixedTables(r *reader) []byte {
	const funcRef, externRef, hasMaximum = 0x70, 0x6f, 1
	out, entries := r.count(), uint64(0)
	for i := range r.items() {
		kind, flags, size := r.byte(), r.byte(), r.number()
		if kind != funcRef && kind != externRef || flags > hasMaximum {
			r.fail(errors.New("it has a kind of table that is not supported"))
		}
		if flags == hasMaximum {
			r.number()
		}
		if entries += uint64(size); entries > maxTableEntries || i >= maxTables {
			r.fail(fmt.Errorf("it passes the limit of %d tables with %d entries in all", maxTables, maxTableEntries))
		}
		out = appendNumber(appendNumber(append(out, kind, hasMaximum), size), size)
	}
	return out
}

func appendNumber(out []byte, n uint32) []byte { return binary.AppendUvarint(out, uint64(n)) }

func appendVector(out, content []byte) []byte {
	return append(appendNumber(out, uint32(len(content))), content...)
}
