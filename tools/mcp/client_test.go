package mcp_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

const hello = `{"content":[{"type":"text","text":"hello"}]}`

func TestListsEveryPageDespiteABanner(t *testing.T) {
	s := fake(t, "chatty")
	s.Include, s.Exclude = []string{"re*", "f*"}, []string{"freeze"}
	list := connect(t, s).All()
	if got := names(list); got != "fake_reply fake_flood fake_refuse" {
		t.Fatalf("listed %s", got)
	}
	if reply := list[0]; string(reply.Schema) != orderedSchema || !reply.ReadOnly || reply.Source != "MCP server fake" || !reply.NeedsApproval(tools.Call{}) {
		t.Errorf("got %+v with schema %s", reply, reply.Schema)
	}
	if list[1].ReadOnly {
		t.Error("a tool with no hint is read-only")
	}
}

func TestAnAnswerToANotificationIsPassedOver(t *testing.T) {
	wantParts(t, replyWith(t, connect(t, fake(t, "eager")), hello).Text, "hello")
}

func TestResults(t *testing.T) {
	r := connect(t, fake(t, "plain"))
	png := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + strings.Repeat("x", 1<<20)))
	for _, c := range []struct {
		result, want string
		images       int
	}{
		{hello, "hello", 0},
		{`{"content":[],"structuredContent":{"z":9007199254740993,"a":"<\"é"}}`, `{"z":9007199254740993,"a":"<\"é"}`, 0},
		{`{"content":[{"type":"text","text":"{\"n\": 1}"}],"structuredContent":{"n":1}}`, `{"n": 1}`, 0},
		{`{"content":[{"type":"text","text":"hi"}],"structuredContent":{"result":"hi"}}`, "hi", 0},
		{`{"content":[{"type":"text","text":"Found 1."}],"structuredContent":{"ids":[7]}}`, "Found 1.\n{\"ids\":[7]}", 0},
		{`{"content":[{"type":"text","text":"{\"n\":2}"}],"structuredContent":{"n":2,"rows":["Oslo","Rome"]}}`, `{"n":2}` + "\n" + `{"n":2,"rows":["Oslo","Rome"]}`, 0},
		{`{"content":[{"type":"text","text":"Oslo"}],"structuredContent":{"all":["Oslo","Rome"]}}`, "Oslo\n" + `{"all":["Oslo","Rome"]}`, 0},
		{`{"content":[{"type":"text","text":"Oslo"},{"type":"text","text":"Rome"}],"structuredContent":{"result":["Oslo","Rome"]}}`, "Oslo\nRome", 0},
		{`{"content":[{"type":"text","text":"{\"n\": 1}"},{"type":"text","text":"{\"n\": 2}"}],"structuredContent":{"result":[{"n":1},{"n":2}]}}`, `{"n": 1}` + "\n" + `{"n": 2}`, 0},
		{`{"structuredContent":{"z":1,"a":"two words, and some more to go with them"},"content":[{"type":"text","text":"Sent."},{"type":"json","id":7}]}`,
			"Sent.\n" + `{"type":"json","id":7}` + "\n" + `{"z":1,"a":"two words, and some more to go with them"}`, 0},
		{`{"content":[{"type":"image","mimeType":"image/jpeg","data":"` + png + `"}]}`, "[Image 1]", 1},
		{`{"content":[{"data":"\u0069` + png[1:] + `","type":"image"}]}`, "[Image 1]", 1},
		{`{"content":[{"type":"resource","resource":{"uri":"file:///a","blob":"` + png + `"}}]}`, "<file:///a>\n[Image 1]", 1},
		{`{"content":[{"type":"audio","mimeType":"audio/wav","data":"AAAA"}]}`, "[Left out: audio/wav. Only 8 images of up to 5 MiB in all can be shown.]", 0},
		{`{"content":[{"type":"resource_link","name":"a","uri":"file:///a"},{"type":"resource","resource":{"uri":"b:","text":"B"}}]}`, "a <file:///a>\n<b:>\nB", 0},
		{`{"content":[{"type":"text","text":"no such row"}],"isError":true}`, "Error: no such row", 0},
	} {
		got := replyWith(t, r, c.result)
		if got.Text != c.want || len(got.Images) != c.images || c.images > 0 && got.Images[0].MediaType != "image/png" {
			t.Errorf("%.100s\n gave %q and %d images, want %q", c.result, got.Text, len(got.Images), c.want)
		}
	}
}

func TestAFloodIsCutAndTheServerKept(t *testing.T) {
	s := fake(t, "plain")
	r := connect(t, s)
	got := r.Run(t.Context(), "fake_flood", json.RawMessage(`{"with":"a\\u4e2d\\\"文"}`))
	wantParts(t, got.Text, `a中"文a中`, "[Cut:")
	if got := replyWith(t, r, hello); got.Err != nil || heard(s, "initialize") != 1 {
		t.Errorf("after the flood: %v, and %d starts", got.Err, heard(s, "initialize"))
	}
}

func TestAFloodOfRowsIsCutAndTheServerKept(t *testing.T) {
	s := fake(t, "plain")
	r := connect(t, s)
	got := r.Run(t.Context(), "fake_flood", json.RawMessage(`{"with":"row\"},{\"type\":\"text\",\"text\":\""}`))
	wantParts(t, got.Text, "row\nrow\n", "[Cut:")
	if got := replyWith(t, r, hello); got.Err != nil || heard(s, "initialize") != 1 {
		t.Errorf("after the flood: %v, and %d starts", got.Err, heard(s, "initialize"))
	}
}

func TestFailuresToStartAreExplained(t *testing.T) {
	crash, mute := fake(t, "crash"), fake(t, "mute")
	mute.StartTimeout = time.Second
	for _, c := range []struct {
		server mcp.Server
		want   []string
	}{
		{crash, []string{"MCP server fake: it ended (exit status 3)", "usage: fake DATABASE", "cannot log in"}},
		{mute, []string{"did not start within 1s", "still loading"}},
		{mcp.Server{Command: []string{"no-such-program"}}, []string{"no-such-program", "install it"}},
		{mcp.Server{URL: "localhost:80"}, []string{"must be a web address"}},
		{mcp.Server{}, []string{"a command or a url"}},
	} {
		client, _ := watch(t, c.server, mcp.Options{})
		_, err := client.Tools(t.Context())
		wantParts(t, err, c.want...)
	}
}

func TestADeadServerIsRestartedButNoCallRepeated(t *testing.T) {
	s := fake(t, "plain")
	r := connect(t, s)
	wantParts(t, r.Run(t.Context(), "fake_die", nil).Err, "exit status 1", "out of memory")
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { wantParts(t, replyWith(t, r, hello).Text, "hello") })
	}
	calls.Wait()
	if starts, calls := heard(s, "initialize"), heard(s, "tools/call"); starts != 2 || calls != 5 {
		t.Errorf("%d starts and %d calls, want 2 and 5", starts, calls)
	}
}

func TestOnlyAStuckServerIsRestartedAfterATimeout(t *testing.T) {
	for tool, starts := range map[string]int{"fake_stall": 1, "fake_freeze": 2} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			s := fake(t, "plain")
			s.Timeout = 500 * time.Millisecond
			r := connect(t, s)
			wantParts(t, r.Run(t.Context(), tool, nil).Err, "did not finish within 500ms")
			if got := replyWith(t, r, hello); got.Err != nil || heard(s, "initialize") != starts {
				t.Errorf("then %v after %d starts, want %d", got.Err, heard(s, "initialize"), starts)
			}
		})
	}
}

func TestCancellationReachesTheServer(t *testing.T) {
	s := fake(t, "plain")
	r := connect(t, s)
	await := func(method string) {
		for i := 0; heard(s, method) == 0; i++ {
			if time.Sleep(5 * time.Millisecond); i == 2000 {
				t.Errorf("the server never heard %s", method)
				return
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		await("tools/call")
		cancel()
	}()
	if got := r.Run(ctx, "fake_stall", nil); !errors.Is(got.Err, context.Canceled) {
		t.Errorf("got %v", got.Err)
	}
	await("notifications/cancelled")
}

func TestAChangeIsKnownWhenTheCallReturns(t *testing.T) {
	r := connect(t, fake(t, "plain"))
	r.Run(t.Context(), "fake_grow", nil)
	if got := names(r.All()); got != "fake_reply fake_grown" {
		t.Errorf("listed %s", got)
	}
}

func TestCachedList(t *testing.T) {
	s, o := fake(t, "plain"), mcp.Options{CacheDir: t.TempDir()}
	s.Command = append(s.Command, "script")
	edit := func(content string) {
		if err := os.WriteFile(filepath.Join(s.Dir, "script"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	known := func(s mcp.Server) bool {
		client, _ := watch(t, s, o)
		known, fresh := client.Known()
		return known && fresh
	}
	edit("one")
	first, _ := watch(t, s, o)
	want, err := first.Tools(t.Context())
	if first.Close(); err != nil {
		t.Fatal(err)
	}

	_, r := watch(t, s, o)
	if got := r.All(); names(got) != names(want) || string(got[0].Schema) != orderedSchema || !got[0].ReadOnly || heard(s, "initialize") != 1 {
		t.Errorf("the cache gave %s after %d starts", names(got), heard(s, "initialize"))
	}
	wantParts(t, replyWith(t, r, hello).Text, "hello")

	changed := s
	changed.Env = map[string]string{"FAKE_SERVER": "chatty"}
	if !known(s) || known(changed) {
		t.Errorf("known: %v, and with another variable: %v", known(s), known(changed))
	}
	if edit("longer"); known(s) {
		t.Error("the list outlived an edit to the server")
	}
}

func TestSecretsStayHidden(t *testing.T) {
	const key = "sk-planted-0123"
	s, crash, o := fake(t, "plain"), fake(t, "crash"), mcp.Options{CacheDir: t.TempDir()}
	s.Env["API_KEY"], crash.Env["API_KEY"] = key, key
	s.Env["KEY_FILE"], s.Env["REGION"], s.Env["DATABASE"] = s.Dir, "eu-west", "postgres://me:hunter22@db/x?token=in-query"
	s.Command = append(s.Command, "serve", "--api-key", "in-flag", "--header", "Authorization: Bearer in-header")
	client, r := watch(t, s, o)
	list, err := client.Tools(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	crashing, _ := watch(t, crash, o)
	_, crashed := crashing.Tools(t.Context())
	entries, _ := filepath.Glob(filepath.Join(o.CacheDir, "*"))
	cached, _ := os.ReadFile(entries[0])
	for _, said := range []string{list[0].Description, string(cached), crashed.Error(), r.Run(t.Context(), "fake_refuse", nil).Text} {
		if strings.Contains(said, key) || !strings.Contains(said, "[redacted]") {
			t.Errorf("said %q", said)
		}
	}
	got := replyWith(t, r, fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, key+" hunter22 in-query in-flag in-header eu-west "+s.Dir))
	if want := strings.Repeat("[redacted] ", 5) + "eu-west " + s.Dir; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
}

func BenchmarkCall(b *testing.B) {
	r := connect(b, fake(b, "plain"))
	for b.Loop() {
		if got := replyWith(b, r, hello); got.Err != nil {
			b.Fatal(got.Err)
		}
	}
}
