package mcp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/goagent/go-agent/tools"
)

func specsNamed(names ...string) (specs []spec) {
	for _, name := range names {
		specs = append(specs, spec{name: name})
	}
	return specs
}

func TestNames(t *testing.T) {
	got := names(Prefix("my files"), specsNamed("get.sum", "a.b", "a_b", "读取", "search"), func(name string) bool { return name == "my_files_search" })
	for i, want := range []string{"my_files_get_sum", "my_files_a_b_????????", "my_files_a_b", "my_files_????????", "my_files_search_????????"} {
		if !tools.Match([]string{want}, got[i]) {
			t.Errorf("got %s, want %s", got[i], want)
		}
	}
	if got := Prefix("12306"); got != "mcp_12306_" || Prefix("地图") == Prefix("天气") {
		t.Errorf("got %s, %s and %s", got, Prefix("地图"), Prefix("天气"))
	}
}

func TestALostNameJoinsTheDescription(t *testing.T) {
	if got := new(Client).newSpec(&sdk.Tool{Name: "查询余票", Description: "Trains."}); got.description != "查询余票: Trains." {
		t.Errorf("got %q", got.description)
	}
}

func TestNamesAreValidDistinctAndStable(t *testing.T) {
	word := rapid.StringMatching(`(x{60})?[a1_. 中文-]{1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		prefix, specs := Prefix(word.Draw(t, "server")), specsNamed(rapid.SliceOfDistinct(word, rapid.ID).Draw(t, "tools")...)
		got := names(prefix, specs, nil)
		for i, name := range got {
			if err := tools.CheckName(name); err != nil || slices.Index(got, name) != i {
				t.Fatalf("%q among %q: %v", name, got, err)
			}
		}
		slices.Reverse(specs)
		if slices.Reverse(got); !slices.Equal(got, names(prefix, specs, nil)) {
			t.Fatal("the names depend on the order")
		}
	})
}

func TestAStringMayBeCutAnywhere(t *testing.T) {
	const escapes = `\u4e2d\\\"\n`
	for pad := range len(escapes) + 1 {
		var s shortener
		s.write([]byte(`{"text":"` + strings.Repeat("x", maxString-pad) + escapes + escapes + `","after":"kept"}`))
		var got struct{ Text, After string }
		if err := json.Unmarshal(s.out.Bytes(), &got); err != nil || got.After != "kept" || len(got.Text) > maxString+2 {
			t.Errorf("%d bytes before the limit: %d bytes, %q, %v", pad, len(got.Text), got.After, err)
		}
	}
}

func TestLongResultsStayJSON(t *testing.T) {
	many := func(item string) string { return strings.Repeat(item+",", 3*maxContainer/len(item)) + item }
	image := func(size int) string { return `{"data":"` + strings.Repeat("B", size) + `","type":"image"}` }
	for _, c := range []struct {
		result, path, want string
		most               int
	}{
		{`"structuredContent":{"rows":[` + many(`{"a":["]\"},",1]}`) + `],"n":1}`, "structuredContent.rows.9.a.0", `]"},`, 2 * maxContainer},
		{`"structuredContent":{` + many(`"data":1`) + `}`, "structuredContent.data", "1", 2 * maxContainer},
		{`"content":[` + many(`{"text":""}`) + `]`, "content.@reverse.0.type", "text", 2 * maxContainer},
		{`"content":[{"text":"` + many("a") + `","type":"text"}]`, "content.0.type", "text", maxContainer},
		{`"content":[` + image(maxBinary-8) + "," + image(16) + `]`, "content.[1.data,1.type]", `["AAAA","image"]`, 200},
		{`"tools":[` + many(`{"name":"a"}`) + `,{"name":"z"}]`, "tools.@reverse.0.name", "z", maxMessage},
	} {
		s := shortener{shelf: new(shelf)}
		ok := s.write([]byte(`{"result":{` + c.result + `,"isError":true},"id":7}`))
		got := s.out.String()
		if !ok || !gjson.Valid(got) || len(got) > c.most || !strings.HasSuffix(got, `"isError":true},"id":7}`) || gjson.Get(got, "result."+c.path).String() != c.want {
			t.Errorf("%.40s: %d bytes, ending in %s", c.result, len(got), got[max(0, len(got)-150):])
		}
	}
	if new(shortener).write([]byte(strings.Repeat("[", maxDepth+1))) {
		t.Error("nesting has no limit")
	}
}

func cacheList(dir string, n int, age time.Duration) (Server, Options) {
	s, o := Server{Name: "lab", URL: "http://127.0.0.1:0"}, Options{CacheDir: dir}
	c := NewClient(s, o)
	defer c.Close()
	c.list = &list{fetched: time.Now().Add(-age)}
	for i := range n {
		c.list.specs = append(c.list.specs, spec{fmt.Sprint("assay_", i), strings.Repeat("word ", 70), strings.Repeat(" ", 400) + "{}", false})
	}
	c.saveList()
	return s, o
}

func TestAnOldListIsKnownButNotFresh(t *testing.T) {
	c := NewClient(cacheList(t.TempDir(), 1, 25*time.Hour))
	defer c.Close()
	if known, fresh := c.Known(); !known || fresh {
		t.Errorf("known %v, fresh %v", known, fresh)
	}
}

func BenchmarkCachedList(b *testing.B) {
	for _, n := range []int{2500, 25_000} {
		s, o := cacheList(b.TempDir(), n, 0)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				c := NewClient(s, o)
				c.Watch(func(list []tools.Tool) { tools.NewRegistry(list...).Offer(nil) })
				c.Close()
			}
		})
	}
}
