package draw

import (
	"math"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/goagent/go-agent/internal/styled"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

func TestCardGivesUpItsBarsBeforeItsText(t *testing.T) {
	card := &tools.Card{Title: "上海", Footer: "credit", Rows: [][]tools.Cell{
		{{Text: "Mon"}, {Text: "小雨"}, {Bar: &tools.Bar{To: 0.5}}, {Text: "9°", Right: true}},
		{{Text: "Tue"}, {Text: "Clear"}, {Bar: &tools.Bar{From: 1, To: 1}}, {Text: "12°", Right: true}},
	}}
	want := `╭──────────────────────╮
│ 上海                 │
│ Mon 小雨  ━━━┈┈┈  9° │
│ Tue Clear ┈┈┈┈┈━ 12° │
│ credit               │
╰──────────────────────╯`
	if diff := cmp.Diff(want, ansi.Strip(strings.Join(Card(card, 24), "\n"))); diff != "" {
		t.Error(diff)
	}
}

func TestAnyCardIsARectangleThatFits(t *testing.T) {
	share := rapid.SampledFrom([]float64{0, 0.3, 1, -5, 9, math.NaN(), math.Inf(1)})
	words := rapid.SampledFrom([]string{"", "a", "雷阵雨伴有冰雹", "two\nlines\t", "\x1b[2J", strings.Repeat("long ", 30)})
	cell := rapid.Custom(func(t *rapid.T) tools.Cell {
		if rapid.Bool().Draw(t, "bar") {
			return tools.Cell{Bar: &tools.Bar{From: share.Draw(t, "from"), To: share.Draw(t, "to")}}
		}
		return tools.Cell{Text: words.Draw(t, "text"), Tone: "unknown"}
	})
	rapid.Check(t, func(t *rapid.T) {
		row, width := rapid.SliceOfN(cell, 0, 8), rapid.IntRange(12, 100).Draw(t, "width")
		rows := Card(&tools.Card{Title: words.Draw(t, "title"), Rows: rapid.SliceOfN(row, 0, 4).Draw(t, "rows"), Notes: row.Draw(t, "notes")}, width)
		for _, row := range rows {
			if w := styled.Width(row); w > width || w != styled.Width(rows[0]) || strings.ContainsAny(row, "\n\t") || strings.Contains(row, "\x1b[2J") {
				t.Fatalf("in %d cells:\n%s", width, strings.Join(rows, "\n"))
			}
		}
	})
}

func TestArgumentsHideNothing(t *testing.T) {
	got := arguments(text.Clean, `{"a\nb": "x\u202e\r\u00a0\ufe0f\udb40\udc41 ", "n": "1", "list": [1, {"k": "`+"\u200b"+`"}], "script": "ls\n  path: \"fake\""}`)
	want := `  a⟨U+000A⟩b: "x⟨U+202E⟩⟨U+000D⟩⟨U+00A0⟩⟨U+FE0F⟩⟨U+E0041⟩ "
  n: "1"
  list: [1,{"k":"⟨U+200B⟩"}]
  script:
  │ ls
  │   path: "fake"`
	if diff := cmp.Diff(want, ansi.Strip(strings.Join(got, "\n"))); diff != "" {
		t.Error(diff)
	}
}
