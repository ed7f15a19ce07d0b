package rank

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSearch(t *testing.T) {
	documents := []Document{
		{Title: "getPDBEntry", Body: "Fetch a structure."},
		{Title: "lookup_variant", Body: "Describe a variant.", Details: "id such as rs671234"},
		{Title: "tianqi", Body: "查询城市的天气预报"},
		{Title: "huilv", Body: "查询人民币USD汇率"},
		{Title: "menu", Body: "Lists the dishes of a café."},
		{Title: "send_mail", Body: "Write to someone.", Details: "attach a calendar"},
		{Title: "calendar", Body: "Show meetings."},
		{Title: "stock", Body: "查库存，按书名"},
	}
	index := New(documents)
	for query, want := range map[string][]string{
		"pdb entries":       {"getPDBEntry"},
		"GETPDBENTRY":       {"getPDBEntry"},
		"what is rs429358?": {"lookup_variant"},
		"明天北京天气怎么样":         {"tianqi"},
		"查询汇率":              {"huilv", "tianqi"},
		"ＵＳＤ":               {"huilv"},
		"书":                 {"stock"},
		"CAFE listing":      {"menu"},
		"calendars":         {"calendar", "send_mail"},
		"what is the":       nil,
		"\u0301 \xff":       nil,
		"":                  nil,
	} {
		var got []string
		for _, i := range index.Search(query, 2) {
			got = append(got, documents[i].Title)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q found %v, want %v", query, got, want)
		}
	}
}

func TestTiesKeepTheirOrder(t *testing.T) {
	index := New(slices.Repeat([]Document{{Title: "twin"}}, 5))
	for n, want := range [][]int{nil, {0}, {0, 1}} {
		if got := index.Search("twin", n); !slices.Equal(got, want) {
			t.Errorf("the best %d are %v, want %v", n, got, want)
		}
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("getPDBEntry2 天气", "İ\u0301ß's")
	f.Fuzz(func(t *testing.T, body, query string) {
		if got := New([]Document{{Body: body}}).Search(query, 5); len(got) > 1 {
			t.Errorf("found %v among one document", got)
		}
	})
}

func Benchmark(b *testing.B) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, 20_000)
	words := func(n int) string {
		var s strings.Builder
		for range n {
			fmt.Fprintf(&s, "w%x ", zipf.Uint64())
		}
		return s.String()
	}
	for _, size := range []int{2500, 25_000} {
		documents := make([]Document, size)
		for i := range documents {
			documents[i] = Document{words(4), words(40), words(40)}
		}
		b.Run(fmt.Sprint("New/", size), func(b *testing.B) {
			for b.Loop() {
				New(documents)
			}
		})
		b.Run(fmt.Sprint("Search/", size), func(b *testing.B) {
			index, query := New(documents), words(12)
			for b.Loop() {
				index.Search(query, 5)
			}
		})
	}
}
