package draw

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
)

// running is a call that has started and not ended.
type running struct {
	call    llm.Call
	summary string
	since   time.Time
}

func (t *Transcript) endCall(ev agent.ToolEnd) {
	if i := slices.IndexFunc(t.running, func(r running) bool { return r.call.ID == ev.Call.ID }); i >= 0 {
		t.running = slices.Delete(t.running, i, i+1)
	}
	result := ev.Result
	mark, outcome := styled.Red.Render("✗ "), styled.Text(nil)
	if result.Took > 0 {
		outcome = outcome.Add(styled.Faint, duration(result.Took)+" ")
	}
	switch {
	case result.Err == nil:
		mark = styled.Green.Render("✓ ")
	case errors.Is(result.Err, agent.ErrDenied):
		outcome = outcome.Add(styled.Red, "denied")
	case errors.Is(result.Err, context.Canceled):
		outcome = outcome.Add(styled.Red, "stopped")
	default:
		outcome = outcome.Add(styled.Red, text.Line(t.Safe(strings.TrimPrefix(result.Text, "Error: ")), 400))
	}
	row := t.callRow(mark, ev.Call, t.summarise(ev.Call), outcome.String())
	details := func() {
		rows := append([]string{row}, arguments(t.Safe, cmp.Or(ev.Call.Malformed, string(ev.Call.Args)))...)
		t.add(block, append(rows, quoted(styled.Faint, t.Safe(result.Text))...)...)
	}
	if t.open {
		details()
	} else {
		t.folded = append(t.folded, details)
		t.add(steps, row)
	}
	if result.Card != nil {
		t.add(steps, Card(result.Card, t.Width)...)
	}
}

// summarise returns a call's arguments in short.
func (t *Transcript) summarise(call llm.Call) string {
	const enough = 400
	summary := text.Line(t.Safe(call.Malformed), enough)
	gjson.ParseBytes(call.Args).ForEach(func(key, value gjson.Result) bool {
		if s := text.Line(t.Safe(value.String()), enough/2); s != "" {
			summary += " " + styled.Faint.Render(text.Line(key.String(), 40)+"=") + s
		}
		return len(summary) < enough
	})
	return strings.TrimSpace(summary)
}

// callRow fits a call on one row. The arguments give way to the outcome, down to
// a third of the room.
func (t *Transcript) callRow(mark string, call llm.Call, summary, outcome string) string {
	row := mark + styled.Bold.Render(text.Line(call.Name, 64))
	if outcome != "" {
		outcome = styled.Faint.Render(" · ") + outcome
	}
	if room := t.Width - styled.Width(row) - 1; summary != "" && room > 0 {
		row += " " + styled.Cut(summary, max(room-styled.Width(outcome), room/3))
	}
	return styled.Cut(row+outcome, t.Width)
}

// Approval returns what the user must see before allowing a call.
func Approval(safe func(string) string, call tools.Call) []string {
	title := styled.Yellow.Render("? ") + styled.Bold.Render(call.Name) + " needs approval"
	return append([]string{title}, arguments(safe, string(call.Args))...)
}

// arguments returns all of a JSON object, a member to a row, with nothing cut
// and nothing invisible.
func arguments(safe func(string) string, object string) (rows []string) {
	parsed := gjson.Parse(object)
	if !gjson.Valid(object) || !parsed.IsObject() {
		return quoted(styled.Plain, safe(reveal(object)))
	}
	parsed.ForEach(func(key, value gjson.Result) bool {
		name := "  " + styled.Cyan.Render(strings.ReplaceAll(reveal(key.String()), "\n", "⟨U+000A⟩")) + ":"
		switch s := safe(reveal(value.String())); {
		case value.Type != gjson.String:
			rows = append(rows, name+" "+safe(reveal(value.Get("@ugly").Raw)))
		case strings.Contains(s, "\n"):
			rows = append(append(rows, name), quoted(styled.Plain, s)...)
		default:
			rows = append(rows, name+` "`+s+`"`)
		}
		return true
	})
	return rows
}

// quoted sets lines behind a bar, so that none can pass for the program's own.
func quoted(style styled.Style, s string) (rows []string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(s, "\n"), "\n") {
		rows = append(rows, styled.Faint.Render("  │ ")+style.Render(line))
	}
	return rows
}

// reveal spells out each character that a terminal would hide or obey.
func reveal(s string) string {
	const brailleBlank = '\u2800'
	var b strings.Builder
	for _, r := range s {
		if r == '\n' || r == '\t' || unicode.IsPrint(r) && r != brailleBlank && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "⟨U+%04X⟩", r)
		}
	}
	return b.String()
}
