package llm

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
)

// idLength is the only one that Mistral takes. Other servers take any.
const idLength = 9

// conversation returns the request's messages in a form that strict servers accept.
func (e *encoder) conversation() (system string, messages []Message) {
	history := Repair(e.req.Messages)
	// A server would refuse, or carry on with, a broken answer at the end.
	for n := len(history); n > 0 && history[n-1].Role == RoleAssistant && history[n-1].Notes.Failed; n-- {
		history = history[:n-1]
	}
	messages = make([]Message, 0, len(history)+1)
	if system = e.req.System; system != "" && e.changes.has(noSystem) {
		system, messages = "", append(messages, User(system))
	}
	add := func(m Message) {
		if n := len(messages); m.Role == RoleUser && n > 0 && messages[n-1].Role == RoleTool && e.changes.has(alternate) {
			messages = append(messages, Message{Role: RoleAssistant, Text: "I have the results."})
		}
		messages = append(messages, m)
	}
	var images []Image // a tool's message can hold none, so they follow the last result
	for i, m := range history {
		if m = e.suit(m); m.Role == RoleTool {
			images = append(images, m.Images...)
			m.Text, m.Images = cmp.Or(m.Text, "(no output)"), nil
		}
		blank := m.Role == RoleAssistant && len(m.Calls) == 0 && strings.TrimSpace(m.Text) == ""
		if !blank && m.Notes.Compaction == nil {
			add(m)
		}
		if len(images) > 0 && (i+1 == len(history) || history[i+1].Role != RoleTool) {
			add(Message{Role: RoleUser, Text: "These images are part of the tool results above.", Images: images})
			images = nil
		}
	}
	return system, joinNeighbours(messages)
}

// suit applies the changes that concern one message.
func (e *encoder) suit(m Message) Message {
	if len(m.Images) > 0 && (e.changes.has(noImages) || e.changes.has(skipImages)) {
		m.Text, m.Images = strings.TrimSpace(m.Text+"\n[An image was left out here: the model could not read it.]"), nil
		e.notice("%s refuses the images in this conversation, so they are left out.")
	}
	if len(e.req.Tools) == 0 && (e.changes.has(noTools) || e.changes.has(callsAsText)) {
		for _, call := range m.Calls {
			m.Text = strings.TrimSpace(fmt.Sprintf("%s\n[Called the tool %s with %s]", m.Text, call.Name, call.Args))
		}
		if m.Calls = nil; m.Role == RoleTool {
			m.Role, m.Text = RoleUser, "[The tool's result]\n"+m.Text
		}
	}
	return m
}

// joinNeighbours makes one message of each run from the user or the assistant,
// as many chat templates demand.
func joinNeighbours(messages []Message) []Message {
	joined := messages[:0]
	for len(messages) > 0 {
		n := 1
		for n < len(messages) && messages[n].Role == messages[0].Role && messages[0].Role != RoleTool {
			n++
		}
		m := messages[n-1] // only the last of a run can have calls
		if n > 1 {
			texts := make([]string, n)
			m.Images = nil
			for i, part := range messages[:n] {
				texts[i], m.Images = part.Text, append(m.Images, part.Images...)
			}
			m.Text = strings.Join(texts, "\n\n")
		}
		joined, messages = append(joined, m), messages[n:]
	}
	return joined
}

// asksAboutImage reports whether the user's latest message has an image. To
// answer without that would be to answer another question.
func (t *turn) asksAboutImage() bool {
	for _, m := range slices.Backward(t.req.Messages) {
		if m.Role == RoleUser && !m.Notes.Generated {
			return len(m.Images) > 0
		}
	}
	return false
}

// callID returns id, or a stand-in if the server refuses other providers' ids.
func (e *encoder) callID(id string) string {
	if e.changes.has(shortIDs) && (len(id) != idLength || strings.ContainsFunc(id, isNotAlphanumeric)) {
		return digest(id)[:idLength]
	}
	return id
}

// callName returns name in a form that servers take back, even if the model made it up.
func (e *encoder) callName(name string) string {
	const longest = 64
	safe := strings.Map(func(r rune) rune {
		if isNotAlphanumeric(r) && r != '-' {
			return '_'
		}
		return r
	}, text.Head(name, longest))
	if safe != name && offered(e.req.Tools, name) {
		return name
	}
	return cmp.Or(safe, "_")
}

func isNotAlphanumeric(r rune) bool {
	return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

func (c Call) arguments() string { return cmp.Or(string(c.Args), "{}") }

func (i Image) dataURL() string {
	return "data:" + i.MediaType + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}
