//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/goagent/go-agent"

func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// askAboutTokyo has a program do the main job, with a model that repeats the temperature.
func askAboutTokyo(t *testing.T, program string) {
	t.Helper()
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		message := `{"tool_calls":[{"id":"1","function":{"name":"get_weather","arguments":"{\"city\":\"Tokyo\"}"}}]}`
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "17.3") {
			message = `{"content":"It is 17.3 °C."}`
		}
		fmt.Fprintf(w, `{"choices":[{"message":%s,"finish_reason":"stop"}]}`, message)
	}))
	defer model.Close()
	u, _ := newModelUser(t)
	wantContains(t, shell(t, u.home, program+" 'How warm is Tokyo?'", append(u.env, "OPENAI_BASE_URL="+model.URL, "AGENT_MODEL=m")...), "It is 17.3")
}

func TestReleaseArchives(t *testing.T) {
	dist, dir := need(t, "E2E_DIST"), t.TempDir()
	if checked := shell(t, dist, "sha256sum -c checksums.txt"); strings.Count(checked, ": OK") != 6 {
		t.Errorf("want six archives:\n%s", checked)
	}
	archives, _ := filepath.Glob(dist + "/agent_*_linux_" + runtime.GOARCH + ".tar.gz")
	wantContains(t, shell(t, dir, "tar -xvf "+archives[0]), "completions/agent.zsh", "man/agent.1", "LICENSE", "docs/chat.md", "schemas/config.json")
	wantContains(t, shell(t, dir, "./agent --version; ldd agent || true"), "version v"+strings.Split(filepath.Base(archives[0]), "_")[1], "not a dynamic")
	askAboutTokyo(t, dir+"/agent")
}

func TestInstallFromSource(t *testing.T) {
	dir := t.TempDir()
	shell(t, "..", "git clone -q . "+dir+"/go-agent")
	commit := strings.TrimSpace(shell(t, dir+"/go-agent", "git switch -qC main && git rev-parse --short=12 HEAD"))
	// Dependencies come from the module cache, and this module from the clone, by git.
	env := []string{
		"GOBIN=" + dir, "GOFLAGS=-buildvcs=true", "GOSUMDB=off", "GOPRIVATE=" + module,
		"GOPROXY=file://" + strings.TrimSpace(shell(t, dir, "go env GOMODCACHE")) + "/cache/download",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + dir + "/go-agent.insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
	for _, install := range []string{"go -C go-agent install ./cmd/agent", "go install " + module + "/cmd/agent@" + commit} {
		if got := shell(t, dir, "rm -f agent; "+install+"; ./agent --version", env...); !regexp.MustCompile(`version v\d.*(` + commit + `|\.\d+\n)`).MatchString(got) {
			t.Errorf("after %s: %s", install, got)
		}
	}
	askAboutTokyo(t, dir+"/agent")

	// A module of someone else's, set up as the library page says.
	shell(t, dir, `mkdir own; cd own; go mod init example.com/own
		cp ../go-agent/examples/own-tool/main.go .
		go mod edit -replace `+module+`=../go-agent
		go build -mod=mod -buildvcs=false`, env...)
	wantContains(t, shell(t, dir, "own/own tool run days_between from=2027-01-01 to=2027-01-03", "HOME="+dir), "2")
	askAboutTokyo(t, dir+"/own/own")
}
