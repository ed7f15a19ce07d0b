package mcp

import (
	"bytes"

	"github.com/goagent/go-agent/tools"
)

const (
	// maxString leaves more than a model gets, even if every byte is a \u escape.
	maxString = 8 * tools.MaxResult
	// maxContainer leaves room for the other fields of a block with a long text.
	maxContainer = maxString + tools.MaxResult
	// maxBinary is the base64 of all the images of a result.
	maxBinary = (maxImageBytes + 2) / 3 * 4
	maxDepth  = 1000

	// sectionDepth is that of the parts of a result, such as its content.
	sectionDepth = 3
	cutBlock     = `,{"type":"text","text":"[Cut: the result goes on. Ask for less to see the rest.]"}`
	// notAnImage stands for base64 that is too long, as half an image is of no use.
	notAnImage = "AAAA"
)

// A shortener copies a message as it arrives, and drops the end of each string,
// list and object that is longer than anything that we could use. What is left is
// still JSON. A list of tools is kept whole.
type shortener struct {
	out  bytes.Buffer
	open []int // for each open list and object, the size at its start

	inString bool
	start    int    // of the string in out
	escape   int    // bytes left of an escape sequence; -1 after its backslash
	last     []byte // the string before, which may be a key
	section  string // the key of the part of the result that is being read

	shelf    *shelf
	inBinary bool
	shelved  int // bytes of base64 accepted
	binary   int // those of them that are still in out

	cutString bool
	cutDepth  int // of the list or object whose end is being dropped, or 0
}

// size does not count images, which have a limit of their own.
func (s *shortener) size() int { return s.out.Len() - s.binary }

// write reports whether the message is still within the limits.
func (s *shortener) write(chunk []byte) bool {
	if s.out.Len() > maxMessage/8 && s.out.Cap() < maxMessage {
		// Untouched memory costs nothing, while doubling would leave copies behind.
		s.out = *bytes.NewBuffer(append(make([]byte, 0, maxMessage+2*len(chunk)), s.out.Bytes()...))
	}
	for _, b := range chunk {
		if s.inString {
			s.inside(b)
		} else {
			s.outside(b)
		}
		if !s.cutString && s.cutDepth == 0 {
			s.out.WriteByte(b)
		}
	}
	return s.out.Len() <= maxMessage && len(s.open) <= maxDepth
}

// inside takes a byte of a string.
func (s *shortener) inside(b byte) {
	switch {
	case s.escape < 0 && b == 'u':
		s.escape = 4
	case s.escape != 0:
		s.escape = max(0, s.escape-1)
	case b == '"':
		s.endString()
	default:
		limit := maxString
		if s.inBinary {
			limit = maxBinary - s.shelved
		}
		s.cutString = s.out.Len()-s.start >= limit
		if b == '\\' {
			s.escape = -1
		}
	}
}

func (s *shortener) endString() {
	if s.cutDepth == 0 {
		if s.last = s.out.Bytes()[s.start:]; s.inBinary {
			s.shelve()
		}
	}
	s.inString, s.cutString = false, false
}

// shelve takes the base64 that has just ended out of the message.
func (s *shortener) shelve() {
	standIn := []byte(notAnImage)
	if !s.cutString {
		s.shelved += len(s.last)
		standIn = s.shelf.put(s.last)
	}
	s.out.Truncate(s.start)
	s.out.Write(standIn)
	if s.last = nil; len(standIn) > tools.MaxResult { // it has escapes, so it stays
		s.binary += len(standIn)
	}
}

// outside takes a byte between strings.
func (s *shortener) outside(b byte) {
	switch depth := len(s.open); b {
	case '"':
		s.inString, s.start = true, s.out.Len()+1
		s.inBinary = s.section == "content" && (string(s.last) == "data" || string(s.last) == "blob")
	case '{', '[':
		if s.open = append(s.open, s.size()); len(s.open) == sectionDepth {
			s.section = string(s.last)
		}
		s.last = nil
	case '}', ']':
		if s.open = s.open[:max(0, depth-1)]; depth == s.cutDepth {
			s.cutDepth = 0
		}
	case ',':
		s.last = nil
		if s.cutDepth > 0 || depth < sectionDepth || s.section == "tools" || s.size()-s.open[depth-1] <= maxContainer {
			return
		}
		if s.cutDepth = depth; depth == sectionDepth && s.section == "content" {
			s.out.WriteString(cutBlock)
		}
	}
}
