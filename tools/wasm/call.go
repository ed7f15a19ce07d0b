package wasm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

// A sandbox is an installed tool with all that bounds it.
type sandbox struct {
	record
	store    *Store
	settings Settings
	client   func() (*http.Client, error)
	recent   requestLog
}

func newSandbox(store *Store, r record, set Settings) *sandbox {
	return &sandbox{
		record: r, store: store, settings: set,
		client: sync.OnceValues(httpx.Guard{Allow: set.PrivateHosts}.Client), recent: requestLog{file: store.requestsFile(r.Name)},
	}
}

func (s *Store) tool(name string) tools.Tool {
	r, err := s.read(name)
	set, wrong := s.settings(name)
	box := newSandbox(s, r, set)
	t := tools.Tool{Name: name, Description: r.Description, Schema: box.offeredSchema(), Source: s.recordFile(name), NeedsApproval: tools.Always}
	_, missing := box.checkedSecrets()
	if err := cmp.Or(err, wrong, missing); err != nil {
		t.Unavailable = err.Error()
		return t
	}
	// The tool's own limit starts once it is loaded, so that a lost cache is no failure.
	t.Func, t.Timeout, t.Revision = box.execute, loadTimeout+box.settings.Timeout, r.SHA256
	return t
}

// A call is the host's side of one run of a guest.
type call struct {
	*sandbox
	secrets  map[string]string
	masked   []string // the secrets, in each form in which they are sent
	requests int
	refusals []string
}

func (b *sandbox) execute(ctx context.Context, args json.RawMessage) (tools.Output, error) {
	secrets, err := b.checkedSecrets()
	if err != nil {
		return tools.Output{}, fmt.Errorf("%s cannot be used: %w", b.Name, err)
	}
	c := &call{sandbox: b, secrets: secrets, masked: b.Grants.wireForms(secrets)}
	params, callContext, err := b.request(args)
	if err != nil {
		return tools.Output{}, fmt.Errorf("the context in the settings of %s: %w", b.Name, err)
	}
	request := worker.Message{Kind: worker.Execute, Body: params, Text: string(callContext)}
	switch reply, err := c.run(ctx, b.store.codeFile(b.record), request); {
	case ctx.Err() != nil:
		return tools.Output{}, ctx.Err()
	case err != nil:
		return tools.Output{}, errors.New(c.report(fmt.Sprintf("%s was stopped: %v", b.Name, err)))
	case reply.Fault != nil:
		return tools.Output{}, errors.New(c.report(reply.Fault.Message))
	default:
		return tools.Output{Text: c.report(string(reply.Body))}, nil
	}
}

// run has a fresh instance of the code in file answer a request.
func (c *call) run(ctx context.Context, file string, request worker.Message) (worker.Message, error) {
	p, err := c.store.workers.get(ctx, worker.Setup{
		File: file, Digest: c.SHA256, CacheDir: c.store.cacheDir(c.record),
		Memory: int64(c.settings.MemoryMiB) << 20, Logs: c.store.Log != nil,
	})
	if err != nil {
		return worker.Message{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.settings.Timeout, fmt.Errorf("it did not finish within %v (timeout in its settings)", c.settings.Timeout))
	defer cancel()
	reply, err := p.ask(ctx, request, c.serve)
	if err == nil && request.Kind == worker.Execute {
		c.store.workers.put(p)
	} else {
		p.Stop()
	}
	return reply, err
}

func (c *call) serve(ctx context.Context, m worker.Message) (worker.Message, error) {
	reply := worker.Message{Kind: worker.Reply}
	switch m.Kind {
	case worker.Log:
		c.log("%s", m.Text)
		return m, nil
	case worker.Secret:
		if c.secrets[m.Text] == "" || !c.Grants.namesSecret(m.Text) {
			reply.Fault = worker.Faultf(worker.NeedsAuth, "not set")
		}
	case worker.Read:
		reply.Body, reply.Fault = c.readFile(m.Text)
	case worker.Fetch:
		// Refused ones count too, or a guest that ignores errors would spin until its deadline.
		if c.requests++; c.requests > c.settings.MaxRequests {
			return reply, fmt.Errorf("it made more than %d requests in one call (max_requests in its settings)", c.settings.MaxRequests)
		}
		reply.HTTP, reply.Body, reply.Fault = c.fetch(ctx, m.HTTP, m.Body)
	}
	if f := reply.Fault; f != nil && m.Kind != worker.Secret {
		f.Message = text.Line(c.mask(f.Message), 1000)
		c.log("%s", f.Message)
		if refused := f.Cause == worker.Denied || f.Cause == worker.TooLarge; refused && len(c.refusals) < 3 && !slices.Contains(c.refusals, f.Message) {
			c.refusals = append(c.refusals, f.Message)
		}
	}
	return reply, nil
}

// refuse returns the fault for something that is not granted.
func refuse(format string, args ...any) *worker.Fault {
	return worker.Faultf(worker.Denied, "the sandbox refused "+format, args...)
}

// report masks what the guest said, and adds the refusals that it kept quiet about.
func (c *call) report(said string) string {
	said = c.mask(said)
	for _, refusal := range c.refusals {
		if !strings.Contains(said, refusal) {
			said += "\n[" + refusal + "]"
		}
	}
	return said
}

func (c *call) mask(s string) string { return text.Redact(s, c.masked...) }

func (c *call) log(format string, args ...any) {
	if c.store.Log != nil {
		c.store.Log(c.Name, strings.TrimSpace(text.Clean(c.mask(fmt.Sprintf(format, args...)))))
	}
}
