package llm_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

const (
	paris, oslo = `{"city":"Paris"}`, `{"city":"Oslo"}`
	one         = "get_weather(" + paris + ")"
	two         = one + " get_weather(" + oslo + ")"
)

func TestCallAssembly(t *testing.T) {
	const w = "get_weather"
	long := `{"city":"` + strings.Repeat("x", 5000) + `"}`
	var resent []string
	for n := 1; n <= len(long); n++ {
		resent = append(resent, piece(0, "a", w, long[:n]))
	}
	for name, c := range map[string]struct {
		parts []string
		want  string
	}{
		"interleaved":              {[]string{piece(3, "a", w, `{"city":`), piece(1, "b", w, `{"city":`), piece(3, "", "", `"Paris"}`), piece(1, "", "", `"Oslo"}`)}, two},
		"interleaved by id alone":  {[]string{piece(0, "a", w, `{"city":`), piece(0, "b", w, `{"city":`), piece(0, "a", "", `"Paris"}`), piece(0, "b", "", `"Oslo"}`)}, two},
		"no index, no id":          {[]string{piece(-1, "", w, `{"city":`), piece(-1, "", "", `"Paris"}`), piece(-1, "", w, ""), piece(-1, "", "", oslo)}, two},
		"no index, name repeated":  {[]string{piece(-1, "", w, `{"city":`), piece(-1, "", w, `"Paris"}`), piece(-1, "", w, "")}, one},
		"index only at first":      {[]string{piece(0, "a", w, ""), piece(-1, "", "", paris)}, one},
		"index only later":         {[]string{piece(-1, "a", w, ""), piece(0, "", "", paris)}, one},
		"index grows each delta":   {[]string{piece(0, "a", w, ""), piece(1, "", "", `{"city":`), piece(2, "", "", `"Paris"}`)}, one},
		"id changes":               {[]string{piece(0, "a", w, `{"ci`), piece(0, "b", "", `ty":`), piece(0, "c", w, `"Paris"}`)}, one},
		"same id, index and name":  {[]string{piece(0, "a", w, paris), piece(0, "a", w, oslo)}, two},
		"name after arguments":     {[]string{piece(0, "a", "", paris), piece(0, "", w, "")}, one},
		"name in pieces":           {[]string{piece(0, "a", "get_", ""), piece(0, "", "weather", paris)}, one},
		"name in a namespace":      {[]string{piece(0, "a", "functions."+w+"<|channel|>json", paris)}, one},
		"unknown name":             {[]string{piece(0, "a", "x.nope", "")}, "x.nope({})"},
		"no arguments, then more":  {[]string{piece(0, "", "get_time", ""), piece(0, "", w, paris)}, "get_time({}) " + one},
		"empty trailing call":      {[]string{piece(0, "a", w, paris), piece(1, "", "", "")}, one},
		"{} first":                 {[]string{piece(0, "a", w, "{}"), piece(0, "", "", `{"city":`), piece(0, "", "", `"Paris"}`)}, one},
		"{} last":                  {[]string{piece(0, "a", w, paris), piece(0, "", "", "{}")}, one},
		"pieces, then whole":       {[]string{piece(0, "a", w, `{"city":`), piece(0, "", "", `"Paris"}`), piece(0, "a", w, paris)}, one},
		"some pieces, then whole":  {[]string{piece(0, "a", w, `{"ci`), piece(0, "", "", `ty":"P`), piece(0, "", "", paris)}, one},
		"copy spaced differently":  {[]string{piece(0, "a", w, `{"city": "Paris"}`), piece(0, "", "", paris)}, one},
		"copy with more fields":    {[]string{piece(0, "a", w, paris), piece(0, "", "", `{"city":"Paris","days":2}`)}, `get_weather({"city":"Paris","days":2})`},
		"two calls, each resent":   {[]string{piece(0, "a", w, `{"ci`), piece(0, "", "", paris), piece(0, "", "", `{"city":"O`), piece(0, "", "", oslo)}, two},
		"long and resent":          {resent, w + "(" + long + ")"},
		"looks resent, but parses": {[]string{piece(0, "a", w, `{"a":`), piece(0, "", "", `{"a":1}}`)}, `get_weather({"a":{"a":1}})`},
		"joined in one delta":      {[]string{piece(0, "a", w, paris+"\n"+oslo)}, two},
		"joined and encoded twice": {[]string{piece(0, "a", w, quote(paris)), piece(0, "", "", quote(oslo))}, two},
		"null":                     {[]string{piece(0, "a", "get_time", "null")}, "get_time({})"},
		"broken":                   {[]string{piece(0, "a", w, `{"city":"Pa`)}, `get_weather!({"city":"Pa)`},
		"whole, then broken":       {[]string{piece(0, "a", w, paris+`{"ci`)}, `get_weather!(` + paris + `{"ci)`},
		"a list":                   {[]string{piece(0, "a", w, `["Paris"]`)}, `get_weather!(["Paris"])`},
		"function_call":            {[]string{delta(`{"function_call":{"name":"get_weather","arguments":""}}`), delta(`{"function_call":{"arguments":` + quote(paris) + `}}`)}, one},
		"flat, and not in a list":  {[]string{delta(`{"tool_calls":{"index":"0","id":7,"name":"get_weather","arguments":` + paris + `}}`)}, one},
		"after a finish reason":    {[]string{piece(0, "a", w, paris), finish("tool_calls"), piece(0, "b", w, oslo)}, two},
		"also written as text":     {[]string{content(`<tool_call>{"name":"get_weather","arguments":{"city": "Paris"}}</tool_call>`), piece(0, "a", w, paris)}, one},
	} {
		t.Run(name, func(t *testing.T) {
			got := ask(serve(body(append(c.parts, done)...)).client(llm.Config{}), question())
			if got.err != nil || got.calls() != c.want {
				t.Errorf("got %.300s, %v; want %.300s", got.calls(), got.err, c.want)
			}
		})
	}
}

func TestUsedIDsAreReplaced(t *testing.T) {
	req := question()
	req.Messages = append(req.Messages, called("call_0")...)
	got := ask(serve(body(piece(0, "call_0", "get_time", ""), piece(1, "good:1", "get_time", ""), piece(2, " ", "get_time", ""), done)).client(llm.Config{}), req)
	calls, madeUp := got.Message.Calls, regexp.MustCompile(`^[A-Za-z0-9]{9}$`)
	if !madeUp.MatchString(calls[0].ID) || calls[1].ID != "good:1" || !madeUp.MatchString(calls[2].ID) || calls[0].ID == calls[2].ID {
		t.Errorf("got %+v", calls)
	}
}

// called returns a call and its result.
func called(id string) []llm.Message {
	return []llm.Message{
		{Role: llm.RoleAssistant, Calls: []llm.Call{{ID: id, Name: "get_time", Args: []byte("{}")}}},
		{Role: llm.RoleTool, CallID: id, Text: "12:00"},
	}
}
