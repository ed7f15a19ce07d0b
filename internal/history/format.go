// Package history stores conversations as they happen, one append-only JSON Lines
// file each. A record is one write, so runs may share a file and a crash costs
// at most the line being written.
package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/goagent/go-agent/llm"
)

const formatVersion = 1

// A header is a file's first line.
type header struct {
	Version int       `json:"version"`
	Created time.Time `json:"created"`
	Title   string    `json:"title"`
}

// A Record is any later line: a message of a turn, the undoing of a turn, or new
// settings. Turns are named, so that the lines of simultaneous runs may mix.
type Record struct {
	Turn     string       `json:"turn,omitempty"`
	Time     time.Time    `json:"time"`
	Typed    string       `json:"typed,omitempty"` // a question as it was typed, for [Store.Prompts]
	Message  *llm.Message `json:"message,omitempty"`
	Model    string       `json:"model,omitempty"`
	Usage    llm.Usage    `json:"usage,omitzero"`
	Undo     bool         `json:"undo,omitempty"`
	Settings *Settings    `json:"settings,omitempty"`
}

// Settings are what the user chose for one conversation. Empty means the default.
type Settings struct {
	System string `json:"system,omitempty"`
	Model  string `json:"model,omitempty"`
}

// A Conversation is what a file's records add up to.
type Conversation struct {
	Summary
	Settings Settings
	Turns    []Turn
	Usage    llm.Usage
	Damaged  int // lines that could not be read
}

// A Summary is what a list shows of a conversation.
type Summary struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
}

// A Turn is a question and all that followed from it.
type Turn struct {
	ID       string
	Messages []llm.Message
}

// Apply adds one record.
func (c *Conversation) Apply(r Record) {
	c.Usage = c.Usage.Add(r.Usage)
	if r.Settings != nil {
		c.Settings = *r.Settings
		return
	}
	i := len(c.Turns) - 1
	if r.Message == nil || r.Message.Role != llm.RoleUser || r.Message.Notes.Generated {
		for i >= 0 && c.Turns[i].ID != r.Turn {
			i--
		}
	} else {
		i = -1 // a question always opens a turn, which spares the search
	}
	switch {
	case r.Undo && i >= 0:
		c.Turns = slices.Delete(c.Turns, i, i+1)
	case r.Message != nil && i >= 0:
		c.Turns[i].Messages = append(c.Turns[i].Messages, *r.Message)
	case r.Message != nil:
		c.Turns = append(c.Turns, Turn{r.Turn, []llm.Message{*r.Message}})
	}
}

// Messages returns the turns in the order in which they began, valid to send.
func (c *Conversation) Messages() []llm.Message {
	var all []llm.Message
	for _, turn := range c.Turns {
		all = append(all, turn.Messages...)
	}
	return llm.Repair(all)
}

func parse(id string, data []byte) (*Conversation, error) {
	c := &Conversation{Summary: Summary{ID: id}}
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		var l struct {
			header
			Record
		}
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case json.Unmarshal(line, &l) != nil:
			c.Damaged++
		case l.Version > formatVersion:
			return nil, fmt.Errorf("conversation %s was stored by a newer agent, in format %d; upgrade to open it", id, l.Version)
		case l.Version > 0:
			c.Title = l.Title
		default:
			c.Apply(l.Record)
		}
	}
	return c, nil
}
