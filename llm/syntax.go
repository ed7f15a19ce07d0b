package llm

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A syntax is one way in which models write calls as text.
type syntax struct {
	opening, closing string // with no closing tag, it runs to the end of the reply
	parse            func(body string, tools []Tool) []Call
}

var syntaxes = []syntax{
	{"<tool_call>", "</tool_call>", parseCalls},                 // Hermes, Qwen, GLM
	{"<function=", "</function>", parseFunction},                // Qwen3-Coder, Llama
	{"<tool_calls>", "</tool_calls>", parseCalls},               // Hunyuan, Jamba
	{"<function_calls>", "</function_calls>", parseCalls},       // Claude behind relays
	{"<minimax:tool_call>", "</minimax:tool_call>", parseCalls}, // MiniMax
	{"<tools>", "</tools>", parseMistagged},                     // small models
	{"[TOOL_CALLS]", "", parseMistral},
	{"<|python_tag|>", "", parseCalls}, // Llama
	{"<|tool_calls_section_begin|>", "<|tool_calls_section_end|>", parseKimi},
	{"<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>", parseDeepSeek},
}

// parseCalls reads JSON, or one of three kinds of XML.
func parseCalls(body string, tools []Tool) []Call {
	var calls []Call
	switch {
	case strings.HasPrefix(body, "{"), strings.HasPrefix(body, "["):
		return parseJSON(body, tools)
	case strings.HasPrefix(body, "<function="):
		for _, function := range sections(body, "<function=", "</function>") {
			calls = append(calls, parseFunction(function, tools)...)
		}
	case strings.HasPrefix(body, "<invoke "):
		for _, invoke := range sections(body, `<invoke name="`, "</invoke>") {
			name, rest, _ := strings.Cut(invoke, `">`)
			calls = append(calls, xmlCall(tools, name, rest, `<parameter name="`, `">`, "</parameter>"))
		}
	default:
		end := strings.IndexAny(body+"<", "<{\n")
		calls = append(calls, xmlCall(tools, body[:end], body[end:], "<arg_key>", "<arg_value>", "</arg_value>"))
	}
	return calls
}

// parseJSON reads objects such as {"name": …, "arguments": …}, whatever is between them.
func parseJSON(body string, tools []Tool) []Call {
	var calls []Call
	for len(calls) <= maxCalls {
		start := strings.IndexByte(body, '{')
		if start < 0 {
			break
		}
		var nest nesting
		end := start
		for ; end < len(body) && (end == start || nest.open()); end++ {
			nest.step(body[end])
		}
		written := body[start:end]
		fields := gjson.Parse(written)
		if inner := fields.Get("function"); inner.IsObject() {
			fields = inner
		}
		call := newCall(toolName(tools, fields.Get("name").Str), []byte(first(fields, "arguments", "parameters", "args", "input").Raw))
		if !valid([]byte(written)) {
			call.Args, call.Malformed = []byte("{}"), written
		}
		if body = body[end:]; call.Name != "" {
			calls = append(calls, call)
		}
	}
	return calls
}

// parseMistagged reads calls in the tags that a prompt puts round the tools'
// definitions. A definition that is quoted back has no arguments, and stays text.
func parseMistagged(body string, tools []Tool) []Call {
	if !gjson.Get(body, "arguments").Exists() {
		return nil
	}
	return parseJSON(body, tools)
}

// parseFunction reads what follows "<function=".
func parseFunction(body string, tools []Tool) []Call {
	name, rest, _ := strings.Cut(body, ">")
	return []Call{xmlCall(tools, name, rest, "<parameter=", ">", "</parameter>")}
}

func parseMistral(body string, tools []Tool) []Call {
	var calls []Call
	for section := range strings.SplitSeq(body, "[TOOL_CALLS]") {
		if start := strings.IndexAny(section, "[{"); start > 0 { // name[ARGS]{…}
			calls = append(calls, newCall(toolName(tools, section[:start]), []byte(strings.TrimPrefix(section[start:], "[ARGS]"))))
		} else {
			calls = append(calls, parseJSON(section, tools)...)
		}
	}
	return calls
}

func parseKimi(body string, tools []Tool) []Call {
	var calls []Call
	for _, section := range sections(body, "<|tool_call_begin|>", "<|tool_call_end|>") {
		id, args, _ := strings.Cut(section, "<|tool_call_argument_begin|>")
		name, _, _ := strings.Cut(id, ":") // functions.name:0
		calls = append(calls, newCall(toolName(tools, name), []byte(args)))
	}
	return calls
}

func parseDeepSeek(body string, tools []Tool) []Call {
	var calls []Call
	for _, section := range sections(body, "<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>") {
		name, args, _ := strings.Cut(section, "<｜tool▁sep｜>")
		if name == "function" { // the older form, with the arguments in a fence
			name, args, _ = strings.Cut(args, "```json")
			args = strings.TrimRight(args, "`\n")
		}
		calls = append(calls, newCall(toolName(tools, name), []byte(args)))
	}
	return calls
}

// xmlCall reads arguments that are each written as: opening, name, middle, value, closing.
func xmlCall(tools []Tool, name, body, opening, middle, closing string) Call {
	name, body = toolName(tools, name), strings.TrimSpace(body)
	if !strings.HasPrefix(body, opening) {
		return newCall(name, []byte(strings.TrimSuffix(body, "</tool_call>"))) // none, or JSON
	}
	var properties map[string]gjson.Result
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		properties = gjson.GetBytes(tools[i].Schema, "properties").Map()
	}
	if strings.LastIndex(body, closing) < strings.LastIndex(body, opening) { // the last value may be cut short
		return Call{Name: name, Args: []byte("{}"), Malformed: body}
	}
	var args object
	for _, section := range sections(body, opening, closing) {
		key, value, _ := strings.Cut(section, middle)
		key = strings.TrimSuffix(strings.TrimSpace(key), "</arg_key>")
		value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		// XML has no types, so the schema says whether 3 is a number.
		if kind := properties[key].Get("type").Raw; kind != "" && !strings.Contains(kind, "string") && valid([]byte(value)) {
			args = append(args, field{key, raw(strings.TrimSpace(value))})
		} else {
			args = append(args, field{key, value})
		}
	}
	return newCall(name, appendJSON(nil, args))
}

// sections returns what follows each opening tag, up to its closing tag or the next opening one.
func sections(s, opening, closing string) []string {
	all := strings.Split(s, opening)[1:]
	for i, section := range all {
		if end := strings.LastIndex(section, closing); end >= 0 {
			all[i] = section[:end]
		}
	}
	return all
}
