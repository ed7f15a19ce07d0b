package tui

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
)

func note(s string) update { return func(m *model) { m.transcript.Note(s) } }

func (m *model) chooseModel(name string) {
	if name != "" {
		m.start("Opening "+text.Line(name, 100), func(ctx context.Context) (update, error) {
			if err := m.Backend.SetModel(ctx, name); err != nil {
				return nil, err
			}
			return func(m *model) {
				m.warmed = time.Time{}
				m.transcript.Note("The model is now " + m.status.Model + ".")
			}, nil
		})
		return
	}
	m.start("Listing models", func(ctx context.Context) (update, error) {
		models, err := m.Backend.Models(ctx)
		if len(models) == 0 {
			return note("No model is listed. Name one with /model NAME."), err
		}
		return func(m *model) { m.pick("Model", models, m.status.Model, (*model).chooseModel) }, err
	})
}

func (m *model) listTools(string) {
	m.start("", func(context.Context) (update, error) {
		list := m.Backend.Tools()
		if len(list) == 0 {
			return note("No tool is offered."), nil
		}
		return func(m *model) {
			widest, rows := 0, make([]string, len(list))
			for _, t := range list {
				widest = max(widest, min(len(t.Title), 30))
			}
			for i, t := range list {
				name := styled.Pad(styled.Cyan.Render(t.Title), widest, 0)
				rows[i] = styled.Cut("  "+name+"  "+styled.Faint.Render(text.Line(t.Detail, 400)), m.frames.width)
			}
			m.transcript.Print(rows...)
		}, nil
	})
}

func (m *model) newConversation(string) {
	m.start("", func(context.Context) (update, error) {
		m.Backend.New()
		return func(m *model) { m.changeConversation("This is a new conversation.", nil) }, nil
	})
}

func (m *model) resume(id string) {
	m.start("Reading the history", func(ctx context.Context) (update, error) {
		if id == "" {
			stored, err := m.Backend.Conversations()
			if len(stored) == 0 {
				return note("No conversation is stored."), err
			}
			return func(m *model) { m.pick("Resume", stored, "", (*model).resume) }, err
		}
		if err := m.Backend.Resume(ctx, id); err != nil {
			return nil, err
		}
		messages := m.Backend.Messages()
		return func(m *model) { m.changeConversation("Resumed "+id+".", messages) }, nil
	})
}

func (m *model) changeConversation(remark string, messages []llm.Message) {
	clear(m.allowed)
	m.transcript.Begin()
	m.transcript.Note(remark)
	m.replay(messages)
}

func (m *model) retry(string) {
	m.echo("/retry")
	m.play("", func(ctx context.Context) Turn { return m.Backend.Retry(ctx, m.approve) }, "")
}

func (m *model) compact(string) { m.play("Summarising", m.Backend.Compact, "") }

func (m *model) undo(string) {
	m.start("", func(context.Context) (update, error) {
		question, err := m.Backend.Undo()
		if err != nil {
			return nil, err
		}
		return note("Took back “" + text.Line(question.Text, 80) + "” and its answer."), nil
	})
}

func (m *model) system(prompt string) {
	if prompt == "" {
		m.transcript.Note(m.status.System)
		return
	}
	m.start("", func(context.Context) (update, error) {
		if prompt == "default" {
			m.Backend.SetSystem("")
			return note("The system prompt is the default again."), nil
		}
		m.Backend.SetSystem(prompt)
		return note("The system prompt is set."), nil
	})
}

func (m *model) copyAnswer(string) {
	m.start("", func(context.Context) (update, error) {
		for _, msg := range slices.Backward(m.Backend.Messages()) {
			answer := text.Clean(msg.Text)
			if msg.Role != llm.RoleAssistant || answer == "" {
				continue
			}
			if m.Desktop.Copy(answer) {
				return note("Copied the last answer."), nil
			}
			return func(m *model) {
				m.term.write(ansi.SetSystemClipboard(answer))
				m.transcript.Note("Asked the terminal to copy the last answer.")
			}, nil
		}
		return nil, errors.New("there is no answer to copy yet")
	})
}

func (m *model) export(path string) {
	m.start("", func(context.Context) (update, error) {
		path, err := m.Backend.Export(strings.Trim(path, `"`))
		if err != nil {
			return nil, err
		}
		return note("Saved as " + path + "."), nil
	})
}
