package worker

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// MaxMessage is the most bytes that pass between a guest and its host at once.
const MaxMessage = 64 << 20

// ErrTooLarge is returned for a message that passes [MaxMessage].
var ErrTooLarge = errors.New("it sent a message larger than the limit of 64 MiB")

// A Kind says what a [Message] is for.
type Kind string

// The parent sends Load once, and then Describe or Execute any number of times.
// The worker answers each with a Reply, and until then may make requests of its
// own. The parent answers those with a Reply too, all but Log.
const (
	Load     Kind = "load"     // Setup
	Describe Kind = "describe" // → Text is the description and Body the schema
	Execute  Kind = "execute"  // Body is the arguments and Text the context → Body

	Log    Kind = "log"    // Text
	Fetch  Kind = "fetch"  // HTTP and Body → HTTP and Body
	Read   Kind = "read"   // Text is a path → Body
	Secret Kind = "secret" // Text is a name → no Fault if it is set

	Reply Kind = "reply"
)

// A Message goes from the parent to the worker, or back.
type Message struct {
	Kind  Kind
	Text  string `json:",omitzero"`
	Setup *Setup `json:",omitzero"`
	HTTP  HTTP   `json:",omitzero"`
	Fault *Fault `json:",omitzero"`
	Body  []byte `json:"-"` // follows the JSON as it is
}

// Setup is what a worker is to run.
type Setup struct {
	File     string
	Digest   string // the file's SHA-256, in hex
	CacheDir string // for this file alone; empty for none
	Memory   int64  // bytes
	Logs     bool   // the parent wants Log messages
}

// HTTP is the head of a request or a response.
type HTTP struct {
	Method, URL string
	Timeout     time.Duration
	Status      int
	Headers     string // a JSON object
}

// A Fault is a Reply's bad news.
type Fault struct {
	Cause   Cause
	Message string
	Sent    bool // the request may have reached the server
}

func (f *Fault) Error() string { return f.Message }

// A Cause is a case of the interface's error-kind, in its order.
type Cause byte

// The causes.
const (
	NeedsAuth Cause = iota
	BadInput
	TooLarge
	Crashed // the guest trapped or passed a limit, and its worker is spent
	Denied
	Unreachable
	Failed
)

func (c Cause) String() string {
	names := [...]string{"auth-required", "input", "output-too-large", "executor", "network-denied", "client", "operation-failed"}
	return names[min(c, Failed)]
}

// Faultf returns a fault with a formatted message.
func Faultf(cause Cause, format string, args ...any) *Fault {
	return &Fault{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// A Pipe carries messages, each as two lengths, its JSON and its body.
type Pipe struct {
	r *bufio.Reader
	w *bufio.Writer
}

// greeting marks where a worker's messages start: a package that was initialised
// before this one may have printed something.
const greeting = "go-agent worker 1\x00"

// Connect returns the parent's end of the pipe, once the worker has greeted it.
func Connect(r io.Reader, w io.Writer) (*Pipe, error) {
	p := &Pipe{bufio.NewReader(r), bufio.NewWriter(w)}
	for {
		switch line, err := p.r.ReadSlice(0); {
		case string(line) == greeting:
			return p, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

// Send writes one message.
func (p *Pipe) Send(m Message) error {
	head, err := json.Marshal(m)
	if err != nil {
		return err
	}
	sizes := le.AppendUint32(le.AppendUint32(nil, uint32(len(head))), uint32(len(m.Body)))
	for _, part := range [][]byte{sizes, head, m.Body} {
		_, _ = p.w.Write(part) // Flush reports a failure
	}
	return p.w.Flush()
}

// Receive reads one message.
func (p *Pipe) Receive() (m Message, err error) {
	var sizes [8]byte
	if _, err := io.ReadFull(p.r, sizes[:]); err != nil {
		return m, err
	}
	head, body := le.Uint32(sizes[:]), le.Uint32(sizes[4:])
	if max(head, body) > MaxMessage {
		return m, ErrTooLarge
	}
	data := make([]byte, head+body)
	if _, err := io.ReadFull(p.r, data); err != nil {
		return m, err
	}
	m.Body = data[head:]
	err = json.Unmarshal(data[:head], &m)
	return m, err
}

var le = binary.LittleEndian
