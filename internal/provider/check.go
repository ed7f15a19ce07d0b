package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/httpx"
	"github.com/goagent/go-agent/llm"
)

const checkTimeout = 5 * time.Minute // a local server may first have to load the model

// A Verdict says how well one thing works.
type Verdict string

// The verdicts. Only Failed keeps the agent from doing its job.
const (
	Works   Verdict = "ok"
	Limited Verdict = "limited"
	Failed  Verdict = "failed"
)

// A Finding is one result of [Client.Check], in plain words.
type Finding struct {
	Subject string // connection, key, model, streaming, tool call or parallel calls
	Verdict Verdict
	Detail  string // what happened and what to do, as far as Err does not say
	Err     error  // of the request, if it failed
}

// String returns the finding as a row of a table, with the error beneath it.
func (f Finding) String() string {
	lead, detail := fmt.Sprintf("%-16s%-9s", f.Subject, f.Verdict), f.Detail
	if f.Err != nil {
		detail = strings.TrimSpace(detail + "\n" + f.Err.Error())
	}
	return lead + strings.ReplaceAll(detail, "\n", "\n"+strings.Repeat(" ", len(lead)))
}

// Check tries the key, streaming, a tool call and parallel calls, with up to four
// short requests. It ends at the first failure, and sends no more once the caller stops.
func (c *Client) Check(ctx context.Context) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		base, cfg := cmp.Or(c.cfg.HTTPClient, httpx.Client()), c.cfg
		t := &trial{transport: base.Transport}
		cfg.HTTPClient = &http.Client{Transport: t, CheckRedirect: base.CheckRedirect}
		t.client = &Client{llm.New(cfg), c.Listed, c.Guessed, c.conn, cfg}
		t.client.Forget() // the server may just have been mended
		for _, step := range []func(context.Context) Finding{t.key, t.streaming, t.toolCall, t.parallelCalls} {
			f := step(ctx)
			f.Detail, t.notices = strings.Join(append([]string{f.Detail}, t.notices...), "\n"), nil
			if !yield(f) || f.Verdict == Failed {
				return
			}
		}
	}
}

// A trial is the state of one check. It is also the transport, because the client
// hides whether a reply was streamed.
type trial struct {
	client    *Client
	transport http.RoundTripper
	last      *firstByte
	notices   []string
}

func (t *trial) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.transport.RoundTrip(req)
	if err == nil {
		t.last = &firstByte{ReadCloser: resp.Body}
		resp.Body = t.last
	}
	return resp, err
}

type firstByte struct {
	io.ReadCloser
	value byte
}

func (b *firstByte) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if seen := bytes.TrimLeft(p[:n], " \t\r\n\uFEFF"); b.value == 0 && len(seen) > 0 {
		b.value = seen[0]
	}
	return n, err
}

func (t *trial) ask(ctx context.Context, tools []llm.Tool, messages ...llm.Message) (reply llm.Message, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, fmt.Errorf("no whole reply after %v", checkTimeout))
	defer cancel()
	for ev, err := range t.client.Stream(ctx, llm.Request{Messages: messages, Tools: tools, Buffered: true}) {
		if err != nil {
			return reply, cmp.Or(context.Cause(ctx), err)
		}
		switch ev := ev.(type) {
		case llm.Notice:
			t.notices = append(t.notices, ev.Text)
		case llm.Done:
			reply = ev.Message
		}
	}
	return reply, nil
}

func (t *trial) key(ctx context.Context) Finding {
	_, err := t.ask(ctx, nil, llm.User("Say hello in five words."))
	switch {
	case err != nil:
		return Failure(err)
	case t.client.cfg.APIKey == "":
		return Finding{Subject: "key", Verdict: Works, Detail: "none is needed"}
	}
	return Finding{Subject: "key", Verdict: Works, Detail: "the key from " + t.client.conn.KeySource() + " works"}
}

// Failure is the finding for the error of a first request.
func Failure(err error) Finding {
	subject, detail := "connection", "a plain request got no answer; -v shows the exchange"
	switch {
	case errors.Is(err, llm.ErrAuth):
		subject, detail = "key", ""
	case errors.Is(err, llm.ErrQuota):
		subject, detail = "key", "add credit, or use another key"
	case errors.Is(err, llm.ErrNoModel):
		subject, detail = "model", ""
	}
	return Finding{subject, Failed, detail, err}
}

// Finding judges a provider by its answer to a request for its models.
func (l Listing) Finding() Finding {
	name := l.Provider.Name
	_, answered := errors.AsType[*llm.Error](l.Err)
	switch {
	case l.Err == nil:
		return Finding{"provider", Works, name + " lists its models", nil}
	case answered && !errors.Is(l.Err, llm.ErrAuth) && !errors.Is(l.Err, llm.ErrQuota): // many have no list
		return Finding{"provider", Limited, fmt.Sprintf("%s gives no list of models; 'agent provider test %[1]s' tries one", name), nil}
	}
	return Finding{"provider", Failed, fmt.Sprintf("cannot ask %s for its models", name), l.Err}
}

func (t *trial) streaming(context.Context) Finding {
	if t.last.value == '{' || t.last.value == '[' {
		return Finding{Subject: "streaming", Verdict: Limited,
			Detail: "the server sends whole replies, so answers appear only at the end; turn streaming on in the server or its gateway"}
	}
	return Finding{Subject: "streaming", Verdict: Works, Detail: "replies arrive as they are written"}
}

func weatherTool() []llm.Tool {
	return []llm.Tool{{Name: "get_weather", Description: "Get the current weather in one city.",
		Schema: json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`)}}
}

func (t *trial) toolCall(ctx context.Context) Finding {
	f := Finding{Subject: "tool call", Verdict: Failed}
	question := llm.User("Use get_weather to find the weather in Paris.")
	reply, err := t.ask(ctx, weatherTool(), question)
	switch {
	case err != nil:
		f.Detail, f.Err = "a request with a tool failed; "+t.toolAdvice(), err
	case len(reply.Calls) == 0:
		f.Detail = "the model answered without calling the tool; " + t.toolAdvice()
	case slices.ContainsFunc(reply.Calls, func(call llm.Call) bool { return call.Malformed != "" }):
		f.Detail = "the model's arguments were not JSON; " + t.toolAdvice()
	default:
		history := []llm.Message{question, reply}
		for _, call := range reply.Calls {
			history = append(history, llm.Message{Role: llm.RoleTool, CallID: call.ID, Text: "17 °C and dry"})
		}
		f.Detail = "the provider refused the tool's result; " + t.toolAdvice()
		if _, f.Err = t.ask(ctx, weatherTool(), history...); f.Err == nil {
			f.Verdict, f.Detail = Works, "the model called a tool and took its result"
		}
	}
	return f
}

func (t *trial) toolAdvice() string {
	server := map[string]string{
		"llamacpp": "start llama-server with --jinja, ",
		"vllm":     "start vLLM with --enable-auto-tool-choice --tool-call-parser NAME, ",
	}
	return server[t.client.conn.Name] + "choose a model that supports tools, or pass --no-tools"
}

func (t *trial) parallelCalls(ctx context.Context) Finding {
	reply, err := t.ask(ctx, weatherTool(), llm.User("Find the weather in Paris and in Tokyo. Call get_weather for both cities at once, in parallel."))
	if len(reply.Calls) > 1 {
		return Finding{Subject: "parallel calls", Verdict: Works, Detail: fmt.Sprintf("the model made %d calls in one reply", len(reply.Calls))}
	}
	return Finding{Subject: "parallel calls", Verdict: Limited, Err: err,
		Detail: "the model did not make two calls in one reply; tools still work, a round for each call, and another model may be quicker"}
}
