//go:build unix

package cli

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"

func TestChatPaste(t *testing.T) {
	w := newWindow(t, "say Got it.", "say Again.").chat()
	w.write("secret.txt", "private")
	pasted := strings.Repeat("\tsee @secret.txt  \n", 200)
	w.Paste(strings.Repeat("gone\n", 20))
	w.Type("\x7fread ")
	w.Paste(pasted)
	w.see("200 lines]")
	w.Type("\r")
	w.sent("read " + pasted)
	w.settle("Got it.")
	w.Type(up + "\r")
	w.sent("read "+pasted, "Got it.", "read "+pasted)
}

func TestChatChineseInput(t *testing.T) {
	w := newWindow(t, "manual").chat()
	w.Type("你好 a世界")
	w.caretAt("❯ 你好 a世界", 12)
	w.Type(left + "\x7f")
	w.caretAt("❯ 你好 a界", 8)
	w.Type("\x05\x15" + strings.Repeat("长", 52))
	w.caretAt("  长长长长", 10)
	w.Type("\r")
	w.sent(strings.Repeat("长", 52))
	w.say("回答")
	w.see("回答")
	w.Type("等等")
	w.caretAt("❯ 等等", 6)
}

func TestChatEditing(t *testing.T) {
	w := newWindow(t, "say One.", "manual", "say Three.")
	w.write("my editor", "#!/bin/sh\nprintf '%s edited%s\\n' \"$(cat \"$2\")\" \"$MOCK_SECRET\" > \"$2\"\n")
	w.env = append(w.env, "EDITOR='./my editor' --wait")
	w.run("earlier").exits(0)
	w.sent("earlier")

	w.chat().Type("a\nb\x1b\rc\\\rd\x1b[13;2ue")
	w.see("❯ a\n  b\n  c\n  d\n  e")
	w.Type("\x07")
	w.see("  e edited")
	w.Type("\r")
	w.sent("a\nb\nc\nd\ne edited")
	w.Type("next\rdraft")
	w.see("queued: next")
	w.say("Two.")
	w.endReply()
	w.sent("a\nb\nc\nd\ne edited", "Two.", "next")
	w.settle("Three.")
	if !w.warmed.Load() {
		t.Error("no connection was opened while the user typed")
	}

	w.Type(up)
	w.caretAt("❯ next", 6)
	w.Type(strings.Repeat(up, 6))
	w.caretAt("❯ earlier", 9)
	w.Type(strings.Repeat(down, 3))
	w.caretAt("❯ draft", 7)
}

func TestChatAttachments(t *testing.T) {
	w := newWindow(t, "say One.", "say Two.")
	w.write("flag.txt", "FLAG")
	w.write("my docs/笔记.txt", "NOTES")
	w.write("b.txt", "BEE")
	w.write("blob", "\x00\x01")
	w.chat("-f", "flag.txt").Type("see @blob\r")
	w.settle("cannot attach blob")
	w.caretAt("❯ see @blob", 11)

	w.Type("\x15@my\t")
	w.see(`@"my docs/`)
	w.Type("\t")
	w.see(`@"my docs/笔记.txt"`)
	w.Type("看看@b.txt里有什么 me@flag.txt @missing.go\r")
	w.settle("Attached b.txt", "no file missing.go", "One.")
	got := w.request().Get("messages.1.content").String()
	for _, content := range []string{"FLAG", "NOTES", "BEE"} {
		if strings.Count(got, content) != 1 {
			t.Errorf("%s is not once in %q", content, got)
		}
	}
	w.Type("more\r")
	w.sent(got, "One.", "more")
}

func TestChatRecallsOnlyWhatWasTyped(t *testing.T) {
	w := newWindow(t, "say One.", "say Two.")
	w.write("a.txt", "FIRST")
	w.run("-f", "a.txt", "earlier").exits(0)
	w.request()

	// A pipe, as a shell's <(command) is, can be read only once.
	pipe := filepath.Join(w.home, "pipe")
	w.check(syscall.Mkfifo(pipe, 0o600))
	go func() { _ = os.WriteFile(pipe, []byte("SECOND"), 0o600) }()
	w.chat("-f", "pipe")
	for i := 0; i < 2000 && !strings.Contains(w.Text(), "❯ earlier"); i++ { // earlier prompts are read meanwhile
		w.Type(up)
		time.Sleep(10 * time.Millisecond)
	}
	w.Type("\r")
	w.sent("earlier\n\nFile pipe:\n```\nSECOND\n```")
}

func TestChatKeepsTheChosenModelWithAResumedConversation(t *testing.T) {
	w := newWindow(t, "say One.", "say Two.", "say Three.")
	w.run("public").exits(0)
	w.chat("-m", "mock/tiny").Type("/resume\r")
	w.see("1 of 1")
	w.Type("\rprivate\r")
	w.settle("Two.")
	w.run("-c", "more").exits(0)
	for _, want := range []string{"big", "tiny", "tiny"} {
		if got := w.request().Get("model").String(); got != want {
			t.Errorf("asked %s, want %s", got, want)
		}
	}
}

func TestChatCommands(t *testing.T) {
	w := newWindow(t, "say First.", "say Second.", "say Third.", "say Summary.").chat()
	w.Type("/he\t")
	w.caretAt("❯ /help", 8)
	w.Type("\r/tools\r/nope\r")
	w.settle("Write in $EDITOR", "Repeats text.")
	w.Type("\r")
	w.see("no command /nope")
	w.Type("\x03/undo\r")
	w.settle("nothing has been asked yet")

	w.Type("/system Be brief.\r/system\r/etc/hosts?\r/retry\r")
	w.settle("· Be brief.", "Second.")
	if got := w.request().Get("messages.0.content").String(); got != "Be brief." {
		t.Errorf("the system prompt is %q", got)
	}
	w.sent("/etc/hosts?")

	w.Type("/copy\r/export out.md\r/export out.md\r")
	w.settle("Saved as out.md", "out.md exists already")
	if !strings.Contains(w.Raw(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte("Second."))) {
		t.Error("the answer was not copied")
	}
	if exported, _ := os.ReadFile(filepath.Join(w.home, "out.md")); !strings.Contains(string(exported), "Second.") {
		t.Errorf("exported %q", exported)
	}

	w.Type("/undo\rother\r")
	w.sent("other")
	w.Type("/compact\r")
	if got := w.request().Get("messages").Raw; !strings.Contains(got, "Third.") {
		t.Errorf("asked to summarise %s", got)
	}
	w.Type("/quit\r")
	w.exits(0)
}

func TestChatPickers(t *testing.T) {
	w := newWindow(t, "say About cats.", "say About dogs.", "say More cats.").chat()
	w.Type("/model\r")
	w.see("› mock/big", "mock/tiny")
	w.Type("SMA")
	w.caretAt("Model ❯ SMA", 11)
	w.count("mock/tiny", 0)
	w.Type("\r猫\r/new\r/model mock/tiny\r狗\r/resume\r")
	w.see("About dogs.", "2 of 2")
	w.Type("猫\r")
	w.count("About cats.", 2)
	w.Type("more\r")
	w.settle("More cats.", "mock/small · ↑200")
	for _, want := range []string{"small 猫", "tiny 狗", "small 猫"} {
		if r := w.request(); r.Get("model").String()+" "+r.Get("messages.1.content").String() != want {
			t.Errorf("want %s, got %s", want, r.Get("[model,messages]"))
		}
	}
}
