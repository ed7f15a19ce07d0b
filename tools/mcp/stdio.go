package mcp

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A stdio is the connection to a command. The SDK's own would find each message's
// end again, on a goroutine of its own, and then decode the message twice.
type stdio struct {
	from *wire

	writing sync.Mutex
	to      io.WriteCloser
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) { return s, nil }

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	frame, err := s.from.frame()
	if err != nil {
		return nil, err
	}
	return jsonrpc.DecodeMessage(frame)
}

func (s *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err = s.to.Write(append(line, '\n'))
	return err
}

func (s *stdio) Close() error { return errors.Join(s.from.Close(), s.to.Close()) }
