package llm_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/goagent/go-agent/llm"
)

// cut splits s at random places, a few of them or nearly all.
func cut[T any](rng *rand.Rand, s []T) (parts [][]T) {
	for longest := 1 << rng.IntN(7); len(s) > 0; {
		n := min(len(s), 1+rng.IntN(longest))
		parts, s = append(parts, s[:n]), s[n:]
	}
	return parts
}

// deltas splits s as a gateway in JavaScript might, even within an emoji, and
// returns each piece as a JSON string.
func deltas(rng *rand.Rand, s string) (pieces []string) {
	for _, units := range cut(rng, utf16.Encode([]rune(s))) {
		var b strings.Builder
		for _, unit := range units {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
		pieces = append(pieces, `"`+b.String()+`"`)
	}
	return pieces
}

func inReads(rng *rand.Rand, stream string) answer {
	var a answer
	for _, part := range cut(rng, []byte(stream)) {
		a.parts = append(a.parts, string(part))
	}
	return a
}

// summary is all of an outcome but the ids, which may be made up.
func (o outcome) summary() string {
	opaque, _ := json.Marshal(o.Message.Opaque)
	return fmt.Sprintf("text %q %q, thinking %q, calls %q, opaque %s, usage %v, error %v",
		o.text, o.Message.Text, o.Message.Thinking, o.calls(), opaque, o.Usage, o.err)
}

func TestSplitsMakeNoDifference(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(500) {
			rng := rand.New(rand.NewPCG(seed, 0))
			pick := func(from ...string) string { return from[rng.IntN(len(from))] }
			var text string
			for range 1 + rng.IntN(3) {
				text += contents[rng.IntN(len(contents))].content + pick("", "\n", " ", "\n\n", "`", "😀")
			}
			thought := pick("", "先想想 🤔\n")
			args := []string{pick(paris, `{"city":"北京 🏯 \"}{"}`, quote(paris), paris+oslo, `{"city":"Pa`, `{"a":{"a":{"a":1}}}`, ""), oslo}[:rng.IntN(3)]
			eol, end := pick("\n", "\r\n", "\r"), pick(done, finish("stop"), finish("length"), "")

			stream := func(split func(string) []string) string {
				var b strings.Builder
				for _, s := range split(thought) {
					b.WriteString(delta(`{"reasoning_content":` + s + `}`))
				}
				for _, s := range split(text) {
					b.WriteString(delta(`{"content":`+s+`}`) + pick("", ": ping\n\n"))
				}
				for i, a := range args {
					b.WriteString(piece(i, "", "get_weather", ""))
					for _, s := range split(a) {
						b.WriteString(delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, s)))
					}
				}
				return strings.ReplaceAll(b.String()+end, "\n", eol)
			}
			whole := stream(func(s string) []string { return []string{quote(s)}[:min(len(s), 1)] })
			split := stream(func(s string) []string { return deltas(rng, s) })
			want := ask(serve(body(whole)).client(llm.Config{}), question()).summary()
			if got := ask(serve(inReads(rng, split)).client(llm.Config{}), question()).summary(); got != want {
				t.Fatalf("seed %d: %q\n got %s\nwant %s", seed, text, got, want)
			}
		}
	})
}

// askOnce stops at the first retry, which a fuzzer has no time to wait for.
func askOnce(t *testing.T, api llm.API, a answer) (o outcome) {
	t.Helper()
	for ev, err := range serve(a, refusal(401, "")).client(llm.Config{API: api}).Stream(t.Context(), question()) {
		switch ev := ev.(type) {
		case llm.Text:
			o.text += ev.Delta
		case llm.Done:
			o.Done = ev
		case llm.Retry:
			return outcome{text: o.text, err: ev.Cause}
		}
		o.err = err
	}
	if o.err != nil {
		return o
	}
	if o.text != o.Message.Text || o.text == "" && len(o.Message.Calls) == 0 {
		t.Fatalf("yielded %q, but the message is %+v", o.text, o.Message)
	}
	if _, err := json.Marshal(o.Message); err != nil {
		t.Fatalf("the message cannot be stored: %v", err)
	}
	req := question()
	req.Messages = append(req.Messages, o.Message)
	next := serve(says("ok"))
	ask(next.client(llm.Config{}), req)
	if checkHistory(t, next.sent()); !json.Valid([]byte(next.sent().Raw)) {
		t.Fatalf("the next request is not JSON: %s", next.sent().Raw)
	}
	return o
}

func FuzzStream(f *testing.F) {
	for _, c := range framings {
		f.Add(c, uint64(1), false)
	}
	f.Add(piece(0, "a", "get_weather", `{"ci`)+piece(0, "", "", paris)+piece(-1, "", "get_time", "")+done, uint64(2), false)
	f.Add(delta(`{"reasoning_details":[{"type":"t","text":"a","signature":"s"}],"content":[{"type":"text","text":"a"}],"extra_content":{"a":1}}`)+done, uint64(3), false)
	f.Add(data(`{"error":{"code":429,"message":"try again in 2s","metadata":{"raw":"{}"}}}`), uint64(4), false)
	f.Add(strings.Join(responseEvents, ""), uint64(5), true)
	f.Fuzz(func(t *testing.T, stream string, seed uint64, responses bool) {
		api := map[bool]llm.API{true: llm.Responses}[responses]
		want := askOnce(t, api, body(stream)).summary()
		if got := askOnce(t, api, inReads(rand.New(rand.NewPCG(seed, 0)), stream)).summary(); got != want {
			t.Fatalf("split: %s\nwhole: %s", got, want)
		}
	})
}

func FuzzTextCalls(f *testing.F) {
	for i, c := range contents {
		f.Add(c.content, uint64(i))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if !utf8.ValidString(text) {
			return
		}
		var parts []string
		for _, s := range deltas(rand.New(rand.NewPCG(seed, 0)), text) {
			parts = append(parts, delta(`{"content":`+s+`}`))
		}
		whole, split := askOnce(t, llm.Chat, says(text)), askOnce(t, llm.Chat, body(append(parts, done)...))
		if whole.summary() != split.summary() {
			t.Fatalf("split: %s\nwhole: %s", split.summary(), whole.summary())
		}
		kept := len(whole.Message.Calls) > 0 || whole.Message.Opaque != nil || strings.Contains(text, "</think>")
		if !kept && whole.err == nil && strings.TrimSpace(whole.text) != strings.TrimSpace(text) {
			t.Fatalf("text was lost: %q", whole.text)
		}
	})
}
