package styled

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWrapFitsAndKeepsEachCharacterInItsStyle(t *testing.T) {
	words := rapid.SampledFrom([]string{"a", "word", " ", "\n", "汉字", "。", "é", "https://a.b/" + strings.Repeat("c/", 20)})
	marked := func(texts ...Text) (all string) {
		for _, t := range texts {
			for _, span := range t {
				for _, r := range strings.Join(strings.Fields(span.Text), "") {
					all += string(span.Style) + string(r)
				}
			}
		}
		return all
	}
	rapid.Check(t, func(t *rapid.T) {
		var text Text
		for i, word := range rapid.SliceOf(words).Draw(t, "words") {
			text = text.Add([]Style{Bold, Red, Plain}[i%3], word)
		}
		width := rapid.IntRange(2, 30).Draw(t, "width")
		rows := text.Wrap(width)
		for _, row := range rows {
			if row.Width() > width || strings.Contains(row.Plain(), "\n") {
				t.Fatalf("%q does not fit", row.Plain())
			}
		}
		if marked(rows...) != marked(text) {
			t.Fatalf("%v became %v", text, rows)
		}
	})
}
