package mcp

import (
	"crypto/rand"
	"encoding/base64"
	"sync"
	"time"
)

// A shelf holds images while their message passes through the SDK, which would
// copy each of them a dozen times.
type shelf struct{ held sync.Map }

// put swaps base64 for the base64 of a ticket. What it cannot read it leaves to the SDK.
func (s *shelf) put(encoded []byte) []byte {
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return encoded
	}
	ticket := rand.Text()
	s.held.Store(ticket, data)
	time.AfterFunc(time.Minute, func() { s.held.Delete(ticket) }) // its call may have been cancelled
	return base64.StdEncoding.AppendEncode(nil, []byte(ticket))
}

// take returns what a ticket stands for, and other data as it is.
func (s *shelf) take(data []byte) []byte {
	if held, ok := s.held.LoadAndDelete(string(data)); ok {
		data, _ = held.([]byte)
	}
	return data
}
