package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/goagent/go-agent/internal/styled"
)

func render(source string, width int) string {
	r := Renderer{Width: width}
	return strings.Join(append(r.Write(source), r.Close()...), "\n")
}

func TestLayout(t *testing.T) {
	rule := strings.Repeat("─", 24)
	for name, c := range map[string]struct{ source, want string }{
		"heading":          {"intro\n## Title ##\n\n\n\nC# text", "intro\n\nTitle\n\nC# text"},
		"wrapping":         {"one two three four five six seven", "one two three four five\nsix seven"},
		"Chinese":          {"今天上海多云转晴最高气温，二十度 with English 混排。", "今天上海多云转晴最高气\n温，二十度 with English\n混排。"},
		"lists":            {"1. first item that has to wrap\n  - inner\n\n   more\n2. [x] done\n-\n", "1. first item that has\n   to wrap\n   ◦ inner\n\n   more\n☑ done\n•"},
		"indented list":    {"  - a\n  - b\n      - c", "• a\n• b\n  ◦ c"},
		"quote":            {"> one\n>\n> - two\n\nout", "│ one\n│\n│ • two\n\nout"},
		"rule":             {"a\n* * *\nb", "a\n" + rule + "\nb"},
		"link":             {"[Go](https://go.dev/a/very/long/path/to/it) ok", "Go\n(https://go.dev/a/very/long/path/to/it)\nok"},
		"bare link":        {"https://x.org/_a_/b", "https://x.org/_a_/b"},
		"not markup":       {"3~5 级, 6~8 级 List<T>\na | b\n2 * 3 a_b_c &lt; \\*", "3~5 级, 6~8 级 List<T>\na | b\n2 * 3 a_b_c < *"},
		"code in a list":   {"- run\n  ```make\n  all:\n  \techo a line that is longer than the screen\n\n  ```\n- next", "• run\n── make ────────────────\nall:\n\techo a line that is longer than the screen\n\n" + rule + "\n• next"},
		"fence in a fence": {"````\n```\n**x**\n```\n````", rule + "\n```\n**x**\n```\n" + rule},
		"Markdown fence":   {"```md\n```sh\nls\n```\n```\n**x**", "── md ──────────────────\n```sh\nls\n```\n" + rule + "\nx"},
		"arithmetic":       {"2*3*4 x**2+y**2\n(a+b)*c*(d)\n算2*3得六，4*5\n\\vec{a}_{i}+b_{j}", "2*3*4 x**2+y**2\n(a+b)*c*(d)\n算2*3得六，4*5\n\\vec{a}_{i}+b_{j}"},
		"file names":       {"__init__.py __len__()\n匹配*.txt和*.md", "__init__.py __len__()\n匹配*.txt和*.md"},
		"formula":          {"$$\na \\\\\n- b\n$$\n\\[\nc \\]\n**x**", rule + "\na \\\\\n- b\n" + rule + "\n" + rule + "\nc \\]\n" + rule + "\nx"},
		"code in a table":  {"|a|b|\n|-|-|\n|`x|y`|z|", "a   │ b\n────┼──\nx|y │ z"},
		"unclosed fence":   {"```\nx", rule + "\nx\n" + rule},
		"indented code":    {"a\n\n    *x*\n      - y\nb", "a\n\n*x*\n  - y\nb"},
		"table":            {"| 城市 | °C |\n|---|--:|\n| 上海 | 8 |\n| a\\|b | 21 |\nafter", "城市 │ °C\n─────┼───\n上海 │  8\na|b  │ 21\n\nafter"},
		"squeezed table":   {"k | v\n-|-\nx | one two three four five six<br>7", "k │ v\n──┼─────────────────────\nx │ one two three four\n  │ five six\n  │ 7"},
		"too many columns": {"|alpha|bravo|charlie|delta|\n|-|-|-|-|\n|1|2|3|4|5|", "alpha: 1\nbravo: 2\ncharlie: 3\ndelta: 4 | 5"},
	} {
		t.Run(name, func(t *testing.T) {
			got := strings.TrimRight(ansi.Strip(render(c.source, 24)), " ")
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestStyles(t *testing.T) {
	long := strings.Repeat("word ", 22)
	for source, want := range map[string]string{
		"这是**“重点”**内容":                        styled.Bold.Render("“重点”"),
		"**注意：**不要":                           styled.Bold.Render("注意："),
		"**注意：**Go 很快":                        styled.Bold.Render("注意："),
		"用**`go`**吧":                          styled.Bold.And(styled.Cyan).Render("go"),
		"这是~~（旧的）~~内容":                        styled.Struck.Render("（旧的）"),
		"Hyper**T**ext":                       styled.Bold.Render("T"),
		"**f**(x)":                            styled.Bold.Render("f"),
		"这是*重点*.":                             styled.Italic.Render("重点"),
		"a __b__.":                            styled.Bold.Render("b"),
		"**API：**这是**重点**":                    styled.Bold.Render("API：") + "这是" + styled.Bold.Render("重点"),
		"见 https://x.org/a，**重点**":            styled.Bold.Render("重点"),
		"见 www.x.org/a。**重点**":                styled.Bold.Render("重点"),
		"**https://x.org/a**和**重点**":          "和" + styled.Bold.Render("重点"),
		"a *b* c":                             styled.Italic.Render("b"),
		long + "**" + long + "end** more":     styled.Bold.Render(long + "end"),
		"```go\nfunc f() {}\n```":             styled.Magenta.Render("func"),
		"```go\n/* a\nb\nfunc */\n```":        styled.Faint.Render("func */"),
		"```go\n/* a\n*/\nfunc f()\n```":      styled.Magenta.Render("func"),
		"```go\ns := `a\nif\n`\n```":          styled.Green.Render("if"),
		"```py\ns = \"\"\"a\nif\n\"\"\"\n```": styled.Green.Render("if"),
		"```sh\n# it's\nif x\n```":            styled.Magenta.Render("if"),
		"```diff\n-old\n+new\n```":            styled.Red.Render("-old"),
	} {
		if got := render(source, 400); !strings.Contains(got, want) {
			t.Errorf("%q gives %q, without %q", source, got, want)
		}
	}
}

func TestLive(t *testing.T) {
	for source, want := range map[string]string{
		"so **bo":              "so bo",
		"so **bold*":           "so bold",
		"run `go":              "run go",
		"``":                   "",
		"| a | b |\n|--":       "a │ b\n──┼──",
		"|a|b|\n|-|-|\n|1|222": "a │ b\n──┼────\n1 │ 222",
		"```go\nx := `":        "x := `",
	} {
		r := Renderer{Width: 40}
		r.Write(source)
		if got := ansi.Strip(strings.Join(r.Live(), "\n")); got != want {
			t.Errorf("%q looks like %q, want %q", source, got, want)
		}
	}
}

func document() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", " ", "  ", "\t", "word ", "汉字", "。", "“", "👩‍🔬", "*", "**", "_", "~~", "`", "```", "```go\n", "# ", "> ", "- ", "1. ",
		"|", "|a|b|\n|-|-|\n", "---", "$$", "2", "[", "](", ")", "<", ">", "<br>", "\\", "https://a.b/c", "/*", strings.Repeat("long text ", 14), strings.Repeat("很长", 30),
		"\x1b]52;c;aGk=\a", "\u009b2J", "\r", "&#27;[2J", "&#x9b;", "&#7;", "&#13;", "&#x202e;", "[a](&#27;c)", "<http://a/&#27;c>",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 60), func(s []string) string { return strings.Join(s, "") })
}

func TestChunksAndPreviewsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, width := document().Draw(t, "source"), rapid.IntRange(1, 100).Draw(t, "width")
		r := Renderer{Width: width}
		var rows []string
		for chunk := range slices.Chunk([]rune(source), rapid.IntRange(1, 40).Draw(t, "size")) {
			rows = append(rows, r.Write(string(chunk))...)
			assertHarmless(t, strings.Join(r.Live(), "\n"))
		}
		got := strings.Join(append(rows, r.Close()...), "\n")
		if diff := cmp.Diff(render(source, width), got); diff != "" {
			t.Fatal(diff)
		}
		assertHarmless(t, got)
		if have, want := strings.Count(got, "汉"), strings.Count(source, "汉"); have < want && !strings.ContainsAny(source, "`~(") {
			t.Fatalf("%d of %d characters are left in %q", have, want, got)
		}
	})
}

func assertHarmless(t *rapid.T, out string) {
	for i, r := range out {
		isStyle := strings.HasPrefix(out[i:], "\x1b[") && strings.HasPrefix(strings.TrimLeft(out[i+2:], "0123456789;"), "m")
		if unicode.IsControl(r) && r != '\n' && r != '\t' && !isStyle || r == '\u202e' {
			t.Fatalf("%q is in %q", r, out)
		}
	}
}

// streams are documents that never end a block: a start, and a chunk to repeat.
var streams = map[string][2]string{
	"code":      {"```go\n", "\tfmt.Println(\"line\", 1) // note\n"},
	"comment":   {"```go\n/*\n", "still a comment\n"},
	"table":     {"|a|b|\n|-|-|\n", "| 上海 | **21** |\n"},
	"list":      {"", "- an *item* of the list\n"},
	"paragraph": {"a stray *star ", "more **words** here "},
	"stars":     {"", "*a _b [c "},
	"Chinese":   {"", "没有空格的很长的一段话，"},
	"base64":    {"", "QUJDREVGR0hJSktMTU5PUA"},
}

func TestLittleIsHeldBack(t *testing.T) {
	for name, s := range streams {
		r := Renderer{Width: 80}
		r.Write(s[0] + strings.Repeat(s[1], 500))
		if live := r.Live(); len(live) > 30 || len(r.line) > 2*maxSpan {
			t.Errorf("%s: %d rows and %d bytes are unfinished", name, len(live), len(r.line))
		}
	}
}

func BenchmarkChunk(b *testing.B) {
	for name, s := range streams {
		for _, before := range []int{5, 5000} {
			b.Run(fmt.Sprintf("%s/after=%d", name, before), func(b *testing.B) {
				start := Renderer{Width: 80}
				start.Write(s[0] + strings.Repeat(s[1], before))
				for b.Loop() {
					r := start
					r.line, r.containers = slices.Clone(r.line), slices.Clone(r.containers)
					r.Write(s[1])
					r.Live()
				}
			})
		}
	}
}
