package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/goagent/go-agent/internal/draw"
	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/tools"
)

// The answers appear, and count, only after these pauses. Until then keys go to
// the draft, so that the "y" in a sentence cannot approve a call.
const (
	afterAsking = 300 * time.Millisecond
	afterTyping = 1500 * time.Millisecond
)

// Over a draft, a key may be the rest of a sentence that was broken off. It is an
// answer only if no other follows within this time.
const alone = 700 * time.Millisecond

// An approval is a call that waits for the user's answer.
type approval struct {
	tool   string
	rows   int // that its arguments took
	answer chan<- bool
	ready  bool
	held   *tea.KeyPressMsg // an answer, unless more is typed
	waits  int              // tells the latest pause from those that a key cut short
}

// approve is the chat's [Approver]. It runs on the job's goroutine.
func (m *model) approve(ctx context.Context, call tools.Call) bool {
	answer := make(chan bool, 1)
	m.send(update(func(m *model) {
		if m.allowed[call.Name] {
			answer <- true
			return
		}
		// Printed, not live, so that arguments of any length can be scrolled through.
		rows := draw.Approval(m.Safe, call)
		m.transcript.Print(rows...)
		m.approval = &approval{tool: call.Name, answer: answer}
		for _, row := range rows[1:] {
			m.approval.rows += 1 + styled.Width(row)/m.frames.width
		}
		m.awaitPause()
	}))
	select {
	case yes := <-answer:
		return yes
	case <-ctx.Done():
		return false
	}
}

func (m *model) awaitPause() {
	a := m.approval
	a.ready = false
	a.waits++
	wait := a.waits
	m.after(max(afterAsking, time.Until(m.typed.Add(afterTyping))), func(*model) { a.ready = a.ready || a.waits == wait })
}

// pressInApproval reports whether it took the key as an answer. Digits serve where
// an input method takes the letters.
func (m *model) pressInApproval(key tea.KeyPressMsg) bool {
	a := m.approval
	if held := a.held; held != nil {
		a.held = nil
		if a.ready && key.Code == tea.KeyEnter { // as at a shell's question
			m.answer(*held)
			return true
		}
		m.input.press(*held)
		m.noteTyping()
	}
	switch {
	case !a.ready || !slices.Contains([]string{"y", "1", "a", "2", "n", "3"}, strings.ToLower(key.String())):
		return false
	case m.input.text == "":
		m.answer(key)
	default:
		a.held = &key
		m.after(alone, func(m *model) {
			if m.approval == a && a.ready && a.held == &key {
				m.answer(key)
			}
		})
	}
	return true
}

func (m *model) answer(key tea.KeyPressMsg) {
	name := strings.ToLower(key.String())
	m.allowed[m.approval.tool] = name == "a" || name == "2"
	m.approval.answer <- name != "n" && name != "3"
	m.approval = nil
}

func (a *approval) view(width int, typing bool) []string {
	const fewRows = 10
	rows := []string{""}
	if a.rows > fewRows {
		rows = append(rows, styled.Faint.Render(fmt.Sprintf("  The arguments of %s fill the %d rows above.", a.tool, a.rows)))
	}
	if !a.ready && typing {
		return append(rows, styled.Faint.Render("  Stop typing to answer."))
	} else if !a.ready {
		return append(rows, "")
	}
	key := styled.Bold.And(styled.Cyan)
	answers := styled.Plain.Text("Run it? ").
		Add(key, "[y]").Add(styled.Plain, " once  ").
		Add(key, "[a]").Add(styled.Plain, " for this conversation  ").
		Add(key, "[n]").Add(styled.Plain, " no")
	return append(rows, answers.Hang("  ", width)...)
}
