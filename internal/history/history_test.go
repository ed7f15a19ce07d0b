package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

func said(c *Conversation) (all []string) {
	for _, m := range c.Messages() {
		all = append(all, m.Text)
	}
	return all
}

// The file holds every kind of line of format 1. It must open whole for ever.
func TestFormat1(t *testing.T) {
	c, err := (&Store{Dir: "testdata"}).Load("fmt001")
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"东京天气？", "", "17 °C", "12:00", "东京 17 °C。", "A second run", "Its answer", "The gist"}
	if got := said(c); !slices.Equal(got, want) || c.Damaged != 0 {
		t.Fatalf("got %q with %d damaged lines", got, c.Damaged)
	}
	if got := (&Store{Dir: "testdata"}).Prompts(9); !slices.Equal(got, want[:1]) {
		t.Errorf("the prompts are %q", got)
	}
	m := c.Messages()
	if c.Settings != (Settings{"Be brief.", "p/m"}) || c.Usage != (llm.Usage{Input: 30, Output: 7, Cached: 8}) || c.Title != "东京天气？" ||
		string(m[0].Images[0].Data) != "png" || m[1].Thinking != "hm" || string(m[1].Calls[0].Opaque.Fields["sig"]) != `"x"` ||
		m[2].Notes.Links[0] != "https://example.com" || !m[3].Notes.Failed || *m[7].Notes.Compaction != (llm.Compaction{Summarised: 7, Shortened: 7}) {
		t.Errorf("got %+v", c)
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	whole, err := os.ReadFile("testdata/20270102-030405-fmt001.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	s := &Store{Dir: t.TempDir()}
	for cut := 0; cut < len(whole); cut += 7 {
		if err := os.WriteFile(s.path("c"), whole[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		before, _ := s.Load("c")
		if err := s.Append(Summary{ID: "c"}, Record{Turn: "new", Message: new(llm.User("after"))}); err != nil {
			t.Fatal(err)
		}
		if after, _ := s.Load("c"); after.Damaged > 1 || !slices.Equal(said(after), append(said(before), "after")) {
			t.Fatalf("cut at %d: %q became %q", cut, said(before), said(after))
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	if _, err := parse("c", []byte(`{"version":2}`)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func TestFindSearchAndPrompts(t *testing.T) {
	s := &Store{Dir: filepath.Join(t.TempDir(), "history")}
	for i, question := range []string{`İİİ say "Héllo" 世界`, "other", "other"} {
		id := "2027-xyz" + string(rune('a'+i))
		if err := s.Append(Summary{ID: id, Title: question}, Record{Turn: "t", Typed: question, Message: new(llm.User(question + "\n\nattached"))}); err != nil {
			t.Fatal(err)
		}
	}
	for part, want := range map[string]string{"XYZB": "2027-xyzb", "b": "", "2027": "", "../history/2027-xyza": "", "": ""} {
		if got, _ := s.Find(part); got != want {
			t.Errorf("Find(%q) = %q", part, got)
		}
	}
	for query, want := range map[string]int{`世界 "HÉLLO"`: 1, "iii": 1, "other": 2, "other 世界": 0, "role": 0} {
		if hits, _ := s.Search(query); len(hits) != want {
			t.Errorf("Search(%q) = %+v", query, hits)
		}
	}
	if got := s.Prompts(5); len(got) != 2 || got[1] != "other" {
		t.Errorf("Prompts = %q", got)
	}
	if info, _ := os.Stat(s.path("2027-xyza")); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}
