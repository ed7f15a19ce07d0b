package tui

import (
	"fmt"
	"os"
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
)

// The chat as a whole is tested in cmd/agent/cli, through the real program.

type blank struct{ Backend }

func (blank) Status() Status          { return Status{Model: "mock"} }
func (blank) Messages() []llm.Message { return nil }

// afterTurns returns a chat that has shown n turns, and draws to nowhere.
func afterTurns(b *testing.B, n int) *model {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { null.Close() })
	t := newTerminal(null, null)
	t.before = new(term.State)
	m := newModel(b.Context(), Chat{Backend: blank{}}, t)
	for i := range n {
		m.input.history.add(fmt.Sprint("question ", i))
		m.replay([]llm.Message{
			llm.User("What now?"),
			{Role: llm.RoleAssistant, Calls: []llm.Call{{ID: "1", Name: "get_time"}}},
			{Role: llm.RoleTool, CallID: "1", Text: "noon"},
			{Role: llm.RoleAssistant, Text: "It is **noon**.\n\n- eat\n- rest"},
		})
		m.paint()
	}
	return m
}

// benchmarkFrames draws a frame after every message, which is the worst case.
func benchmarkFrames(b *testing.B, messages ...tea.Msg) {
	for _, turns := range []int{1, 1000} {
		b.Run(fmt.Sprint("turns=", turns), func(b *testing.B) {
			m := afterTurns(b, turns)
			for i := 0; b.Loop(); i++ {
				m.frames.resting = false
				m.Update(messages[i%len(messages)])
			}
		})
	}
}

func BenchmarkKey(b *testing.B) {
	benchmarkFrames(b, tea.KeyPressMsg{Code: '你', Text: "你"}, tea.KeyPressMsg{Code: tea.KeyBackspace})
}

func BenchmarkChunk(b *testing.B) {
	benchmarkFrames(b, update(func(m *model) { m.transcript.Event(agent.Text{Delta: "more **words** "}) }))
}

func TestMentions(t *testing.T) {
	got := mentions(`@a.txt, me@host.org 看@图.png (@"my file") @ x` + "\n@~/b")
	if want := []string{"a.txt,", "图.png", "my file", "~/b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStatusLineFits(t *testing.T) {
	s := Status{Model: "openrouter/vendor/a-long-model-name", Usage: llm.Usage{Input: 999_960, Output: 1234}, Context: 90, ContextSize: 100, Cost: "$1"}
	want := "  openrouter/vendor/a… · ↑1M ↓1.2k tokens · 90% context · $1"
	if got := ansi.Strip(statusLine(s, "Esc stops", 60)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
