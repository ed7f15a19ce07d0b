package llm

import "strings"

// The tags round a model's thinking. A closing tag may come alone, if the
// template wrote the opening one and the model had no thoughts.
var thinkPairs = [][2]string{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"},
	{"<seed:think>", "</seed:think>"}, {"[THINK]", "[/THINK]"}, {"◁think▷", "◁/think▷"}, {"</think>", ""},
}

// thinkTags takes out a block of thinking that opens a reply. Later tags are text.
type thinkTags struct {
	thinking *pieces
	answer   func(string)
	block    strings.Builder // as it was written, to be sent back

	past    bool // the answer has begun
	closing string
	held    string // what may be the start of a tag
}

func (t *thinkTags) write(s string) {
	if t.past {
		t.answer(s)
		return
	}
	s, t.held = t.held+s, ""
	if t.closing == "" {
		t.open(s)
		return
	}
	thought, rest, closed := strings.Cut(s, t.closing)
	for n := min(len(s), len(t.closing)-1); !closed && n > 0 && t.held == ""; n-- {
		if strings.HasSuffix(s, t.closing[:n]) {
			thought, t.held = s[:len(s)-n], s[len(s)-n:]
		}
	}
	t.thinking.WriteString(thought)
	t.block.WriteString(thought)
	if closed {
		t.block.WriteString(t.closing + "\n\n")
		t.past = true
		t.answer(rest)
	}
}

func (t *thinkTags) open(s string) {
	start := strings.TrimLeft(s, " \t\r\n")
	t.answer(s[:len(s)-len(start)])
	for _, pair := range thinkPairs {
		if rest, ok := strings.CutPrefix(start, pair[0]); ok {
			if t.closing, t.past = pair[1], pair[1] == ""; !t.past {
				t.block.WriteString(pair[0])
			}
			t.write(rest)
			return
		}
		if strings.HasPrefix(pair[0], start) {
			t.held = start
			return
		}
	}
	t.past = true
	t.answer(start)
}

// close lets go of what was held, and ends a block that the model left open.
func (t *thinkTags) close() {
	switch {
	case t.past:
	case t.closing == "":
		t.answer(t.held)
	default:
		t.thinking.WriteString(t.held)
		t.block.WriteString(t.held + t.closing)
	}
}
