package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

// TestMain lets the test binary stand in for a server.
func TestMain(m *testing.M) {
	if habit := os.Getenv("FAKE_SERVER"); habit != "" {
		fakeServer(habit)
		return
	}
	m.Run()
}

// fake returns a server with the given habit. It notes what it hears in heard(s).
func fake(t testing.TB, habit string) mcp.Server {
	self, err := exec.LookPath(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	return mcp.Server{Name: "fake", Command: []string{self}, Dir: t.TempDir(), Env: map[string]string{"FAKE_SERVER": habit, "GORACE": "atexit_sleep_ms=0"}}
}

func heard(s mcp.Server, method string) int {
	log, _ := os.ReadFile(filepath.Join(s.Dir, "heard"))
	return strings.Count(string(log), method+"\n")
}

const orderedSchema = `{"type":"object","properties":{"zebra":{"type":"integer","maximum":9007199254740993},"apple":{"type":"string"}}}`

// fakeServer writes the protocol by hand, to do what no SDK would.
func fakeServer(habit string) {
	log, _ := os.OpenFile("heard", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	key := os.Getenv("API_KEY")
	switch habit {
	case "crash":
		fmt.Println("usage: fake DATABASE")
		fmt.Fprintln(os.Stderr, "cannot log in with", key)
		os.Exit(3)
	case "chatty":
		fmt.Print("Welcome to \"fake\n{\"level\":\"info\"}\n\n42\r\nready> ")
	}
	second := `{"name":"grow"},{"name":"die"},{"name":"stall"},{"name":"freeze"},{"name":"flood"},{"name":"refuse"}`
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 1<<24)
	for frozen := habit == "mute"; in.Scan(); {
		req := gjson.Parse(in.Text())
		method, args := req.Get("method").Str, req.Get("params.arguments")
		fmt.Fprintln(log, method)
		reply := func(field, value string) {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%q:%s} `+"\r\n", req.Get("id").Raw, field, value)
		}
		if habit == "eager" && !req.Get("id").Exists() {
			fmt.Println(`{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"unknown method"}}`)
		}
		if frozen || !req.Get("id").Exists() {
			fmt.Fprintln(os.Stderr, "still loading")
			continue
		}
		switch method + " " + req.Get("params.name").Str + req.Get("params.cursor").Str {
		case "initialize ":
			reply("result", `{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"fake","version":"1"}}`)
		case "tools/list ":
			reply("result", `{"nextCursor":"2","tools":[{"name":"reply","description":"Uses `+key+`.","annotations":{"readOnlyHint":true},"inputSchema":`+orderedSchema+`}]}`)
		case "tools/list 2":
			reply("result", `{"tools":[`+second+`]}`)
		case "tools/call reply":
			reply("result", args.Get("apple").Str)
		case "tools/call grow":
			second = `{"name":"grown"}`
			fmt.Println(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
			reply("result", `{"content":[]}`)
		case "tools/call die":
			fmt.Fprintln(os.Stderr, "out of memory")
			os.Exit(1)
		case "tools/call freeze":
			frozen = true
		case "tools/call stall":
		case "tools/call flood":
			flood := strings.Repeat(args.Get("with").Str, 20<<20/len(args.Get("with").Str))
			reply("result", `{"content":[{"type":"text","text":"`+flood+`"}]}`)
		default:
			reply("error", `{"code":-32601,"message":"not for `+key+`"}`)
		}
	}
}

// watch returns a client, and a registry that follows its tools.
func watch(t testing.TB, s mcp.Server, o mcp.Options) (*mcp.Client, *tools.Registry) {
	client, r := mcp.NewClient(s, o), new(tools.Registry)
	t.Cleanup(client.Close)
	client.Watch(func(list []tools.Tool) {
		r.RemoveFunc(func(tools.Tool) bool { return true })
		for _, tool := range list {
			if err := r.Add(tool); err != nil {
				t.Error(err)
			}
		}
	})
	return client, r
}

func connect(t testing.TB, s mcp.Server) *tools.Registry {
	t.Helper()
	client, r := watch(t, s, mcp.Options{})
	if _, err := client.Tools(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r
}

// replyWith has the fake server answer with the given result.
func replyWith(t testing.TB, r *tools.Registry, result string) tools.Result {
	args, _ := json.Marshal(map[string]string{"apple": result})
	return r.Run(t.Context(), "fake_reply", args)
}

func wantParts(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if s := fmt.Sprint(got); !strings.Contains(s, part) {
			t.Errorf("%q is missing from: %.500s", part, s)
		}
	}
}

func names(list []tools.Tool) string {
	var names []string
	for _, t := range list {
		names = append(names, t.Name)
	}
	return strings.Join(names, " ")
}
