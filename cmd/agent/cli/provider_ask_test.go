//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

type dialogue struct {
	code                   int
	screen, stdout, config string
}

// converse runs the program on a terminal. Each pair in script is a prompt to wait
// for and the line to type.
func converse(t *testing.T, env map[string]string, args []string, script ...string) (d dialogue) {
	t.Helper()
	person, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer person.Close()
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	env["HOME"] = t.TempDir()
	for _, variable := range localServerVariables() {
		env[variable] = nothing.URL
	}
	var stdout bytes.Buffer
	a := &app{stdin: terminal, stdout: &stdout, stderr: terminal, getenv: func(name string) string { return env[name] }}
	exit := make(chan int, 1)
	go func() {
		defer terminal.Close()
		exit <- a.run(t.Context(), args)
	}()
	defer time.AfterFunc(30*time.Second, func() { person.Close() }).Stop()
	buffer := make([]byte, 4096)
	read := func() bool {
		n, err := person.Read(buffer)
		d.screen += string(buffer[:n])
		return err == nil
	}
	for step := range slices.Chunk(script, 2) {
		for from := len(d.screen); !strings.Contains(d.screen[from:], step[0]) || !strings.HasSuffix(d.screen, " "); {
			if !read() {
				t.Fatalf("%q never came:\n%s", step[0], d.screen)
			}
		}
		if strings.Contains(step[0], "hidden") {
			time.Sleep(100 * time.Millisecond) // echo goes off just after the prompt
		}
		fmt.Fprintln(person, step[1])
	}
	for read() {
	}
	d.code, d.stdout = <-exit, stdout.String()
	config, _ := os.ReadFile(filepath.Join(env["HOME"], ".config/agent/config.yaml"))
	d.config = string(config)
	return d
}

func (d dialogue) expect(t *testing.T, code int, stdout string, config ...string) {
	t.Helper()
	missing := slices.ContainsFunc(config, func(line string) bool { return !strings.Contains(d.config, line) })
	if d.code != code || !strings.Contains(d.stdout, stdout) || missing || strings.Contains(d.screen, "sk-") {
		t.Errorf("exit %d\nscreen:\n%s\nstdout:\n%s\nconfig:\n%s", d.code, d.screen, d.stdout, d.config)
	}
}

func vendorURL(t *testing.T, models ...string) string {
	server := httptest.NewServer(vendor("sk-right-key", models...))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestFirstRunSetsUpAndAnswers(t *testing.T) {
	url := vendorURL(t, "embed-1", "big-a", "big-b", "small")
	converse(t, map[string]string{}, []string{"--no-tools", "hi"},
		"Provider [local]", "99",
		"from the list", "2",
		"Base URL", "example",
		"must be a URL", url+"/chat/completions",
		"A name for it", "我的",
		"hidden", "sk-wrong-key",
		"another key?", "y",
		"hidden", "sk-right-key",
		"Model [big-a]", "big",
		"2 big-b", "2",
	).expect(t, 0, "I am big-b", "model: 我的/big-b", "base_url: "+url+"\n", "api_key: sk-right-key", "context: 8192")
}

func TestATypedKeyIsNotBlamedOnTheConfig(t *testing.T) {
	d := converse(t, map[string]string{}, []string{"provider", "add", "mine", "--base-url", vendorURL(t, "a")},
		"hidden", "sk-wrong-key", "another key?", "", "Save it anyway?", "")
	if d.expect(t, 1, ""); !strings.Contains(d.screen, "refused the key") || strings.Contains(d.screen, "config") {
		t.Errorf("screen:\n%s", d.screen)
	}
}

func TestAKeyThatMayNotListModels(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.Error(w, "Missing scopes: api.model.read", http.StatusUnauthorized)
		} else {
			playReply(w, r, 1, "say Hello")
		}
	}))
	defer server.Close()
	converse(t, map[string]string{"MINE_API_KEY": "sk-right-key"}, []string{"provider", "add", "mine", "--base-url", server.URL},
		"Model", "a").expect(t, 0, "Added mine", "model: mine/a")
}

func TestLocalModelStaysChosen(t *testing.T) {
	converse(t, map[string]string{}, []string{"provider", "add"}, "Provider [local]", "").
		expect(t, 0, "The default is now local/", "model: "+localName(defaultLocal))
}

func TestFailedTestCallSavesNothing(t *testing.T) {
	d := converse(t, map[string]string{"MINE_API_KEY": "sk-right-key"}, []string{"provider", "add", "mine", "--base-url", vendorURL(t, "a")},
		"Model [a]", "gone", "Save it anyway?", "")
	if d.expect(t, 1, ""); d.config != "" {
		t.Errorf("saved:\n%s", d.config)
	}
}

func TestDifyPromptsInTheUsersLanguage(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mine.yaml")
	_ = os.WriteFile(file, []byte(`provider: mine
model_credential_schema:
  model: {label: {en_US: Name, zh_Hans: 名称}}
  credential_form_schemas:
    - {variable: api_key, type: secret-input, label: {en_US: Key, zh_Hans: 密钥}}
    - {variable: server_url, type: text-input, label: {en_US: Address, zh_Hans: 地址}}
    - {variable: context_size, type: text-input, default: "4096", label: {zh_Hans: 上下文}}
`), 0o600)
	converse(t, map[string]string{"LANG": "zh_CN.UTF-8"}, []string{"provider", "add", "--from", file},
		"地址", vendorURL(t), "密钥 (hidden", "sk-right-key", "名称", "m", "上下文", "32000", "Save it anyway?", "y",
	).expect(t, 0, "Added mine", "model: mine/m", "context: 32000")
}
