package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/goagent/go-agent/internal/config"
)

func configWith(t *testing.T, source string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

func expectFile(t *testing.T, file, want string) {
	t.Helper()
	if got, _ := os.ReadFile(file); string(got) != want {
		t.Errorf("the file holds\n%q, want\n%q", got, want)
	}
}

func TestSetKeepsLayout(t *testing.T) {
	const block = "  b:\n    api_key: ${B}\n"
	for name, c := range map[string]struct{ before, after string }{
		"empty":            {"", "providers:\n" + block},
		"comments only":    {"# mine", "# mine\nproviders:\n" + block},
		"no section":       {"model: a # why\n\n# end\n", "model: a # why\nproviders:\n" + block + "\n# end\n"},
		"empty section":    {"providers: # mine\nmodel: a\n", "providers: # mine\n" + block + "model: a\n"},
		"null section":     {"providers: ~", "providers:\n" + strings.TrimSuffix(block, "\n")},
		"braces":           {"providers: {}\n", "providers:\n" + block},
		"sibling":          {"providers:\n  a:\n    api_key: x\n    # proxy: y\n\n# 模型\nmodel: a\n", "providers:\n  a:\n    api_key: x\n    # proxy: y\n" + block + "\n# 模型\nmodel: a\n"},
		"four spaces":      {"Providers:\n    a: {api_key: x}", "Providers:\n    a: {api_key: x}\n    b:\n        api_key: ${B}\n"},
		"replaced":         {"providers:\n  b: {proxy: x} # old\n  c:\n", "providers:\n  b: # old\n    api_key: ${B}\n  c:\n"},
		"other name case":  {"providers:\n  B:\n", "providers:\n  B:\n" + block},
		"windows":          {"\uFEFF# é\r\nproviders:\r\n", "\uFEFF# é\r\nproviders:\r\n  b:\r\n    api_key: ${B}\r\n"},
		"carriage returns": {"# a\rproviders:\r", "# a\rproviders:\r  b:\r    api_key: ${B}\r"},
		"utf-16":           {"\xff\xfe#\x00\n\x00", "\uFEFF#\nproviders:\n" + block},
		"document marks":   {"---\nmodel: a\n...\n", "---\nmodel: a\nproviders:\n" + block + "...\n"},
		"after a literal":  {"system: |\n  a\n\n  # b\n", "system: |\n  a\n\n  # b\nproviders:\n" + block},
		"flow":             {`providers: {a: {api_key: "\u4e2d}"}} # c`, `providers: {a: {api_key: "\u4e2d}"}, "b": {"api_key": "${B}"}} # c`},
		"json":             {"{\n\t\"model\": \"a\"\n}\n", "{\n\t\"model\": \"a\",\n\t\"providers\": {\"b\": {\"api_key\": \"${B}\"}}\n}\n"},
		"empty json":       {"{}", `{"providers": {"b": {"api_key": "${B}"}}}`},
		"beside an anchor": {"providers:\n  a: &x\n    proxy: p\n  c: *x\n", "providers:\n  a: &x\n    proxy: p\n  c: *x\n" + block},
	} {
		t.Run(name, func(t *testing.T) {
			file := configWith(t, c.before)
			if err := config.Set(file, []string{"providers", "b"}, config.Provider{APIKey: "${B}"}); err != nil {
				t.Fatal(err)
			}
			expectFile(t, file, c.after)
			if info, _ := os.Stat(file); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("mode %v, want 0600", info.Mode())
			}
		})
	}
}

func TestSetScalar(t *testing.T) {
	file := configWith(t, "MODEL: 'a'   # daily\nsystem: b\n")
	if err := config.Set(file, []string{"model"}, "ollama/qwen3:8b"); err != nil {
		t.Fatal(err)
	}
	expectFile(t, file, "MODEL: ollama/qwen3:8b   # daily\nsystem: b\n")
}

func TestDelete(t *testing.T) {
	for before, after := range map[string]string{
		"providers:\n  # mine\n  b: # inside\n    proxy: x\n\n  # next\n  c:\n": "providers:\n  # mine\n\n  # next\n  c:\n",
		"providers:\n  b:\n    api_key_command:\n    - pass":                    "providers:\n",
		"providers: {a: {}, b: {proxy: x}} # c\n":                               "providers: {a: {}} # c\n",
		"providers: {b: {}, a: {}}\n":                                           "providers: {a: {}}\n",
		"providers: {b: {}}\n":                                                  "providers: {}\n",
		"providers: {\n  a: {}, # one\n  b: {}\n}\n":                            "providers: {\n  a: {} # one\n}\n",
		"providers: {a: {}}\n":                                                  "providers: {a: {}}\n",
		"":                                                                      "",
	} {
		file := configWith(t, before)
		if found, err := config.Delete(file, []string{"providers", "b"}); err != nil || found != (before != after) {
			t.Errorf("Delete in %q = %v, %v", before, found, err)
		}
		expectFile(t, file, after)
	}
}

func TestEditRefusals(t *testing.T) {
	const aliased = "providers:\n  a: &x\n    proxy: p\n  c: *x\n"
	for want, c := range map[string]struct {
		source string
		edit   func(file string) error
	}{
		"by hand": {aliased, func(f string) error { return config.Set(f, []string{"providers", "a", "proxy"}, "q") }},
		"alias": {aliased, func(f string) error {
			_, err := config.Delete(f, []string{"providers", "a"})
			return err
		}},
		"line 1":       {"modl: a\n", func(f string) error { return config.Set(f, []string{"model"}, "b") }},
		"whole number": {"", func(f string) error { return config.Set(f, []string{"max_steps"}, "many") }},
	} {
		file := configWith(t, c.source)
		if err := c.edit(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
		expectFile(t, file, c.source)
	}
}

func TestEditsAtOnce(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", "config.yaml")
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Go(func() {
			if err := config.Set(file, []string{"providers", fmt.Sprint("p", i), "proxy"}, "none"); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if c, err := config.Load(file); err != nil || len(c.Providers) != 12 {
		t.Errorf("Load = %+v, %v; want 12 providers", c, err)
	}
	if left, _ := os.ReadDir(filepath.Dir(file)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

// Any run of edits leaves the config that the same edits of a map give.
func TestEditsMatchAMap(t *testing.T) {
	file := configWith(t, "")
	awkward := rapid.StringOfN(rapid.RuneFrom([]rune("ab1 -:#,{}[]&*!|>?'\"\\$\n\t中é")), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"# keep\n", "{model: a} # keep", "# keep\r\nproviders: {x: {}}\r\n", "providers:\n    x:\n# keep\nsystem: >\n  a\n"}).Draw(t, "start")
		_ = os.WriteFile(file, []byte(start), 0o600)
		want := map[string]config.Provider{}
		if strings.Contains(start, "x:") {
			want["x"] = config.Provider{}
		}
		for range 4 {
			name := rapid.SampledFrom([]string{"x", "y", "通义", "007"}).Draw(t, "name")
			keys := []string{"providers", name}
			var err error
			if rapid.Bool().Draw(t, "set") {
				want[name] = config.Provider{APIKey: awkward.Draw(t, "key"), APIKeyCommand: []string{awkward.Draw(t, "word")},
					Models: map[string]config.Model{"a/b:" + awkward.Draw(t, "model"): {Temperature: new(0.0)}}}
				err = config.Set(file, keys, want[name])
			} else {
				delete(want, name)
				_, err = config.Delete(file, keys)
			}
			source, _ := os.ReadFile(file)
			if err != nil || !strings.Contains(string(source), "# keep") {
				t.Fatalf("%v in\n%s", err, source)
			}
			got, err := config.Load(file)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got.Providers, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("%s in\n%s", diff, source)
			}
		}
	})
}
