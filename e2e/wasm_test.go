//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// buildGuest runs the documented go build in dir.
func buildGuest(t *testing.T, dir, output string) string {
	t.Helper()
	build := exec.Command("go", "build", "-C", dir, "-buildmode=c-shared", "-o", output)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return output
}

func serveMock(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// throughTheLoop has a model call a tool, and then answer with the result.
func (u *user) throughTheLoop(tool, arguments string) string {
	u.t.Helper()
	model := serveMock(u.t, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Role, Content string }
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		delta := fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"1","function":{"name":%q,"arguments":%q}}]}`, tool, arguments)
		if last := request.Messages[len(request.Messages)-1]; last.Role == "tool" {
			content, _ := json.Marshal(last.Content)
			delta = `{"content":` + string(content) + "}"
		}
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", delta)
	})
	withModel := user{u.t, u.home, append([]string{"OPENAI_BASE_URL=" + model, "AGENT_MODEL=mock"}, u.env...)}
	return withModel.run("--allow", tool, "Use the tool.")
}

func TestWASMRustExample(t *testing.T) {
	u := newUser(t)
	github := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.RequestURI {
		case "/repos/golang/go":
			fmt.Fprintf(w, `{"description": "Go, for %s", "stargazers_count": 7}`, r.Header.Get("Authorization"))
		case "/repos/golang/go/releases?per_page=2":
			fmt.Fprint(w, `[{"tag_name": "v2"}, {"tag_name": "v1"}]`)
		default:
			http.NotFound(w, r)
		}
	})
	u.configure("wasm: {repo_info: {endpoints: {api.github.com: '" + github + "'}}}")
	capabilities, err := filepath.Abs("../examples/wasm-rust/capabilities.json")
	check(t, err)
	u.run("tool", "install", need(t, "WASM_RUST_EXAMPLE"), "--capabilities", capabilities, "--yes")
	wantContains(t, u.throughTheLoop("repo_info", `{"action":"releases","repo":"golang/go","count":"2"}`), `"v2"`, `"v1"`)
	wantContains(t, u.throughTheLoop("repo_info", `{"action":"summary","repo":"no/such"}`), "GitHub answered 404")
	u.setSecret("repo_info", "github_token")
	wantContains(t, u.run("tool", "run", "repo_info", "action=summary", "repo=golang/go"), `"Go, for Bearer [redacted]"`)
}

func (u *user) setSecret(tool, name string) {
	u.t.Helper()
	set := u.command("tool", "secret", "set", tool, name)
	set.Stdin = strings.NewReader("a-long-secret\r\n")
	check(u.t, set.Run())
}

func TestWASMWeatherExample(t *testing.T) {
	u := newUser(t)
	meteo := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{
			"/v1/search": `{"results": [{"name": "Oslo", "country": "Norway", "latitude": 59.9, "longitude": 10.7, "timezone": "Europe/Oslo"}]}`,
			"/v1/forecast": `{"current": {"time": "2026-03-02T09:00", "temperature_2m": -3.5}, "current_units": {"temperature_2m": "°C"},
				"daily": {"time": ["2026-03-02"], "temperature_2m_min": [-8.5], "temperature_2m_max": [1.5]}}`,
			"/v1/air-quality": `{"current": {"time": "2026-03-02T09:00", "pm2_5": 12.5}}`,
		}[r.URL.Path])
	})
	endpoints := fmt.Sprintf("endpoints: {geocoding-api.open-meteo.com: %q, api.open-meteo.com: %[1]q, air-quality-api.open-meteo.com: %[1]q}", meteo)
	u.configure("wasm: {weather: {" + endpoints + "}}")
	file := buildGuest(t, "../examples/wasm-weather", filepath.Join(u.home, "weather.wasm"))

	// A file in the tutorial's form, which leaves out the host for air quality.
	u.write("capabilities.json", `{"name": "weather", "network": {"allowed_hosts": ["geocoding-api.open-meteo.com", "api.open-meteo.com"]}}`)
	u.run("tool", "install", file, "--yes")
	wantContains(t, u.throughTheLoop("weather", `{"action":"get_air_quality","city":"Oslo"}`), "wasm: {weather: {hosts: [air-quality-api.open-meteo.com]}}")
	u.configure("wasm: {weather: {hosts: [air-quality-api.open-meteo.com], " + endpoints + "}}")
	wantContains(t, u.run("tool", "run", "weather", "action=get_air_quality", "city=Oslo"), "12.5")

	u.configure("wasm: {weather: {" + endpoints + "}}")
	capabilities, err := filepath.Abs("../examples/wasm-weather/capabilities.json")
	check(t, err)
	u.run("tool", "install", file, "--capabilities", capabilities, "--yes")
	for action, want := range map[string]string{"get_weather": "-3.5", "get_forecast": "-8.5", "get_air_quality": "12.5"} {
		wantContains(t, u.throughTheLoop("weather", `{"action":"`+action+`","city":"Oslo"}`), "Oslo", want)
	}
}

func TestWASMScaffold(t *testing.T) {
	u := newUser(t)
	u.run("tool", "new", "hello", "--wasm")
	dir := filepath.Join(u.home, "hello")
	u.run("tool", "install", buildGuest(t, dir, filepath.Join(dir, "hello.wasm")), "--yes")
	wantContains(t, u.run("tool", "run", "hello", "name=世界"), "Hello, 世界!")
}

func TestWASMGoGuest(t *testing.T) {
	u := newUser(t)
	site := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		w.Header().Set("X-Echo", r.Header.Get("X-Key"))
		_, _ = w.Write(body)
	})
	settings := fmt.Sprintf("wasm:\n  probe:\n    workspace: ~/desk\n    endpoints: {api.test: %q, other.test: %[1]q}\n", site)
	u.configure(settings)
	u.write("desk/notes/a.txt", "a note")
	u.write("capabilities.json", `{"network": {"allowed_hosts": ["api.test"]}, "credentials": [{"name": "key", "inject_as": "X-Key"}],
		"workspace": {"allowed_prefixes": ["notes"]}}`)
	u.run("tool", "install", buildGuest(t, "testdata/wasm-guest", filepath.Join(u.home, "probe.wasm")), "--yes")
	u.setSecret("probe", "key")
	for arguments, want := range map[string]string{
		`{"do":"post","to":"https://api.test/?to=/moved"}`:              "200 OK [redacted] 900000 true false",
		`{"do":"post","to":"https://api.test/?to=https://other.test/"}`: "refused the host other.test",
		`{"do":"read","to":"notes/a.txt"}`:                              "a note",
		`{"do":"read","to":"a.txt"}`:                                    "workspace.allowed_prefixes",
		`{"do":"hoard"}`:                                                "more than its 64 MiB",
		`{"do":"flood"}`:                                                "printed more than the limit",
		`{"do":"panic"}`:                                                "crashed: asked to panic",
	} {
		wantContains(t, u.throughTheLoop("probe", arguments), want)
	}
	u.configure(settings + "    timeout: 1s\n")
	wantContains(t, u.throughTheLoop("probe", `{"do":"sleep"}`), "did not finish within 1s")
}

func TestWASMInAProgramUnderGoRun(t *testing.T) {
	dir := t.TempDir()
	run := exec.Command("go", "run", "./testdata/wasm-host", need(t, "WASM_RUST_EXAMPLE"))
	run.Env = append(os.Environ(), "TMPDIR="+dir)
	out, _ := run.CombinedOutput()
	wantContains(t, string(out), "Look up a GitHub repository")
	if marks, _ := os.ReadFile(filepath.Join(dir, "marks")); string(marks) != "init\nmain\n" {
		t.Errorf("init and main must each run once, and ran as %q", marks)
	}
}
