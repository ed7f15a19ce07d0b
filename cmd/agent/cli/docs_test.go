//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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
