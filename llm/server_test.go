package llm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/llm"
)

const key = "sk-test-0123456789abcdef"

// A server stands in for the network, so that synctest can pass the time.
type server struct {
	answer   func(n int, req gjson.Result) answer
	requests []gjson.Result
	last     *http.Request
}

type answer struct {
	status int
	header http.Header
	parts  []string                                     // each arrives in a read of its own
	then   func(context.Context) (more string, _ error) // after the parts; by default, the end
}

func (s *server) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body)
	}
	s.requests, s.last = append(s.requests, gjson.ParseBytes(body)), req
	a := s.answer(len(s.requests)-1, gjson.ParseBytes(body))
	return &http.Response{StatusCode: max(a.status, 200), ProtoMajor: 1, Header: a.header, Body: io.NopCloser(&source{ctx: req.Context(), answer: a})}, nil
}

type source struct {
	ctx context.Context
	answer
	part string
}

func (s *source) Read(p []byte) (n int, err error) {
	for s.part == "" && err == nil {
		switch {
		case len(s.parts) > 0:
			s.part, s.parts = s.parts[0], s.parts[1:]
		case s.then == nil:
			err = io.EOF
		default:
			s.part, err = s.then(s.ctx)
		}
	}
	n = copy(p, s.part)
	s.part = s.part[n:]
	return n, err
}

func (s *server) client(cfg llm.Config) *llm.Client {
	if cfg.BaseURL == "" {
		cfg.BaseURL = "http://llm.test/v1"
	}
	if cfg.Model == "" {
		cfg.Model = "m"
	}
	cfg.APIKey, cfg.HTTPClient = key, &http.Client{Transport: s}
	return llm.New(cfg)
}

func (s *server) sent() gjson.Result { return s.requests[len(s.requests)-1] }

// serve gives the answers in turn, and repeats the last.
func serve(answers ...answer) *server {
	return &server{answer: func(n int, _ gjson.Result) answer { return answers[min(n, len(answers)-1)] }}
}

func body(parts ...string) answer            { return answer{parts: parts} }
func refusal(status int, body string) answer { return answer{status: status, parts: []string{body}} }

func quote(s string) string {
	b, _ := json.Marshal(s)
	return string(b)
}

func message(s string) string { return `{"error":{"message":` + quote(s) + `}}` }
func data(json string) string { return "data: " + json + "\n\n" }
func delta(d string) string   { return data(`{"choices":[{"index":0,"delta":` + d + `}]}`) }
func content(s string) string { return delta(`{"content":` + quote(s) + `}`) }
func finish(reason string) string {
	return data(`{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`)
}

const done = "data: [DONE]\n\n"

func says(s string) answer { return body(content(s), finish("stop"), done) }

// piece is a call's delta. A negative index is left out.
func piece(index int, id, name, args string) string {
	label := ""
	if index >= 0 {
		label = fmt.Sprintf(`"index":%d,`, index)
	}
	return delta(fmt.Sprintf(`{"tool_calls":[{%s"id":%q,"function":{"name":%q,"arguments":%s}}]}`, label, id, name, quote(args)))
}

var testTools = []llm.Tool{
	{Name: "get_weather", Schema: []byte(`{"type":"object","properties":{"city":{"type":"string"},"days":{"type":"integer","minimum":1}}}`)},
	{Name: "get_time", Schema: []byte(`{"type":"object"}`)},
}

func question() llm.Request {
	return llm.Request{Messages: []llm.Message{llm.User("hi")}, Tools: testTools}
}

// An outcome is all that one Stream yielded.
type outcome struct {
	llm.Done
	text, thinking string
	notices        []string
	retries        []llm.Retry
	err            error
}

func ask(model llm.Model, req llm.Request) (o outcome) {
	var text, thinking strings.Builder
	for ev, err := range model.Stream(context.Background(), req) {
		switch ev := ev.(type) {
		case llm.Text:
			text.WriteString(ev.Delta)
		case llm.Thinking:
			thinking.WriteString(ev.Delta)
		case llm.Notice:
			o.notices = append(o.notices, ev.Text)
		case llm.Retry:
			text.Reset()
			thinking.Reset()
			o.retries = append(o.retries, ev)
		case llm.Done:
			o.Done = ev
		}
		o.err = err
	}
	o.text, o.thinking = text.String(), thinking.String()
	return o
}

// calls writes each call as name(args), or name!(args) if they were malformed.
func (o outcome) calls() string {
	var all []string
	for _, c := range o.Message.Calls {
		if c.Malformed != "" {
			all = append(all, c.Name+"!("+c.Malformed+")")
		} else {
			all = append(all, c.Name+"("+string(c.Args)+")")
		}
	}
	return strings.Join(all, " ")
}
