//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestChatInTmux narrows the window in mid-reply, with and without a draft.
func TestChatInTmux(t *testing.T) {
	for name, c := range map[string]struct{ env, draft string }{
		"unknown terminal": {env: "-u TMUX -u TERM_PROGRAM TERM=xterm-256color"},
		"typing":           {draft: "还有一个问题"},
	} {
		t.Run(name, func(t *testing.T) {
			chunks := make(chan string, 400)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				for r.Method == http.MethodPost {
					select {
					case chunk := <-chunks:
						fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", chunk)
						w.(http.Flusher).Flush()
					case <-r.Context().Done():
						return
					}
				}
			}))
			t.Cleanup(server.Close)
			p := newPane(newUser(t, "OPENAI_BASE_URL="+server.URL, "AGENT_MODEL=mock", "LANG=C.UTF-8"), "env "+c.env+" "+agentPath)
			p.await("mock")
			p.tmux("send-keys", "go", "Enter", c.draft)
			p.await(c.draft)
			for i := range 340 {
				if chunks <- fmt.Sprintf("w%03d%s", i, []string{" ", "\n"}[min(i/40, 1)]); i == 17 {
					p.await("w017")
					p.tmux("resize-window", "-x", "40")
					p.await("w007\nw008")
				}
			}
			p.await("w339")
			p.tmux("send-keys", "C-c")
			text := p.await("Stopped.")
			for i := range 340 {
				if n := strings.Count(text, fmt.Sprintf("w%03d", i)); n != 1 {
					t.Fatalf("word %d is there %d times:\n%s", i, n, text)
				}
			}
			if strings.Count(text, "❯") != 2 || !strings.Contains(text, "❯ go\n\nw000") {
				t.Errorf("rows are stale or lost:\n%s", text)
			}
		})
	}
}

// A pane is a command in a tmux server of its own.
type pane struct{ *user }

func newPane(u *user, command string) pane {
	p := pane{u}
	p.tmux("new-session", "-d", "-x", "100", "-y", "24", command)
	u.t.Cleanup(func() { p.tmux("kill-server") })
	return p
}

func (p pane) tmux(args ...string) string {
	p.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-S", filepath.Join(p.home, "s")}, args...)...)
	cmd.Env = p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %q: %v; .ci/run e2e installs it\n%s", args, err, out)
	}
	return string(out)
}

// await returns the scrollback and the window, once they hold part.
func (p pane) await(part string) (text string) {
	p.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if text = p.tmux("capture-pane", "-p", "-S", "-"); strings.Contains(text, part) {
			return text
		}
	}
	p.t.Fatalf("no %q in:\n%s", part, text)
	return ""
}
