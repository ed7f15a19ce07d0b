package session

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/llm/llmtest"
	"github.com/goagent/go-agent/tools"
)

func open(dir string, replies ...llmtest.Reply) *Session {
	return &Session{Store: &history.Store{Dir: dir}, Agent: agent.Agent{Model: llmtest.New(replies...)}}
}

func drain(t testing.TB, turn iter.Seq2[agent.Event, error]) (notices []string) {
	t.Helper()
	for ev, err := range turn {
		if err != nil {
			t.Fatal(err)
		}
		if n, ok := ev.(agent.Notice); ok {
			notices = append(notices, n.Text)
		}
	}
	return notices
}

func expectStored(t *testing.T, s *Session, want ...string) {
	t.Helper()
	c, err := s.Store.Load(s.ID())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range c.Messages() {
		got = append(got, m.Text)
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("stored %q, want %q", got, want)
	}
}

func TestRetryUndoAndSettingsSurviveResuming(t *testing.T) {
	s := open(t.TempDir(), llmtest.Say("a1"), llmtest.Say("a2"), llmtest.Say("a2 again"), llmtest.Say("gist"))
	s.SetSystem("be brief")
	drain(t, s.Send(t.Context(), llm.User("q1"), ""))
	drain(t, s.Send(t.Context(), llm.User("q2"), ""))
	drain(t, s.Retry(t.Context()))
	drain(t, s.Compact(t.Context()))
	expectStored(t, s, "q1", "a1", "q2", "a2 again", "gist")

	later := open(s.Store.Dir, llmtest.Say("a3"))
	if err := later.Resume(s.ID()); err != nil {
		t.Fatal(err)
	}
	if q, err := later.Undo(); q.Text != "q2" || err != nil {
		t.Errorf("undid %q, %v", q.Text, err)
	}
	drain(t, later.Send(t.Context(), llm.User("q3"), ""))
	expectStored(t, s, "q1", "a1", "q3", "a3")
	if got := later.Agent.Model.(*llmtest.Model).Requests()[0].System; got != "be brief" {
		t.Errorf("the system prompt is %q", got)
	}
	later.New()
	if _, err := later.Undo(); !errors.Is(err, ErrEmpty) {
		t.Errorf("in a new conversation: %v", err)
	}
}

func TestAResultIsSavedWhileAnEarlierCallHangs(t *testing.T) {
	s := open(t.TempDir(), llmtest.Call("wait", `{"Hang":true}`).And("wait", `{"Hang":false}`))
	hanging := make(chan struct{})
	s.Agent.Tools = tools.NewRegistry(tools.New("wait", "Wait.", func(ctx context.Context, in struct{ Hang bool }) (string, error) {
		if in.Hang {
			close(hanging)
			<-ctx.Done()
		}
		<-hanging
		return "quick", ctx.Err()
	}, tools.ReadOnly()))
	for ev, err := range s.Send(t.Context(), llm.User("q"), "") {
		if err != nil {
			t.Fatal(err)
		}
		if _, ok := ev.(agent.ToolEnd); ok {
			expectStored(t, s, "q", "", "Error: the program stopped", "quick")
			break
		}
	}
	expectStored(t, s, "q", "", "Error: wait was stopped", "quick")
}

func TestAFailedSaveIsReportedOnceAndMadeUpFor(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(blocker, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	s := open(filepath.Join(blocker, "history"), llmtest.Say("a1"), llmtest.Say("a2"))
	if notices := drain(t, s.Send(t.Context(), llm.User("q1"), "")); len(notices) != 1 || !strings.Contains(notices[0], "not being saved") {
		t.Errorf("notices: %q", notices)
	}
	if err := os.Remove(blocker); err != nil {
		t.Fatal(err)
	}
	drain(t, s.Send(t.Context(), llm.User("q2"), ""))
	expectStored(t, s, "q1", "a1", "q2", "a2")
}

// fill stores conversations of so many turns each.
func fill(b *testing.B, conversations, turns int) *history.Store {
	s := open(b.TempDir(), slices.Repeat([]llmtest.Reply{llmtest.Say(strings.Repeat("An answer of a usual length. ", 20))}, conversations*turns)...)
	for i := range conversations {
		s.New()
		for range turns {
			drain(b, s.Send(b.Context(), llm.User(fmt.Sprint("question number", i)), ""))
		}
	}
	return s.Store
}

func BenchmarkContinue(b *testing.B) {
	for _, size := range [][2]int{{10, 1}, {10_000, 1}, {1, 100}, {1, 1000}} {
		store := fill(b, size[0], size[1])
		b.Run(fmt.Sprintf("conversations=%d/turns=%d", size[0], size[1]), func(b *testing.B) {
			for b.Loop() {
				id, err := store.Latest()
				if err := errors.Join(err, (&Session{Store: store}).Resume(id)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		store := fill(b, n, 2)
		b.Run(fmt.Sprint("conversations=", n), func(b *testing.B) {
			for b.Loop() {
				if hits, _ := store.Search("NUMBER999"); len(hits) == 0 {
					b.Fatal("no hit")
				}
			}
		})
	}
}
