//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func (u *user) installExample(name string) {
	u.t.Helper()
	path, err := filepath.Abs("../examples/tools/" + name + ".yaml")
	check(u.t, err)
	u.run("tool", "install", "--yes", path)
}

func TestPythonExamples(t *testing.T) {
	u := newUser(t, "OPENAI_API_KEY=sk-not-for-tools")
	for _, name := range []string{"word_count", "run_shell", "read_file"} {
		u.installExample(name)
	}
	wantContains(t, u.run("tool", "run", "word_count", "text=to be or not to be", "top=2"), `{"words": 6, "frequent": {"to": 2, "be": 2}}`)
	wantContains(t, u.try("tool", "run", "word_count", "text=?").stderr, "the text has no words")

	u.write("my notes.txt", "第一行\n"+strings.Repeat("more\n", 500)+"last\n")
	wantContains(t, u.run("tool", "run", "read_file", "path=my notes.txt"), "第一行\n", "[More follows, from line 501.]")
	if got := u.run("tool", "run", "read_file", "path=~/my notes.txt", "line=501"); got != "more\nlast\n" {
		t.Errorf("the second page is %q", got)
	}
	wantContains(t, u.try("tool", "run", "read_file", "path=absent").stderr, "No such file")
	wantContains(t, u.run("tool", "run", "run_shell", `command=ls; echo "key=$OPENAI_API_KEY." >&2; exit 3`), "my notes.txt", "key=.", "[exit status 3]")

	u.run("tool", "new", "shout")
	wantContains(t, u.run("tool", "run", "shout", "text=héllo"), "HÉLLO")
}

func TestHTTPExample(t *testing.T) {
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `[{"number": 7, "title": %q, "state": %q, "body": "long"}]`, r.URL, r.Header.Get("Authorization"))
	}))
	defer github.Close()
	u := newUser(t, "GITHUB_API_URL="+github.URL, "GITHUB_TOKEN=ghp_private")
	u.installExample("github_issues")
	wantContains(t, u.run("tool", "run", "github_issues", "owner=golang", "repo=go"),
		`[{"number":7,"title":"/repos/golang/go/issues?per_page=10&state=open","state":"[redacted]"}]`)
}

func TestUnrulyToolsCostLittle(t *testing.T) {
	for name, script := range map[string]string{
		"prints 20 MB":     "yes | head -c 20000000",
		"shouts 20 MB":     "yes | head -c 20000000 >&2; exit 1",
		"prints for ever":  "yes",
		"never ends":       "sleep 600",
		"forks":            "sleep 600 & sleep 600 &",
		"forks as daemons": "setsid sleep 600 >/dev/null 2>&1 &",
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.write(".config/agent/tools/unruly.yaml", fmt.Sprintf("description: Misbehave.\ntimeout: 1s\ncommand: [sh, -c, %q]", script))
			cmd := u.command("tool", "run", "unruly")
			out, _ := cmd.CombinedOutput()
			peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
			t.Logf("%d MB, %d bytes of output", peak, len(out))
			if peak >= 50 || len(out) == 0 || len(out) > 70_000 {
				t.Error("want under 50 MB and a capped result")
			}
			for tries := 0; u.hasProcesses(); tries++ { // a killed one takes a moment to go
				if time.Sleep(10 * time.Millisecond); tries == 200 {
					t.Fatal("a process is left over")
				}
			}
		})
	}
}

func (u *user) hasProcesses() bool {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	return slices.ContainsFunc(environments, func(path string) bool {
		env, _ := os.ReadFile(path)
		return strings.Contains(string(env), "HOME="+u.home+"\x00")
	})
}
