package importer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/importer"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/declared"
)

func save(t *testing.T, path, content string) string {
	t.Helper()
	if err := files.Write(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string, options importer.Options) []*importer.Tool {
	t.Helper()
	found, err := importer.Read(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestRESTSpecRunsAsInToolUniverse(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"a.b": [%q, %q, %q, "past the limit"]}`, r.RequestURI, r.Header.Get("X-Key"), r.Header.Get("Accept"))
	}))
	defer server.Close()
	spec := save(t, filepath.Join(t.TempDir(), "spec.json"), `{
		"name": "papers.cited", "type": "BaseRESTTool", "description": "Find papers.",
		"parameter": {"type": "object", "properties": {
			"doi": {"type": "string"}, "id": {"type": "string"}, "size": {"type": "integer", "default": 5},
			"sort": {"type": "string", "default": "new"}, "limit": {"type": ["integer", "null"], "default": 3}}},
		"fields": {"endpoint": "`+server.URL+`/cited/{doi}", "params": {"format": "json", "size": 20},
			"headers": {"Accept": "${HOME}"}, "auth_header": {"env_var": "PAPERS_KEY", "header": "X-Key"},
			"path_aliases": {"id": "doi"}, "extract_path": "a.b", "client_side_limit": true}}`)
	found := read(t, spec, importer.Options{})[0]
	content, err := found.YAML()
	if found.Err != nil || err != nil {
		t.Fatal(found.Err, err)
	}
	dir := filepath.Dir(save(t, filepath.Join(t.TempDir(), "it.yaml"), string(content)))
	loaded, _ := declared.Load(dir, declared.Options{Getenv: func(string) string { return "private" }})
	for args, query := range map[string]string{`{"doi": "10.1/x"}`: "size=20&sort=new", `{"id": "10.1/x", "size": 1}`: "size=1&sort=new"} {
		want := `["/cited/10.1%2Fx?format=json&` + query + `","[redacted]","${HOME}"]`
		if got := tools.NewRegistry(loaded...).Run(t.Context(), "papers_cited", []byte(args)).Text; got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestDifyPlugin(t *testing.T) {
	options := importer.Options{URL: "http://localhost:8000/run", Locale: "zh_CN.UTF-8", Settings: map[string]string{"size": "20"}}
	var got strings.Builder
	for _, tool := range read(t, "testdata/library/provider/library.yaml", options) {
		if tool.Err != nil {
			fmt.Fprintf(&got, "# skipped %s: %v\n", tool.Name, tool.Err)
			continue
		}
		content, _ := tool.YAML()
		fmt.Fprintf(&got, "%s# %s\n", content, strings.Join(tool.Notes, "\n# "))
	}
	want, _ := os.ReadFile("testdata/library.golden")
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r", ""), got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for setting, want := range map[[2]string]string{
		{"size", "500"}:       "at most 50",
		{"order", "sideways"}: `"asc"`,
		{"pin", "1234"}:       "pin is a secret, so it is not stored",
	} {
		options := importer.Options{Command: []string{"cat"}, Settings: map[string]string{"size": "1", setting[0]: setting[1]}}
		if err := read(t, "testdata/library/tools/find.yaml", options)[0].Err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", setting, err, want)
		}
	}
}

func TestYesMakesAParameterRequired(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "it.yaml"), "identity: {name: a}\ndescription: A.\nparameters: [{name: q, type: string, required: yes}]")
	if got := read(t, path, importer.Options{URL: "http://localhost"})[0]; !strings.Contains(string(got.Parameters), `"required":["q"]`) {
		t.Errorf("got %s, %v", got.Parameters, got.Err)
	}
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	for content, want := range map[string]string{
		"provider: a\nsupported_model_types: [llm]": "agent provider add --from",
		`{"mcpServers": {}}`:                        "agent mcp add",
		"[]":                                        "holds no tools",
		"":                                          "is not a tool file",
		"identity:\n  name: [a":                     "line 2",
		"\x00asm":                                   "not UTF-8",
	} {
		_, err := importer.Read(save(t, filepath.Join(t.TempDir(), "it.yaml"), content), importer.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}
