package component

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
)

var errDamaged = errors.New("it is damaged or cut short; download or build it again")

// A reader takes values off WebAssembly's binary format. After a fault it
// returns zeros, so that its user need look at err only once.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, err
	}
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) number() uint32 {
	n, width := binary.Uvarint(r.rest)
	if width <= 0 || n > math.MaxUint32 {
		r.fail(errDamaged)
		return 0
	}
	r.rest = r.rest[width:]
	return uint32(n)
}

func (r *reader) vector() []byte { return r.take(r.number()) }

func (r *reader) take(n uint32) (taken []byte) {
	if uint64(n) > uint64(len(r.rest)) {
		r.fail(errDamaged)
		return nil
	}
	taken, r.rest = r.rest[:n:n], r.rest[n:]
	return taken
}

// count returns the encoded length of the list that comes next, and leaves it unread.
func (r *reader) count() []byte {
	ahead := *r
	return appendNumber(nil, ahead.number())
}

// items yields the index of each item of a list, for the loop's body to read it.
func (r *reader) items() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := range r.number() {
			if r.err != nil || !yield(i) {
				return
			}
		}
	}
}

// sections yields each section's id and body. A fault in a body becomes r's.
func (r *reader) sections() iter.Seq2[byte, *reader] {
	return func(yield func(byte, *reader) bool) {
		for len(r.rest) > 0 {
			id := r.byte()
			body := &reader{rest: r.vector()}
			if r.err != nil || !yield(id, body) {
				return
			}
			if body.err != nil {
				r.fail(body.err)
			}
		}
	}
}
