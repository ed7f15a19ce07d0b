//go:build unix

package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/goagent/go-agent/internal/termtest"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/mcp"
)

func init() {
	scriptPrograms["docs-server"] = func() {
		sum := tools.New("get-sum", "Add two numbers.", func(_ context.Context, in struct {
			A int `json:"a"`
			B int `json:"b"`
		}) (int, error) {
			return in.A + in.B, nil
		})
		_ = mcp.Serve(context.Background(), tools.NewRegistry(sum), os.Stdin, os.Stdout)
	}
}

// Each page's commands are run in order, from an empty home, with a stand-in for
// every service. They must fail only where, and as, the page shows. Those that
// need a tool compiled to WebAssembly are only parsed: e2e/ builds and runs those.
func TestDocsCommandsRun(t *testing.T) {
	needsCompiler := regexp.MustCompile(`tool (install \S+\.wasm|run (hello|repo_info|weather_tool) )`)
	eachPage(t, func(t *testing.T, _, _ string, blocks [][]string) {
		r := newReader(t)
		for _, block := range blocks {
			var steps []string
			switch language, source := block[1], block[2]; language {
			case "go":
				r.program = source
			case "sh":
				steps = strings.Split(source, "\n")
			case "console":
				steps = strings.Split("\n"+source, "\n$ ")
			}
			for _, step := range steps {
				line, shown, _ := strings.Cut(r.standIns.Replace(step), "\n")
				line, _, _ = strings.Cut(line, " #")
				line = strings.TrimSpace(line)
				if _, arguments, ok := strings.Cut(" "+line+" ", " agent "); ok && !strings.HasPrefix(line, "git ") {
					checkCommandLine(t, arguments)
				} else if !strings.HasPrefix(line, "echo ") && !strings.HasPrefix(line, "go run . ") {
					continue
				}
				if !needsCompiler.MatchString(line) {
					r.follow(line, strings.TrimSpace(shown))
				}
			}
		}
	})
}

func checkCommandLine(t *testing.T, arguments string) {
	words, _ := shellwords.Parse(arguments) // up to a pipe or a redirection
	a := &app{stdout: new(bytes.Buffer)}
	root := a.rootCommand()
	cmd, rest, err := root.Find(words)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err == nil {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	if err != nil {
		t.Errorf("agent %s: %v", arguments, err)
	}
}

// A reader follows one page.
type reader struct {
	t        *testing.T
	home     string
	env      []string
	standIns *strings.Replacer
	program  string // the Go source that the page last showed
}

func newReader(t *testing.T) *reader {
	model := newRig(t, func(last wireMessage, _ []byte) string {
		if last.Role == "user" && strings.Contains(last.Content, "weather") {
			return `call get_weather {"city":"Paris"} && get_weather {"city":"Tokyo"}`
		}
		return `say {\"celsius\": 17}`
	})
	site := httptest.NewServer(http.HandlerFunc(serveDocsSite))
	t.Cleanup(site.Close)
	home, provider := model.getenv("HOME"), model.getenv("OPENAI_BASE_URL")
	for name, content := range map[string]string{
		".config/agent/config.yaml": "providers:\n  groq:\n    base_url: " + provider + "\nfetch: {allow_private: [127.0.0.1]}\n",

		"notes.md": "notes", "report.txt": "report", "chart.png": "\x89PNG\r\n\x1a\n\x00",
		"calls.jsonl":             `{"name": "shout", "arguments": {"text": "one"}}` + "\n" + `{"name": "shuot"}`,
		"search.yaml":             "identity: {name: search}\ndescription: {en_US: Search}\nparameters: [{name: query, type: string}]",
		"acme/provider/acme.yaml": "provider: acme\nprovider_credential_schema: {credential_form_schemas: [{variable: api_key, type: secret-input}]}",

		"bin/npx": "#!/bin/sh\nexec docs-server", "bin/tooluniverse-smcp-stdio": "#!/bin/sh\nexec docs-server", "bin/python3": "#!/bin/sh\ncat", "search.py": "",
	} {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return &reader{
		t: t, home: home,
		env: append(model.env, "PATH="+filepath.Join(home, "bin")+":"+os.Getenv("PATH"), "TERM=xterm",
			"AGENT_OPEN_METEO_URL="+site.URL, "SEARXNG_URL="+site.URL, "HF_ENDPOINT="+site.URL, "LLAMA_ARG_UPSTREAM="+provider,
			"GROQ_API_KEY=gsk-docs-0123456789", "MY_LLM_KEY=sk-docs-0123456789"),
		standIns: strings.NewReplacer("go run ./cmd/agent", "agent", "git diff |", "echo a change |", "--http 8765", "--http 0",
			"https://llm.example.com/v1", provider, "https://api.acme.example/v1", provider, "https://example.com", site.URL),
	}
}

// serveDocsSite is Open-Meteo, a search engine, a model hub and a web page.
func serveDocsSite(w http.ResponseWriter, r *http.Request) {
	const weights = "GGUF weights"
	switch path := r.URL.Path; {
	case path == "/v1/search":
		fmt.Fprintf(w, `{"results": [{"name": %q, "admin1": "Texas", "country": "United States", "country_code": "US", "latitude": 33.66, "longitude": -95.56}]}`, r.FormValue("name"))
	case path == "/v1/forecast":
		fmt.Fprint(w, `{"current": {"time": "2026-07-16T09:00", "temperature_2m": 17},
			"daily": {"time": ["2026-07-16"], "weather_code": [1], "temperature_2m_min": [24.1], "temperature_2m_max": [36.4]}}`)
	case path == "/search":
		fmt.Fprint(w, `{"results": [{"title": "Go", "url": "https://go.dev/", "content": "A language."}]}`)
	case strings.HasPrefix(path, "/api/"):
		fmt.Fprintf(w, `[{"path": "tiny-Q4_K_M.gguf", "size": %d, "lfs": {"oid": "%x"}}, {"path": "tiny-Q8_0.gguf", "size": %[1]d, "lfs": {"oid": "%[2]x"}}]`,
			len(weights), sha256.Sum256([]byte(weights)))
	case strings.HasSuffix(path, ".gguf"):
		fmt.Fprint(w, weights)
	default:
		fmt.Fprint(w, "Steep it for three minutes.")
	}
}

// follow runs a line, under which the page shows shown.
func (r *reader) follow(line, shown string) {
	if arguments, ok := strings.CutPrefix(line, "go run . "); ok {
		line = r.build() + " " + arguments
	}
	switch {
	case regexp.MustCompile(`^agent( -c| -f \S+)?$`).MatchString(line):
		r.visit(line, "/help", "\x04", exitOK)
	case strings.Contains(line, "serve --http"):
		r.visit(line, "serving at", "\x03", exitOK, exitInterrupted)
	default:
		out, err := r.shell(line).CombinedOutput()
		// A notice says what is going on, as in "downloading"; any other last word is an error.
		failure := regexp.MustCompile(`(?m)^agent: (\S+).*(\nCorrect .*)?\z`).FindStringSubmatch(shown)
		fails := failure != nil && !strings.HasSuffix(failure[1], "ing")
		if (err != nil) != fails || fails && !strings.Contains(string(out), failure[0]) {
			r.t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
}

func (r *reader) shell(line string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = r.home, r.env
	return cmd
}

// visit runs a command that stays, on a terminal, and leaves it once it is ready.
func (r *reader) visit(line, ready, leave string, codes ...int) {
	window, err := termtest.Start(r.shell("exec "+line), 100, 24)
	if err != nil {
		r.t.Fatal(err)
	}
	defer window.Close()
	if err := window.Await(func(text string) bool { return strings.Contains(text, ready) }); err != nil {
		r.t.Fatalf("%s: %v", line, err)
	}
	window.Type(leave)
	if code := window.Wait(); !slices.Contains(codes, code) {
		r.t.Errorf("%s: exit code %d\n%s", line, code, window.Text())
	}
}

// build returns the path of the page's own program.
func (r *reader) build() string {
	binary := filepath.Join(r.home, "program")
	if err := os.WriteFile(binary+".go", []byte(r.program), 0o600); err != nil {
		r.t.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-ldflags=-s", "-o", binary, binary+".go").CombinedOutput(); err != nil {
		r.t.Fatalf("%v\n%s", err, out)
	}
	return binary
}
