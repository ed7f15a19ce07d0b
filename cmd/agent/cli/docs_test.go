//go:build unix

package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/tools/declared"
)

const repository = "../../.."

// eachPage runs a subtest for each page of the manual, with its fenced blocks as
// {whole, language, text}.
func eachPage(t *testing.T, test func(t *testing.T, path, page string, blocks [][]string)) {
	top, _ := filepath.Glob(repository + "/*.md")
	pages, _ := filepath.Glob(repository + "/docs/*.md")
	for _, path := range append(top, pages...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page, err := files.ReadText(path, 1<<20)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, page, regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(page, -1))
		})
	}
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, page string, _ [][]string) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			source, _ := os.ReadFile(target)
			headings := strings.NewReplacer(" ", "-", "`", "", "'", "", "?", "", ",", "").Replace(strings.ToLower(string(source)))
			if err != nil || link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s leads nowhere", link[0])
			}
		}
	})
}

func TestDocsSnippetsLoadAndCompile(t *testing.T) {
	eachPage(t, func(t *testing.T, _, _ string, blocks [][]string) {
		for _, block := range blocks {
			var err error
			switch language, source := block[1], block[2]; {
			case language == "yaml" && strings.Contains(source, "\ndescription:"):
				_, err = declared.Parse("tool.yaml", source)
			case language == "yaml":
				err = config.Decode("config.yaml", source, new(config.Config))
			case language == "go" && strings.HasPrefix(source, "package main"):
				program := filepath.Join(t.TempDir(), "main.go")
				err = files.WriteCache(program, []byte(source))
				if out, err := exec.Command("go", "list", "-export", program).CombinedOutput(); err != nil { // compiles without linking
					t.Errorf("%s", out)
				}
			}
			if err != nil {
				t.Errorf("%v in:\n%s", err, block[2])
			}
		}
	})
}

// Every agent command must be one that the program takes. Those that need nothing
// but a model are run too, in a page's order, and must fail only where the page
// shows an error. The tests in e2e/ cover the kinds that need more.
func TestDocsCommandsRun(t *testing.T) {
	needsMore := regexp.MustCompile(`--local|https://|get_forecast|web_search|groq/|my_llm|mcp (add|serve)|ref_|wasm|hello|repo_info|weather_tool|search\.yaml|^agent( -c| -f \S+)? +#`)
	eachPage(t, func(t *testing.T, _, _ string, blocks [][]string) {
		r, dir := newRig(t, always(`say {\"celsius\": 17}`)), t.TempDir()
		for name, content := range map[string]string{
			"notes.md": "notes", "chart.png": "\x89PNG\r\n\x1a\n\x00", "calls.jsonl": `{"name": "shuot"}`,
		} {
			if err := files.WriteCache(filepath.Join(dir, name), []byte(content)); err != nil {
				t.Fatal(err)
			}
		}
		for _, block := range blocks {
			steps := strings.Split(block[2], "\n")
			if block[1] == "console" {
				steps = strings.Split("\n"+block[2], "\n$ ")
			} else if block[1] != "sh" {
				continue
			}
			for _, step := range steps {
				line, shown, _ := strings.Cut(strings.Replace(step, "go run ./cmd/agent", "agent", 1), "\n")
				line = strings.Replace(line, "git diff |", "echo a change |", 1)
				if _, arguments, ok := strings.Cut(" "+line, " agent "); ok && !strings.HasPrefix(line, "git ") {
					checkCommandLine(t, arguments)
				} else if !strings.HasPrefix(line, "echo ") {
					continue
				}
				if needsMore.MatchString(line) {
					continue
				}
				cmd := exec.Command("sh", "-c", line)
				cmd.Dir, cmd.Env = dir, r.env
				if out, err := cmd.CombinedOutput(); (err != nil) != strings.Contains("\n"+shown, "\nagent: ") {
					t.Errorf("%s: %v\n%s", line, err, out)
				}
			}
		}
	})
}

func checkCommandLine(t *testing.T, arguments string) {
	arguments, _, _ = strings.Cut(arguments, " #")
	words, _ := shellwords.Parse(arguments) // up to a pipe or a redirection
	root := (&app{stdout: new(bytes.Buffer)}).rootCommand()
	root.InitDefaultCompletionCmd()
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
