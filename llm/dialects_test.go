package llm_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

const lastWord = "Mild and dry, 17 °C."

// TestDialects runs the whole loop against each file in testdata/dialects.
func TestDialects(t *testing.T) {
	paths, _ := filepath.Glob("testdata/dialects/*.json")
	if len(paths) == 0 {
		t.Fatal("no dialects")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			file, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			synctest.Test(t, func(t *testing.T) {
				r := &replay{t: t, dialect: gjson.Parse(strings.ReplaceAll(string(file), "$KEY", key))}
				r.run()
				var faults []string
				for _, expected := range r.dialect.Get("expect").Array() {
					if faults = r.judge(expected); len(faults) == 0 {
						return
					}
				}
				t.Errorf("%s\n%s\nanswer %q, told %q", r.dialect.Get("why"), strings.Join(faults, "\n"), r.answer, r.told)
			})
		})
	}
}

type replay struct {
	t       *testing.T
	dialect gjson.Result
	replies []gjson.Result

	accepted     []gjson.Result
	times        []time.Time
	ran          [][]string
	answer, told string
	failed       bool
}

func (r *replay) run() {
	type place struct {
		City  string `json:"city"`
		Days  int    `json:"days,omitempty"`
		Units string `json:"units,omitempty"`
	}
	weather := func(name string) tools.Tool {
		return tools.New(name, "Weather.", func(_ context.Context, in place) (string, error) {
			r.ran = append(r.ran, []string{name, in.City})
			return "17 °C", nil
		})
	}
	clock := tools.New("get_time", "Time.", func(context.Context, struct{}) (string, error) {
		r.ran = append(r.ran, []string{"get_time"})
		return "12:00", nil
	})
	r.replies = append(r.dialect.Get("replies").Array(), gjson.Parse(`{"stream":["`+lastWord+`"],"finish":"stop"}`))
	a := agent.Agent{
		Model:    (&server{answer: r.reply}).client(llm.Config{Model: r.dialect.Get("model").Str, Temperature: new(0.2), MaxTokens: 500}),
		Tools:    tools.NewRegistry(weather("get_weather"), weather("get_forecast"), clock),
		Buffered: true,
	}
	for ev, err := range a.Run(r.t.Context(), []llm.Message{llm.User("What is the weather like?")}) {
		switch ev := ev.(type) {
		case agent.Message:
			r.answer = ev.Message.Text
		case agent.Notice:
			r.told += ev.Text
		case agent.Retry:
			r.told += ev.Cause.Error()
		case nil:
			r.answer, r.told, r.failed = "", r.told+err.Error(), true
		}
	}
}

func (r *replay) reply(n int, req gjson.Result) answer {
	checkHistory(r.t, req)
	for _, rule := range r.dialect.Get("refuse").Array() {
		if matches(rule.Get("if"), req) && (!rule.Get("unless").Exists() || !matches(rule.Get("unless"), req)) {
			return render(rule, n)
		}
	}
	results := func(req gjson.Result) int { return len(req.Get(`messages.#(role=="tool")#`).Array()) }
	if len(r.accepted) > 0 && len(r.replies) > 1 && (r.replies[0].Get("once").Bool() || results(req) > results(r.accepted[len(r.accepted)-1])) {
		r.replies = r.replies[1:]
	}
	r.accepted, r.times = append(r.accepted, req), append(r.times, time.Now())
	return render(r.replies[0], n)
}

func render(reply gjson.Result, n int) answer {
	a := answer{status: int(reply.Get("status").Int()), header: http.Header{}}
	for name, value := range reply.Get("headers").Map() {
		a.header.Set(name, value.Str)
	}
	if call := reply.Get("call").Array(); len(call) > 0 {
		return body(piece(0, fmt.Sprintf("call%05d", n), call[0].Str, call[1].Raw), finish("tool_calls"), done)
	}
	if plain := reply.Get("body"); plain.Exists() {
		a.parts = []string{plain.String()}
		return a
	}
	for _, event := range reply.Get("stream").Array() {
		switch line := event.Get("@ugly").Raw; {
		case event.Type == gjson.String:
			a.parts = append(a.parts, content(event.Str))
		case event.Get("raw").Exists():
			a.parts = append(a.parts, strings.Repeat(event.Get("raw").Str+"\n\n", max(1, int(event.Get("times").Int()))))
		case event.Get("choices").Exists():
			a.parts = append(a.parts, data(line))
		default:
			a.parts = append(a.parts, delta(line))
		}
	}
	if reason := reply.Get("finish"); reason.Exists() {
		a.parts = append(a.parts, finish(reason.Str))
	}
	switch reply.Get("end").Str {
	case "":
		a.parts = append(a.parts, done)
	case "drop":
		a.then = func(context.Context) (string, error) { return "", io.ErrUnexpectedEOF }
	}
	framing := strings.NewReplacer("data: ", cmp.Or(reply.Get("prefix").Str, "data: "), "\n", cmp.Or(reply.Get("eol").Str, "\n"))
	for i, part := range a.parts {
		a.parts[i] = framing.Replace(part)
	}
	return a
}

func (r *replay) judge(expected gjson.Result) (faults []string) {
	want := func(ok bool, format string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	want(r.failed == expected.Get("fails").Bool(), "failed is %v", r.failed)
	answer := cmp.Or(expected.Get("answer").Str, lastWord)
	want(r.failed || strings.Count(strings.Join(strings.Fields(r.answer), " "), answer) == 1, "the answer lacks %q", answer)
	want(fmt.Sprint(r.ran) == fmt.Sprint(gjson.Parse(cmp.Or(expected.Get("ran").Raw, "[]")).Value()), "ran %v", r.ran)
	want(regexp.MustCompile("(?i)"+expected.Get("stderr").Str).MatchString(r.told), "not told %s", expected.Get("stderr"))
	want(!strings.Contains(r.told, key), "the key shows")
	for _, s := range expected.Get("not_stdout").Array() {
		want(!strings.Contains(r.answer, s.Str), "the answer shows %s", s)
	}
	for _, s := range expected.Get("not_stderr").Array() {
		want(!strings.Contains(r.told, s.Str), "told %s", s)
	}
	for _, pattern := range expected.Get("sent").Array() {
		want(matches(pattern, r.accepted[len(r.accepted)-1]), "the last request lacks %s", pattern)
	}
	want(len(r.accepted) <= int(cmp.Or(expected.Get("max_requests").Int(), 20)), "%d requests", len(r.accepted))
	if wait := expected.Get("min_wait"); wait.Exists() {
		want(r.times[1].Sub(r.times[0]).Seconds() >= wait.Num, "retried too soon")
	}
	return faults
}

// matches searches a request written as sorted lines such as messages.0.role=user.
func matches(pattern, req gjson.Result) bool {
	return regexp.MustCompile("(?m)" + pattern.Str).MatchString(strings.Join(flatten("", req), "\n"))
}

func flatten(path string, v gjson.Result) (lines []string) {
	if v.IsArray() {
		for i, item := range v.Array() {
			lines = append(lines, flatten(fmt.Sprint(path, i, "."), item)...)
		}
	} else if fields := v.Map(); v.IsObject() {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			lines = append(lines, flatten(path+name+".", fields[name])...)
		}
	}
	if lines == nil {
		return []string{strings.TrimSuffix(path, ".") + "=" + strings.ReplaceAll(v.String(), "\n", `\n`)}
	}
	return lines
}

// checkHistory holds a request to what the strictest providers demand of calls.
func checkHistory(t *testing.T, req gjson.Result) {
	t.Helper()
	seen := map[string]bool{"": true}
	var waiting []string
	for _, m := range req.Get("messages").Array() {
		if m.Get("role").Str == "tool" {
			if len(waiting) == 0 || waiting[0] != m.Get("tool_call_id").Str || m.Get("content").Str == "" {
				t.Fatalf("a result is empty or out of place in %s", req.Raw)
			}
			waiting = waiting[1:]
		} else if len(waiting) > 0 {
			t.Fatalf("a call has no result in %s", req.Raw)
		}
		for _, call := range m.Get("tool_calls").Array() {
			id, args := call.Get("id").Str, call.Get("function.arguments").Str
			if seen[id] || call.Get("type").Str != "function" || call.Get("function.name").Str == "" || !gjson.Valid(args) || args[0] != '{' {
				t.Fatalf("a call is not valid: %s", call.Raw)
			}
			seen[id], waiting = true, append(waiting, id)
		}
	}
}
