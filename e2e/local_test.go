//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestLocalAnswersThroughTools(t *testing.T) {
	model := need(t, "E2E_MODEL")
	for _, c := range []struct{ question, tool, subject, fact string }{
		{"What is the weather in Tokyo right now?", "get_weather", tokyo, "17.3"},
		{"Search the web: what is the latest release of the Zig language?", "web_search", "news.example", "0.19.4"},
	} {
		t.Run(c.tool, func(t *testing.T) {
			u, searchConfig := newModelUser(t)
			u.env = append(u.env, llamaSettings...)
			u.configure(searchConfig)
			askModel(u, "--local="+model, c.question).want(t, c.tool, c.subject, c.fact)
			if args := llamaServerOf(u); args != nil {
				t.Errorf("still running: %q", args)
			}
		})
	}
}

func TestLocalServerIsPrivateAndDiesWithAgent(t *testing.T) {
	u := newUser(t, "HF_ENDPOINT="+startHub(t, need(t, "E2E_MODEL")))
	agent := u.command("--local=maker/model", "Count to one thousand.")
	check(t, agent.Start())

	var args []string
	eventually(t, "the server starts", func() bool { args = llamaServerOf(u); return args != nil })
	root := "http://127.0.0.1:" + args[slices.Index(args, "--port")+1]
	eventually(t, "the downloaded model loads", func() bool { return answers(root + "/health") })
	if answers(root+"/props") || strings.Contains(strings.Join(args, " "), "--api-key") {
		t.Errorf("another user of this machine could use the server: %q", args)
	}

	check(t, agent.Process.Kill())
	_ = agent.Wait()
	eventually(t, "the server ends", func() bool { return llamaServerOf(u) == nil })
}

// startHub stands in for Hugging Face, with model as the one file of every repository.
func startHub(t *testing.T, model string) (url string) {
	f, err := os.Open(model)
	check(t, err)
	defer f.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, f)
	check(t, err)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			fmt.Fprintf(w, `[{"path":%q,"size":%d,"lfs":{"oid":"%x"}}]`, filepath.Base(model), size, sum.Sum(nil))
		} else {
			http.ServeFile(w, r, model)
		}
	}))
	t.Cleanup(hub.Close)
	return hub.URL
}

// llamaServerOf returns the command line of a server that runs in the user's home, or nil.
func llamaServerOf(u *user) []string {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if dir, _ := os.Readlink(process + "/cwd"); dir == u.home {
			line, _ := os.ReadFile(process + "/cmdline")
			if args := strings.Split(string(line), "\x00"); filepath.Base(args[0]) == "llama-server" {
				return args
			}
		}
	}
	return nil
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
