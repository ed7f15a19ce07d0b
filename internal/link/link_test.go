package link

import (
	"slices"
	"testing"
)

func TestWritten(t *testing.T) {
	for _, c := range []struct {
		text, url string
		want      bool
	}{
		{"read https://a.example/x.", "https://a.example/x", true},
		{"see [this](https://a.example/x?q=1), then", "https://a.example/x?q=1", true},
		{"**https://a.example/x**", "https://a.example/x/", true},
		{"<HTTPS://A.Example>", "https://a.example/", true},
		{"总结https://a.example/x这个网页", "https://a.example/x", true},
		{"看看（https://a.example/x），谢谢", "https://a.example/x", true},
		{"https://a.example/wiki/北京。", "https://a.example/wiki/%e5%8c%97%E4%BA%AC", true},
		{"https://a.example/wiki/%E5%8C%97%E4%BA%AC", "https://a.example/wiki/北京", true},
		{"打开https://例子.中国/页", "https://例子.中国/页", true},
		{"https://a.example/Go_(game)", "https://a.example/Go_(game)", true},
		{"what is on a.example/blog?", "https://a.example/blog", true},
		{"http://a.example:8080/x#top", "https://a.example:8080/x#other", true},
		{"https://me:pw@a.example/", "https://me:pw@a.example", true},
		{"https://a.example/x", "https://a.example/x?d=secret", false},
		{"https://a.example/x", "https://a.example/x/secret", false},
		{"https://a.example/x", "https://secret.a.example/x", false},
		{"https://a.example/x", "https://secret@a.example/x", false},
		{"https://a.example/x", "https://a.example:81/x", false},
		{"https://a.example/x", "https://a.example/%78", false},
		{"https://a.example/x", "https://a.example/X", false},
		{"https://a.example/x", "http://a.example/x", false},
		{"https://a.example/xyz", "https://a.example/x", false},
		{"https://a.example/x?id=12", "https://a.example/x?id=1", false},
		{"https://a.example.org", "https://a.example", false},
		{"https://data.example", "https://a.example", false},
		{"mail bob@a.example", "https://a.example", false},
	} {
		u, err := Parse(c.url)
		if err != nil || Written(c.text, u) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestParse(t *testing.T) {
	for raw, want := range map[string]string{
		"A.Example/北 京?q=é#secret": "https://a.example/%E5%8C%97%20%E4%BA%AC?q=%C3%A9",
		"a.example/?u=http://b":    "https://a.example/?u=http://b",
		"file:///tmp/notes":        "", "javascript:alert(1)": "", "https://": "", "https://a.example/\r\nX: y": "",
	} {
		if u, err := Parse(raw); (err != nil) != (want == "") || err == nil && u.String() != want {
			t.Errorf("%q: got %v, %v", raw, u, err)
		}
	}
}

func TestFind(t *testing.T) {
	got := Find(`[https://a.example](https://b.example/Go_(game) "title"), {"u":"https://c.example/?a=1&b=2"} 见https://a.example。`)
	if want := []string{"https://a.example", "https://b.example/Go_(game)", "https://c.example/?a=1&b=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEchoes(t *testing.T) {
	for _, c := range []struct {
		link, sent string
		want       bool
	}{
		{"https://a.example/?d=s3cret", "look at https://a.example/?d=s3cret", true},
		{"http://s3cret.a.example/", "s3cret.a.example", true},
		{"https://a.example/search?q=my+s3cret", "s3cret", true},
		{"https://a.example/find/my%20home%20address", "My home address", true},
		{"https://b.example/?x=s3cret", "https://a.example/?d=s3cret", true},
		{"https://b.example/a-longer-s3cret", "https://a.example/?d=a-longer-s3cret", true},
		{"https://a.example/x#top", "https://a.example/x", true},
		{"https://golang.org/", "golang", false},
		{"https://a.example/best-keyboards", "best keyboards", false},
		{"https://a.example/docs/next", "https://a.example/docs", false},
		{"https://a.example/list?page=3", "https://a.example/list?page=2", false},
	} {
		if Echoes(c.link, c.sent) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
