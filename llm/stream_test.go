package llm_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

const chunkHi = `{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}`

// Each of these bodies is the whole reply "Hi".
var framings = map[string]string{
	"no last newline":     "data: " + chunkHi,
	"byte order mark":     "\ufeff" + data(chunkHi),
	"no blank lines":      `data: {"choices":[]}` + "\ndata: " + chunkHi + "\ndata: [DONE]",
	"other fields":        "id: 1\nretry: 5\nevent: ping\ndata: ping\n\ndata:\n\ndata: null\n\nevent: message\n" + data(chunkHi),
	"data over two lines": "data: {\"choices\":\ndata: " + chunkHi[len(`{"choices":`):] + "\n\n",
	"null error first":    data(`{"error":null,` + chunkHi[1:]),
	"lines of JSON":       `{"choices":[{"delta":{"content":"H"}}]}` + "\n" + `{"choices":[{"delta":{"content":"i"}}]}` + "\n[DONE]\n",
	"array of chunks":     `[{"choices":[]},` + chunkHi + "]",
	"indented JSON":       "\n \n{\n \"choices\": [{\"message\": {\"content\": \"Hi\"}}],\n \"created\": 1.5\n}",
	"comment, then JSON":  ": queued\n\n" + `{"choices":[{"message":{"content":"Hi"}}]}`,
	"message repeated":    content("Hi") + data(`{"choices":[{"delta":{},"message":{"content":"Hi"},"finish_reason":"STOP"}]}`),
	"null in quotes":      finish("null") + content("Hi") + finish("end_turn"),
	"refusal":             delta(`{"content":null,"refusal":"Hi"}`) + done,
	"good base_resp":      data(`{"base_resp":{"status_code":0}}`) + data(chunkHi),
	"junk after the end":  content("Hi") + done + "data: {oops",
	"cut after the end":   data(chunkHi) + `data: {"usage":{"pro`,
}

func TestFramings(t *testing.T) {
	for name, stream := range framings {
		if got := askOnce(t, llm.Chat, body(stream)); got.err != nil || got.text != "Hi" {
			t.Errorf("%s: got %q, %v", name, got.text, got.err)
		}
	}
}

func TestIncompleteReplies(t *testing.T) {
	call := piece(0, "a", "get_weather", paris)
	for name, c := range map[string]struct {
		stream, says string
		tries        int
	}{
		"no body":          {"", "ended early", 4},
		"no mark":          {call, "ended early", 4},
		"cut in a frame":   {call + `data: {"choi`, "ended early", 4},
		"cut JSON":         {`{"choices":[{"message":{"content":"Hi"}}`, "ended early", 4},
		"garbled frame":    {content("a") + data(`{"choices":oops}`) + content("b") + done, "not JSON", 4},
		"nothing said":     {content(" \n") + finish("stop") + done, "neither text nor", 4},
		"only thinking":    {content("<think>hm") + done, "neither text nor", 4},
		"nameless call":    {piece(0, "a", "", paris) + done, "no name", 4},
		"own reason":       {call + finish("insufficient_system_resource") + done, "insufficient_system_resource", 4},
		"length":           {call + finish("MAX_TOKENS") + finish("stop") + done, "token limit", 1},
		"filter":           {content("a") + finish("sensitive") + done, "filter", 1},
		"too many calls":   {content(strings.Repeat(hermes, 513)) + done, "512 tool calls", 1},
		"long arguments":   {piece(0, "a", "get_time", strings.Repeat("a", tools.MaxArguments+1)) + done, "limit of " + text.Size(tools.MaxArguments), 1},
		"long reply":       {strings.Repeat(delta(`{"reasoning":"`+strings.Repeat("a", 1<<20)+`"}`), 17), "limit of 16 MiB", 1},
		"long line":        {"data: " + strings.Repeat("a", 33<<20), "limit of 32 MiB", 1},
		"nested for ever":  {data(`{"a":`+strings.Repeat("[", 1<<20)) + done, "not JSON", 4},
		"too many at once": {delta(`{"tool_calls":[`+strings.Repeat(`{"name":"a"},{"name":"b"},`, 100_000)+`{}]}`) + done, "512 tool calls", 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, req := serve(body(c.stream)), question()
				req.Buffered = true
				got := ask(s.client(llm.Config{}), req)
				if !errors.Is(got.err, llm.ErrIncomplete) || !strings.Contains(got.err.Error(), c.says) || len(s.requests) != c.tries || got.calls() != "" {
					t.Errorf("got %v after %d tries, with calls %.99q", got.err, len(s.requests), got.calls())
				}
			})
		})
	}
}

func TestShownTextIsNeverRepeated(t *testing.T) {
	for _, c := range []struct {
		first           string
		buffered, retry bool
	}{
		{content("A dra"), false, false},
		{content("A dra"), true, true},
		{content("<think>hm</think>\n<tool_call>{"), false, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			req := question()
			req.Buffered = c.buffered
			got := ask(serve(body(c.first), says("Hi")).client(llm.Config{}), req)
			if retried := got.err == nil && len(got.retries) == 1 && got.text == "Hi"; retried != c.retry || !retried && got.text != "A dra" {
				t.Errorf("%+v: got %+v", c, got)
			}
		})
	}
}

// every sends line at each interval, so many times, and then the rest.
func every(interval time.Duration, line string, times int, rest ...string) answer {
	return answer{then: func(ctx context.Context) (string, error) {
		if times--; times < -1 {
			return "", io.EOF
		} else if times < 0 {
			return strings.Join(rest, ""), nil
		}
		select {
		case <-time.After(interval):
			return line, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}}
}

func TestWaiting(t *testing.T) {
	const forever = 1 << 30
	held := func(parts ...string) answer { return answer{parts: parts, then: every(time.Hour, "", 1).then} }
	for name, c := range map[string]struct {
		answer answer
		stalls bool
		takes  time.Duration
	}{
		"silence":                {held(), true, time.Minute},
		"silence in a call":      {held(piece(0, "a", "get_time", "{")), true, time.Minute},
		"keep-alives for ever":   {every(7*time.Second, ": ping\n\n", forever), true, 5 * time.Minute},
		"empty chunks for ever":  {every(7*time.Second, content(""), forever), true, 5 * time.Minute},
		"keep-alives, then text": {every(50*time.Second, ": ping\n\n", 4, data(chunkHi)), false, 200 * time.Second},
		"slow thinking":          {every(50*time.Second, delta(`{"reasoning":"hm"}`), 20, data(chunkHi)), false, 1000 * time.Second},
		"open after [DONE]":      {held(content("Hi"), done), false, 100 * time.Millisecond},
		"open after the finish":  {held(content("Hi"), finish("stop")), false, 3 * time.Second},
		"finish on every piece":  {answer{parts: []string{data(strings.Replace(chunkHi, "Hi", "H", 1))}, then: every(9*time.Second, content("i"), 1, done).then}, false, 9 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				got := ask(serve(c.answer, says("Hi")).client(llm.Config{IdleTimeout: time.Minute}), question())
				took := time.Since(start)
				if c.stalls && len(got.retries) == 1 && strings.Contains(got.retries[0].Cause.Error(), "idle_timeout") {
					took -= got.retries[0].Wait
				}
				if got.text != "Hi" || got.err != nil || took != c.takes {
					t.Errorf("got %+v after %v", got, took)
				}
			})
		})
	}
}

func TestStallsAreRetriedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{answer: func(int, gjson.Result) answer { return every(time.Hour, "", 1) }}
		got := ask(s.client(llm.Config{}), question())
		if !errors.Is(got.err, llm.ErrIncomplete) || len(s.requests) != 3 {
			t.Errorf("got %v after %d tries", got.err, len(s.requests))
		}
		if len(got.retries) != 2 || got.retries[0].Of != 2 || got.retries[1].Of != 2 {
			t.Errorf("announced %+v", got.retries)
		}
	})
}

func TestASlowCallerIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, err := range serve(says("Hi")).client(llm.Config{}).Stream(t.Context(), question()) {
			if time.Sleep(time.Hour); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestLeavingAndCancelling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(every(time.Second, content("la "), 1000))
		for _, err := range s.client(llm.Config{}).Stream(t.Context(), question()) {
			if err == nil {
				break
			}
		}
		if s.last.Context().Err() == nil || len(s.requests) != 1 {
			t.Error("the request outlived the loop")
		}
		ctx, cancel := context.WithCancel(t.Context())
		var last error
		for _, last = range s.client(llm.Config{}).Stream(ctx, question()) {
			cancel()
		}
		if cancel(); !errors.Is(last, context.Canceled) {
			t.Errorf("got %v", last)
		}
	})
}

func TestUsage(t *testing.T) {
	for _, chunk := range []string{
		`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}`,
		`{"choices":[{"usage":{"prompt_tokens":9,"completion_tokens":2,"cached_tokens":4}}],"usage":null}`,
		`{"x_groq":{"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_cache_hit_tokens":4}}}`,
	} {
		if got := askOnce(t, llm.Chat, body(data(chunkHi), data(chunk), done)); got.Usage != (llm.Usage{Input: 9, Output: 2, Cached: 4}) {
			t.Errorf("%s: got %+v", chunk, got.Usage)
		}
	}
}
