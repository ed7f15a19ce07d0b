package mcp

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainFor is how long requests may go on after the input has ended.
const drainFor = 5 * time.Second

// A drainer answers the requests that came before the end of its input, as from
// a pipe. The SDK alone would drop them.
type drainer struct {
	sdk.Transport
	sdk.Connection
	caller   context.Context
	open     atomic.Int64
	answered chan struct{}
}

func drain(ctx context.Context, t sdk.Transport) sdk.Transport {
	return &drainer{Transport: t, caller: ctx, answered: make(chan struct{}, 1)}
}

func (d *drainer) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	d.Connection, err = d.Transport.Connect(ctx)
	return d, err
}

func (d *drainer) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(ctx)
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
		d.open.Add(1)
	}
	if errors.Is(err, io.EOF) {
		waiting, cancel := context.WithTimeout(d.caller, drainFor)
		defer cancel()
		for d.open.Load() > 0 && waiting.Err() == nil {
			select {
			case <-d.answered:
			case <-waiting.Done():
			}
		}
	}
	return message, err
}

func (d *drainer) Write(ctx context.Context, message jsonrpc.Message) error {
	err := d.Connection.Write(ctx, message)
	if _, ok := message.(*jsonrpc.Response); ok {
		d.open.Add(-1)
		nudge(d.answered)
	}
	return err
}

// nudge wakes the reader of a channel with room for one, and never waits.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
