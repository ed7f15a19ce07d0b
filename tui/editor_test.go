package tui

import (
	"strings"
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"github.com/goagent/go-agent/internal/styled"
)

func ctrl(r rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: r, Mod: tea.ModCtrl} }
func alt(r rune) tea.KeyPressMsg  { return tea.KeyPressMsg{Code: r, Mod: tea.ModAlt} }

func TestEditorKeys(t *testing.T) {
	for _, c := range []struct {
		before string // "|" is the caret
		key    tea.KeyPressMsg
		after  string
	}{
		{"a👩‍🔬|b", ctrl('h'), "a|b"},
		{"a\n|b", ctrl('h'), "a|b"},
		{"|a", ctrl('h'), "|a"},
		{"|e\u0301x", ctrl('d'), "|x"},
		{"a|", ctrl('f'), "a|"},
		{"see a/b.go |", ctrl('w'), "see |"},
		{"你好，世界|", alt('b'), "你好，|世界"},
		{"a| bc d", alt('d'), "a| d"},
		{"a\nb|c\nd", ctrl('u'), "a\n|c\nd"},
		{"a\nb|c\nd", ctrl('k'), "a\nb|\nd"},
		{"a|\nb", ctrl('k'), "a|b"},
		{"汉字\nab|c", ctrl('p'), "汉|字\nabc"},
		{"a\nbcd|", ctrl('p'), "a|\nbcd"},
		{"abc|\nd", ctrl('n'), "abc\nd|"},
		{"one two three|", ctrl('p'), "one t|wo three"},
	} {
		in := input{editor: editor{text: strings.Replace(c.before, "|", "", 1), caret: strings.Index(c.before, "|"), width: 10}}
		in.press(c.key)
		if got := in.beforeCaret() + "|" + in.text[in.caret:]; got != c.after {
			t.Errorf("%v in %q gives %q, want %q", c.key, c.before, got, c.after)
		}
	}
}

func TestEditorShowsAllItsTextAndItsCaret(t *testing.T) {
	var keys []tea.KeyPressMsg
	for _, r := range "bfaehdwukypnj" {
		keys = append(keys, ctrl(r))
	}
	for _, s := range []string{"a", "wordword", " ", "\t", "字", "汉字很长，", "👩‍🔬"} {
		keys = append(keys, tea.KeyPressMsg{Code: tea.KeyExtended, Text: s}, tea.KeyPressMsg{Code: tea.KeyExtended, Text: s + s})
	}
	rapid.Check(t, func(t *rapid.T) {
		in := input{editor: editor{width: rapid.IntRange(6, 30).Draw(t, "width")}}
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 60).Draw(t, "keys") {
			in.press(key)
		}
		rows, caret := in.editor.view(1000)
		if strings.Join(rows, "") != strings.ReplaceAll(shown(in.text), "\n", "") || !utf8.ValidString(in.beforeCaret()) {
			t.Fatalf("%q shows as %q", in.text, rows)
		}
		for _, row := range rows {
			if styled.Width(row) >= in.width || caret.X > styled.Width(rows[caret.Y]) {
				t.Fatalf("the caret is at %v in %q", caret, rows)
			}
		}
	})
}
