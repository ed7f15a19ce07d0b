package llm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

// BenchmarkStream runs each kind of input at a usual size and at ten times that.
func BenchmarkStream(b *testing.B) {
	chunk := func(delta string) string {
		return data(`{"id":"chatcmpl-1","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}]}`)
	}
	run := func(name string, req llm.Request, stream string) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			s := serve(body(stream, done))
			client := s.client(llm.Config{})
			for b.Loop() {
				if s.requests = nil; ask(client, req).err != nil {
					b.Fatal("the reply failed")
				}
			}
		})
	}
	for _, n := range []int{1, 10} {
		run(fmt.Sprint("chunks/", 20_000*n), question(), strings.Repeat(chunk(`{"content":"word "}`), 20_000*n))
		run(fmt.Sprint("arguments-KB/", 100*n), question(), piece(0, "a", "get_weather", `{"city":"`)+
			strings.Repeat(chunk(`{"tool_calls":[{"index":0,"function":{"arguments":"abcd"}}]}`), 25_000*n)+piece(0, "", "", `"}`))
		run(fmt.Sprint("text-call-KB/", 100*n), question(), content(`<tool_call>{"name":"get_weather","arguments":{"city":"`)+
			strings.Repeat(chunk(`{"content":"abcd"}`), 25_000*n)+content(`"}}</tool_call>`))
		run(fmt.Sprint("message-MB/", n), llm.Request{Messages: []llm.Message{llm.User(strings.Repeat("line of 中文 \"a\".\n", 50_000*n))}}, content("Hi"))
		long := question()
		for i := range 1000 * n {
			long.Messages = append(append(long.Messages, called(fmt.Sprint(i))...), llm.Message{Role: llm.RoleAssistant, Text: "Noon."}, llm.User("And now?"))
		}
		run(fmt.Sprint("turns/", 1000*n), long, content("Hi"))
	}
}
