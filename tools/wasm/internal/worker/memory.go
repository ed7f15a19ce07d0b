package worker

import "github.com/tetratelabs/wazero/experimental"

// A memory backs each instance in turn. It is reserved whole, which costs nothing
// until it is touched, so growing copies nothing.
type memory struct {
	used      []byte
	exhausted bool // the guest asked for more than the limit
}

func newMemory(limit int64) *memory { return &memory{used: make([]byte, 0, limit)} }

func (m *memory) limit() int64 { return int64(cap(m.used)) }

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit()) {
		m.exhausted = true
		return nil
	}
	m.used = m.used[:size]
	return m.used
}

func (m *memory) Free() {}

// wipe leaves nothing of one instance for the next.
func (m *memory) wipe() {
	clear(m.used)
	*m = memory{used: m.used[:0]}
}

// The rest of this file is the canonical ABI: values are little-endian, a tag is
// one byte, and a string or list is an address and a length.

// args are a host function's arguments. It leaves its result in the first.
type args []uint64

// at drops the upper half of an i32, which holds garbage.
func (a args) at(i int) uint32 { return uint32(a[i]) }

// view returns guest memory itself, and traps outside it.
func (in *instance) view(address, size uint32) []byte {
	data, ok := in.module.Memory().Read(address, size)
	if !ok {
		panic(Faultf(Crashed, "it passed an address outside its memory"))
	}
	return data
}

// bytesArg returns the list whose address is argument i.
func (in *instance) bytesArg(a args, i int) []byte {
	return limited(in.view(a.at(i), a.at(i+1)), MaxMessage)
}

// textArg is bytesArg for a name, a URL or headers.
func (in *instance) textArg(a args, i int) string { return string(limited(in.bytesArg(a, i), 1<<20)) }

func limited(data []byte, limit int) []byte {
	if len(data) > limit {
		panic(Faultf(Crashed, "it passed a value larger than the limit of %d MiB", limit>>20))
	}
	return data
}

func (in *instance) tag(address uint32) byte { return in.view(address, 1)[0] }

func (in *instance) list(address uint32) []byte {
	pair := in.view(address, 8)
	return limited(in.view(le.Uint32(pair), le.Uint32(pair[4:])), MaxMessage)
}

// option returns an option<string>, and whether it is some.
func (in *instance) option(address uint32) ([]byte, bool) {
	if in.tag(address) == 0 {
		return nil, false
	}
	return in.list(address + 4), true
}

// alloc copies data into memory that the guest allocates and then owns.
func (in *instance) alloc(data []byte, align uint64) uint32 {
	address := in.call("cabi_realloc", 0, 0, align, uint64(len(data)))
	copy(in.view(address, uint32(len(data))), data)
	return address
}

func (in *instance) putTag(address uint32, tag byte) { in.view(address, 1)[0] = tag }

func (in *instance) putPair(address, first, second uint32) {
	pair := in.view(address, 8)
	le.PutUint32(pair, first)
	le.PutUint32(pair[4:], second)
}

func (in *instance) putList(address uint32, data []byte) {
	in.putPair(address, in.alloc(data, 1), uint32(len(data)))
}

// putTagged stores some string, or the string of a failed result.
func (in *instance) putTagged(address uint32, data []byte) {
	in.putTag(address, 1)
	in.putList(address+4, data)
}
