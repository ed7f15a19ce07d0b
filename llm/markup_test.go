package llm_test

import (
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

const hermes = `<tool_call>{"name":"get_weather","arguments":` + paris + `}</tool_call>`

// asIs, as the wanted text, stands for the content itself.
const asIs = "="

var contents = []struct{ content, text, thinking, calls string }{
	{content: hermes, calls: one},
	{content: "好的。\n" + hermes + "\n" + strings.Replace(hermes, "Paris", "Oslo", 1), text: "好的。\n\n", calls: two},
	{content: "<tool_call>\n" + `[{"name":"get_weather","parameters":` + paris + `}, {"function":{"name":"get_weather","arguments":` + quote(oslo) + "}}]\n</tool_call>", calls: two},
	{content: strings.TrimSuffix(hermes, "</tool_call>"), calls: one},
	{content: `<tool_call>{"name":"get_time"}</tool_call>`, calls: "get_time({})"},
	{content: `<tool_call>{"name":"get_weather","arguments":{"city":"a</tool_call>\"}"}}</tool_call>!`, text: "!", calls: `get_weather({"city":"a</tool_call>\"}"})`},
	{content: `<tool_call>{"name":"get_weather","arguments":{"city":"Pa</tool_call>`, calls: `get_weather!({"name":"get_weather","arguments":{"city":"Pa)`},
	{content: "<tool_call>\n<function=get_weather>\n<parameter=city>\n007\n</parameter>\n<parameter=days>\n3\n</parameter>\n</function>\n</tool_call>", calls: `get_weather({"city":"007","days":3})`},
	{content: "<function=get_weather><parameter=city>1</parameter></function>\n</tool_call>", calls: `get_weather({"city":"1"})`},
	{content: "<function=get_weather><parameter=city>Par", calls: `get_weather!(<parameter=city>Par)`},
	{content: "<function=get_time>\n</function>", calls: "get_time({})"},
	{content: "<function=get_weather>" + paris + "</function>", calls: one},
	{content: "<tool_call>get_weather\n<arg_key>city</arg_key>\n<arg_value>Paris</arg_value>\n</tool_call>", calls: one},
	{content: "<tool_call>get_time</tool_call>", calls: "get_time({})"},
	{content: "<minimax:tool_call>\n<invoke name=\"get_weather\">\n<parameter name=\"city\">Paris</parameter>\n</invoke>\n</minimax:tool_call>", calls: one},
	{content: `[TOOL_CALLS][{"name":"get_weather","arguments":` + paris + `}]`, calls: one},
	{content: "[TOOL_CALLS]get_weather[ARGS]" + paris + "[TOOL_CALLS]get_weather[ARGS]" + oslo, calls: two},
	{content: `<|python_tag|>{"name":"get_weather","parameters":` + paris + `}`, calls: one},
	{content: "<|tool_calls_section_begin|><|tool_call_begin|>functions.get_weather:0<|tool_call_argument_begin|>" + paris + "<|tool_call_end|><|tool_calls_section_end|>", calls: one},
	{content: "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>get_weather\n```json\n" + paris + "\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>", calls: one},
	{content: "I use a <tool_call> tag: " + hermes, text: "I use a <tool_call> tag: ", calls: one},
	{content: "```\ncode\n```\n`x` ~5 <" + hermes, text: "```\ncode\n```\n`x` ~5 <", calls: one},
	{content: "A stray ` here.\n\n" + hermes, text: "A stray ` here.\n\n", calls: one},

	{content: strings.Replace(hermes, "get_weather", "rm_rf", 1), text: asIs},
	{content: "<function=nope></function>", text: asIs},
	{content: "Like `" + hermes + "`, or ``a ` " + hermes + "``.", text: asIs},
	{content: "~~~xml\n\n" + hermes + "\n~~~", text: asIs},
	{content: "````\n```\n" + hermes + "\n```\n````", text: asIs},
	{content: "```\nx = '```'\n" + hermes, text: asIs},
	{content: "1. ```\n\n   " + hermes + "\n   ```", text: asIs},
	{content: "Like so:\n\n    " + hermes + "\n\n> " + hermes, text: asIs},
	{content: `{"name":"get_weather","arguments":` + paris + `} is the form.`, text: asIs},
	{content: `Use {"name":"get_weather","arguments":` + paris + `}`, text: asIs},
	{content: `{"name":"get_weather","parameters":{"type":"object"},"description":"A definition"}`, text: asIs},
	{content: `<tools>{"type":"function","function":{"name":"get_weather","parameters":{}}}</tools>`, text: asIs},
	{content: strings.ReplaceAll(hermes, "tool_call", "tools"), calls: one},
	{content: `{"name":"Ada","arguments":{}}`, text: asIs},
	{content: `{"name": "get_weather", "arguments": {"city": "San`, text: asIs},
	{content: "\n" + `{"name": "get_weather", "arguments": ` + paris + "}\n", calls: `get_weather(` + paris + `)`},
	{content: "a < b, [1], </tool_call> and <tool_ca", text: asIs},
	{content: "It ends in <tool_call>\n", text: asIs},

	{content: "\n<think>\n嗯 </thin " + hermes + "\n</think>\n\n  Yes 😀", text: "  Yes 😀", thinking: "嗯 </thin " + hermes},
	{content: "<think></think>" + hermes, calls: one},
	{content: "<thought>a</thought>b", text: "b", thinking: "a"},
	{content: "</think>\n\nYes", text: "Yes"},
	{content: "Use <think>tags</think>.", text: asIs},
	{content: "<think>a</think><think>b</think>", text: "<think>b</think>", thinking: "a"},
	{content: "<thi", text: asIs},
	{content: "<thinker>", text: asIs},
}

func TestContent(t *testing.T) {
	for _, c := range contents {
		if c.text == asIs {
			c.text = c.content
		}
		got := ask(serve(says(c.content)).client(llm.Config{}), question())
		if got.err != nil || got.text != c.text || got.Message.Text != c.text || got.Message.Thinking != c.thinking || got.calls() != c.calls {
			t.Errorf("%q\n got: text %q, thinking %q, calls %s, %v\nwant: text %q, thinking %q, calls %s",
				c.content, got.text, got.Message.Thinking, got.calls(), got.err, c.text, c.thinking, c.calls)
		}
	}
}

func TestMarkupIsTextWithoutTools(t *testing.T) {
	got := ask(serve(says(hermes)).client(llm.Config{}), llm.Request{Messages: question().Messages})
	if got.text != hermes || got.calls() != "" {
		t.Errorf("got %+v", got)
	}
}
