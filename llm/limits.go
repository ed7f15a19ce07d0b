package llm

import (
	"fmt"

	"github.com/goagent/go-agent/internal/retry"
	"github.com/goagent/go-agent/internal/text"
)

// What a server may send, set far above what any model writes.
const (
	maxFrame     = 32 << 20 // one event, or a body that is not a stream
	maxReply     = 16 << 20 // text, thinking and calls together
	maxArguments = 8 << 20  // of one call; as tools.MaxArguments, which a test holds it to
	maxCalls     = 512      // in one reply
	maxErrorBody = 1 << 20
)

func tooLarge(what string, limit int) error {
	return retry.Stop(incomplete("%s passed the limit of %s", what, text.Size(limit)))
}

func tooManyCalls() error {
	return retry.Stop(incomplete("it passed the limit of %d tool calls", maxCalls))
}

func incomplete(why string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrIncomplete, fmt.Errorf(why, args...))
}
