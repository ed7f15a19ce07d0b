//go:build unix

package cli

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestChatToolTurn(t *testing.T) {
	w := newWindow(t, `call chart {"text":"one"} && echo {"text":7,"x":1} && nothing {}`, "say It is **done**.").chat()
	w.Type("draw\r")
	w.settle("It is done.", "mock/big · ↑200 ↓20 tokens · 1% context · $0.0040")
	w.see("✓ chart text=one · ", "│ 上海  ┈┈┈┈┈┈┈┈━━━━━━━━ │", "✗ nothing · ")
	w.count("for the model", 0)
	w.Type("\x0f")
	w.see("  text: \"one\"\n  │ for the model")
	w.Type("\x04")
	w.exits(0)
	w.see("agent --resume ")
	w.count("mock/big", 0)
	if found := regexp.MustCompile(`\x1b\[\?(10\d\d|47)h|\x1b\]|\x1b\[[\d;]*\b4\dm`).FindString(w.Raw()); found != "" {
		t.Errorf("%q takes the mouse, the screen or the background", found)
	}
}

func TestChatApproval(t *testing.T) {
	long := strings.Repeat(`line\n`, 60) + `END\u200b\u001b[2J`
	w := newWindow(t, `call guarded {"text":"`+long+`"}`, `call guarded {"text":"b"}`, `call guarded {"text":"c"}`, `call guarded {"text":"d"}`, "say Finished.",
		`call guarded {"text":"e"}`).chat()
	w.Type("go\r")
	w.see("│ END⟨U+200B⟩⟨U+001B⟩[2J", "[y] once  [a] for this conversation  [n] no")
	w.count("│ line", 60)
	w.Type("y")
	w.see("✓ guarded", `text: "b"`, "Run it?")
	w.Type("n")
	w.see("denied", `text: "c"`, "Run it?")
	w.Type("a")
	w.settle("✓ guarded text=d", "Finished.")
	w.Type("/new\ragain\r")
	w.see(`text: "e"`, "Run it?")
	w.Type(escape)
	w.settle("✗ guarded text=e · stopped", "Stopped.")
}

func TestChatTypingAheadDoesNotApprove(t *testing.T) {
	w := newWindow(t, "manual", "say Fine.").chat()
	w.Type("go\rs")
	w.see("❯ s")
	w.deltas <- map[string]any{"tool_calls": []any{map[string]any{"id": "1", "function": map[string]any{"name": "guarded", "arguments": "{}"}}}}
	w.endReply()
	w.see("Stop typing to answer")
	w.Type("ay yes")
	w.see("❯ say yes", "Run it?")
	w.Type("and no") // the sentence goes on after a pause
	w.see("❯ say yesand no", "Run it?")
	w.Type("3")
	w.settle("✗ guarded · denied", "❯ say yesand no")
}

func TestChatStop(t *testing.T) {
	w := newWindow(t, "hang Half an ans", "call stuck {}", "say Still here.").chat()
	w.Type("one\r")
	w.see("Half an ans")
	w.Type("later\r")
	w.see("queued: later")
	w.Type("\x1b")
	w.settle("Half an ans\n\n· Stopped.\n\n❯ later")
	w.Type("\r")
	w.see(" stuck")
	w.Type("\x03")
	w.settle("stopped\n\n· Stopped.")
	w.Type("three\r")
	w.settle("Still here.")
	w.sent("one")
	w.sent("one", "Half an ans", "later")
	w.Type("\x03\x03")
	w.exits(0)
}

func TestChatLongAnswerIsPrintedOnce(t *testing.T) {
	for name, form := range map[string][3]string{
		"list":  {"", "- row %03d\n", "• row %03d\n"},
		"code":  {"```go\n", "x := %03d\n", "x := %03d\n"},
		"table": {"|n|\n|-|\n", "|%03d|\n", "%03d\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWindow(t, "manual").chat()
			w.Type("go\r")
			w.say(form[0])
			var want, burst string
			for i := range 300 {
				want, burst = want+fmt.Sprintf(form[2], i), burst+fmt.Sprintf(form[1], i)
				if i < 50 || i%100 == 99 { // a row at a time, then more than a window at once
					w.say(burst)
					w.see(fmt.Sprintf(form[2], i))
					burst = ""
				}
			}
			w.endReply()
			w.settle(want)
			for _, row := range []int{0, 30, 49, 299} {
				w.count(fmt.Sprintf(form[2], row), 1)
			}
			w.count("❯", 2)
			w.count("\n\n\n", 0)
		})
	}
}

func TestChatResizeInMidStream(t *testing.T) {
	w := newWindow(t, "manual").chat()
	w.Type("go\r")
	w.say("Finished row.\n")
	words := func(from, to int) {
		for i := from; i < to; i++ {
			w.say(fmt.Sprintf("w%02d ", i))
		}
		w.see(fmt.Sprintf("w%02d", to-1))
	}
	words(0, 22)
	w.check(w.Resize(40, 24))
	w.see("w09\nw10")
	words(22, 60)
	w.endReply()
	w.settle("↓10")
	for i := range 60 {
		w.count(fmt.Sprintf("w%02d", i), 1)
	}
	w.count("Finished row.", 1)
	w.count("❯", 2)
}

func TestChatThinkingAndRetry(t *testing.T) {
	w := newWindow(t, "busy", "manual").chat()
	w.Type("go\r")
	w.see("Retry 1 of", "in 1s")
	w.deltas <- map[string]any{"reasoning_content": "First idea.\nSecond"}
	w.see("Thinking · First idea. Second")
	w.Type("\x0f")
	w.see("┆ First idea.\n┆ Second")
	w.say("Answer.")
	w.endReply()
	w.settle("∴ Thought for", "Answer.")
	w.count("First idea.", 1)
	w.count("Retry", 0)
}

func TestNoControlSequenceReachesTheTerminal(t *testing.T) {
	const evil = `\u001b]52;c;aGk=\u0007\u001b[2J\u009b2J\r&#27;]0;title&#7; [a](&#27;c)`
	call, answer := `call echo {"text":"`+evil+`"} && chart {"text":"`+evil+`"} && x`+"\x1b]0;"+` {}`, "say "+evil+" end"
	w := newWindow(t, call, answer, call, answer, "fail 400 \x1b]0;"+chatKey)
	harmless := func() {
		t.Helper()
		if raw := w.Raw(); strings.ContainsAny(raw, "\a\u009b") || regexp.MustCompile(`\x1b([^\[]|\[2J)|`+chatKey).MatchString(raw) {
			t.Errorf("the terminal got %q", raw)
		}
	}
	w.run("one shot").exits(0)
	harmless()
	w.chat("-c").Paste("\x1b]0;typed\apasted")
	w.Type("x\r")
	w.count(" end", 2)
	w.Type("\x0fagain\r/resume\r")
	w.settle("400")
	harmless()
}

func TestOneShotOnATerminal(t *testing.T) {
	w := newWindow(t, `call chart {} && guarded {"text":"a\u200bb"}`, "manual").run("go")
	w.see("✓ chart", "╯\n? guarded needs approval\n  text: \"a⟨U+200B⟩b\"\nRun it? [y/N]")
	w.Type("y\r")
	w.say("# Title\n这是**“重点”**内容")
	w.see("✓ guarded", "Title\n这是“重点”内容")
	w.endReply()
	w.exits(0)
	w.count("这是", 1)
	if !strings.Contains(w.Raw(), "\x1b[1m“重点”") {
		t.Errorf("the emphasis is not bold in %q", w.Raw())
	}

	w.env = append(w.env, "NO_COLOR=yes please")
	w.run("tool", "run", "chart").exits(0)
	w.see("┈━")
	if colour := regexp.MustCompile(`\x1b\[[\d;]*3\dm`).FindString(w.Raw()); colour != "" {
		t.Errorf("%q is a colour", colour)
	}
}

func TestChatEndsOnASignal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWindow(t, "hang Half").chat()
			w.Type("question\r")
			w.see("Half")
			w.check(w.cmd.Process.Signal(signal))
			w.exits(exitInterrupted)
			if _, after, _ := strings.Cut(w.Raw(), "\x1b[?2004l"); !strings.Contains(after, "--resume") {
				t.Errorf("the terminal was not restored: %q", w.Raw())
			}
			w.chat("-c").see("❯ question\n\nHalf\n\n· This answer is unfinished.")
		})
	}
}
