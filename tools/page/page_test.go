package page

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/goagent/go-agent/tools"
)

// site serves a handler on loopback, and returns a way to fetch from it.
func site(t *testing.T, handler http.HandlerFunc) func(path, offset string) tools.Result {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c := Config{AllowPrivate: []string{server.Listener.Addr().String()}, CacheDir: t.TempDir()}
	return func(path, offset string) tools.Result {
		return tools.NewRegistry(Tool(c)).Run(t.Context(), "fetch_page", fmt.Appendf(nil, `{"url":%q,"offset":%s}`, server.URL+path, offset))
	}
}

func TestContent(t *testing.T) {
	const chinese, nihongo = "今天的天气很好，我们一起去公园散步，然后在湖边喝茶。", "今日は天気がいいので、みんなで公園を散歩してからお茶を飲みます。"
	english := strings.Repeat("This is the story of the people in the town and of the things that they did there. ", 8)
	longHead := func(s string) string {
		return "<html><head><style>" + strings.Repeat("p{margin:0} ", 400) + "</style></head><body><p>" + s + "</p></body></html>"
	}
	in := func(e encoding.Encoding, s string) string {
		encoded, _ := e.NewEncoder().String(s)
		return encoded
	}
	for name, c := range map[string]struct{ contentType, body, want string }{
		"GBK":        {"text/html", in(simplifiedchinese.GBK, longHead(chinese)), chinese},
		"Shift_JIS":  {"text/html", in(japanese.ShiftJIS, longHead(nihongo)), nihongo},
		"UTF-8":      {"text/html", longHead(chinese), chinese},
		"one accent": {"text/html", "<p>" + english + "café</p>", "there. café"},
		"Latin-1":    {"text/html", "<p>" + english + "caf\xe9</p>", "there. café"},
		"GBK text":   {"text/plain; charset=gb2312", in(simplifiedchinese.GBK, chinese), chinese},
		"no charset": {"text/plain", in(simplifiedchinese.GBK, chinese), "the server names no charset"},
		"base":       {"text/html", `<base href="https://a.example/v2/"><p>Read <a href="next">on</a>.</p>`, "[on](https://a.example/v2/next)"},
		"JSON":       {"application/ld+json", `{"a": "<b>é</b>"}`, `{"a": "<b>é</b>"}`},
		"controls":   {"text/plain", "BM is\x1b[2J text", "BM is[2J text"},
		"unlabelled": {"application/octet-stream", "just words", "just words"},
		"code":       {"text/html", `<p>Run this:</p><pre><code class="language-go">a := b * c</code></pre>`, "```go\na := b * c\n```"},
		"table":      {"text/html", `<p>Prices</p><table><tr><th>Tea</th><th>Cake</th></tr><tr><td>2</td><td>3</td></tr></table>`, "| 2 | 3 |"},
		"list cell":  {"text/html", `<p>Prices</p><table><tr><th>Tea<th>Cake<tr><td>2<td>3<tr><td><ul><li>a<li>b</ul><td>c</table>`, "2 3"},
		"huge span":  {"text/html", `<p>Prices</p><table><tr><th>Tea<th>Cake<tr><td colspan=2000 rowspan=2000>2<td>3</table>`, "2 3"},
		"PDF":        {"application/pdf", "%PDF-1.7", "it is a PDF"},
		"hidden PDF": {"text/html", "%PDF-1.7 words", "it is a PDF"},
		"hidden PNG": {"text/plain", "\x89PNG\r\n\x1a\n\x00", "binary file (image/png)"},
		"Word":       {"application/vnd.openxmlformats-officedocument.wordprocessingml.document", "PK", "binary file"},
		"script":     {"text/html", `<title>App</title><div id="app"></div><script>start()</script>`, "no readable text (HTTP 200)"},
		"empty":      {"text/html", "", "no readable text"},
	} {
		got := site(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			fmt.Fprint(w, c.body)
		})("/", "0")
		if !strings.Contains(got.Text, c.want) {
			t.Errorf("%s: %s is missing from:\n%s", name, c.want, got.Text[max(0, len(got.Text)-300):])
		}
	}
}

func TestSlicesAddUpFromOneFetch(t *testing.T) {
	whole, requests := strings.Repeat("一行字，没有空格", 1500)+strings.Repeat("a line\n", 3000)+"end", 0
	fetch := site(t, func(w http.ResponseWriter, _ *http.Request) {
		requests++
		fmt.Fprint(w, whole)
	})
	form := regexp.MustCompile(`(?s)^[^\n]*\n\n(.*?)(?:\n\n\[Cut .* offset=(\d+)\.\])?$`)
	var read string
	for offset := "0"; offset != ""; {
		parts := form.FindStringSubmatch(fetch("/", offset).Text)
		read, offset = read+parts[1], parts[2]
	}
	if got := fetch("/", "999999"); read != whole || requests != 1 || got.Err == nil {
		t.Errorf("read %d of %d bytes in %d requests; past the end: %s", len(read), len(whole), requests, got.Text)
	}
}

func TestRefusals(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("reached a port that was not granted") }))
	defer other.Close()
	fetch := site(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/packed":
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			defer packed.Close()
			fmt.Fprint(packed, strings.Repeat("a", maxPage+1))
		default:
			http.NotFound(w, r)
		}
	})
	for path, want := range map[string]string{"/away": "fetch.allow_private", "/loop": "10 redirects", "/packed": "limit of 10 MiB", "/gone": "404 Not Found"} {
		if got := fetch(path, "0"); got.Err == nil || !strings.Contains(got.Text, want) {
			t.Errorf("%s: %s", path, got.Text)
		}
	}
}

func TestOnlyFoundLinksAreTrusted(t *testing.T) {
	links := site(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<p>Read <a href="https://a.example/Go_(game)?a=1&amp;b=2">this</a>, <a href="">here</a> or <a href="https://b.example/?x=%s">that</a>.</p>`, r.FormValue("d"))
	})("/?d=s3cret", "0").Links
	if len(links) != 1 {
		t.Fatalf("links: %q", links)
	}
	registry := tools.NewRegistry(Tool(Config{}))
	for address, asks := range map[string]bool{links[0]: false, "https://c.example/x": false, links[0] + "&d=1": true, "https://b.example/?x=s3cret": true} {
		job, err := registry.Prepare(tools.Call{Name: "fetch_page", Args: fmt.Appendf(nil, `{"url":%q}`, address), Given: slices.Values(append(links, "请看https://c.example/x。"))})
		if err != nil || job.NeedsApproval != asks {
			t.Errorf("%s: %+v, %v", address, job, err)
		}
	}
}

func TestMarkdownIsNotVastlyLargerThanThePage(t *testing.T) {
	const row = "<tr><td>some words</td><td>more</td></tr>"
	for name, body := range map[string]string{
		"spans":  "<table><tr><th>a<th>b<tr><td colspan=3000 rowspan=3000>some words<td>more",
		"ragged": "<table><tr>" + strings.Repeat("<th>a", 1500) + strings.Repeat(row, 1500),
		"quotes": strings.Repeat("<blockquote>", 100) + strings.Repeat("<p>some words</p>", 200),
		"lists":  strings.Repeat("<ul><li>a", 100) + strings.Repeat("<p>some words</p>", 200),
	} {
		got, err := extract([]byte(body), "text/html", &url.URL{})
		if err != nil || !strings.Contains(got, "some words") || len(got) > 4*len(body) {
			t.Errorf("%s: %d bytes became %d: %v", name, len(body), len(got), err)
		}
	}
}

func TestDeepPagesKeepTheirTextInOrder(t *testing.T) {
	var body, want string
	for i := range 300 {
		body = fmt.Sprintf("<div><p>before%d</p>%s<p>after%[1]d</p></div>", i, body)
		want = fmt.Sprintf("before%d\n\n%safter%[1]d\n\n", i, want)
	}
	if got, err := extract([]byte(body), "text/html", &url.URL{}); err != nil || got != strings.TrimSpace(want) {
		t.Errorf("got %q, %v", got, err)
	}
	doc, _ := html.Parse(strings.NewReader(body))
	if flatten(doc, 0); isTaller(doc, maxDepth+smallTree+2) {
		t.Error("the tree is still deep")
	}
}

func BenchmarkPage(b *testing.B) {
	for shape, part := range map[string]string{
		"article": `<h2>Heading</h2><p>Some words, <a href="/next">a link</a> and <em>more</em> 文字. ` + strings.Repeat("And then a plain sentence. ", 10) + "</p>",
		"table":   `<tr><td>name</td><td><a href="/next">a link</a></td><td>12.5</td></tr>`,
		"deep":    `<p>Some words, <a href="/next">a link</a>, and then a plain sentence to go with it.</p>`,
		"list":    `<li><a href="/next">a link</a> and some words about it, to go with it</li>`,
	} {
		for _, size := range []int{500_000, 5_000_000} {
			open := map[string]string{"table": "<table><tr><th>a<th>b<th>c</tr>", "list": "<ul>", "deep": strings.Repeat("<div>", 400)}[shape]
			body := []byte("<html><title>T</title><article>" + open + strings.Repeat(part, size/len(part)))
			b.Run(fmt.Sprint(shape, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					if _, err := extract(body, "text/html", &url.URL{Scheme: "https", Host: "a.example"}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
