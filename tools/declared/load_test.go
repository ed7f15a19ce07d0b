package declared_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/declared"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // unless the command line gives another
	m.Run()
}

type vars = map[string]string

func write(t testing.TB, dir string, contents map[string]string) string {
	t.Helper()
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func loadOne(t *testing.T, dir string, env vars) tools.Tool {
	t.Helper()
	loaded, broken := declared.Load(dir, declared.Options{Getenv: func(name string) string { return env[name] }})
	if len(loaded) != 1 || len(broken) > 0 {
		t.Fatalf("loaded %d tools; broken: %v", len(loaded), broken)
	}
	return loaded[0]
}

// tool loads a file that lacks only its name and description.
func tool(t *testing.T, source string, env vars) tools.Tool {
	t.Helper()
	return loadOne(t, write(t, t.TempDir(), vars{"it.yaml": "description: Test.\n" + source}), env)
}

// call returns what the model would get.
func call(t *testing.T, tool tools.Tool, args string) string {
	return tools.NewRegistry(tool).Run(t.Context(), tool.Name, json.RawMessage(args)).Text
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for source, want := range map[string]string{
		"comand: [a]":                                                       `line 2: unknown key "comand"; did you mean "command"`,
		"command: python3 a.py":                                             "line 2: command must be a list",
		"command: [a]\nname: my tool":                                       `line 3: "my tool" cannot name a tool`,
		"command: [a]\nversion: 2":                                          "line 3: this program reads version 1",
		"command: [a]\nretries: 99":                                         "line 3: retries must be",
		"command: [a]\nhttp: {url: x}":                                      "line 3: give command or http, not both",
		"command: [a]\nparameters: [a]":                                     "line 3: parameters must be lines of key: value",
		"command: [a]\nenv: {A: '${A:-${B}}'}":                              "line 3: one ${…} cannot hold another",
		"http:\n  url: http://a\n  query:\n    q: {text}":                   "line 5: a key has no value",
		"timeout: 1s":                                                       "line 1: say what the tool does",
		"http:\n  url: example.com":                                         "line 3: the url must start with",
		"http:\n  url: http://a/{id}":                                       "line 3: {id} is not one of the parameters",
		"http:\n  url: http://{id}.a/":                                      "line 3: an argument cannot choose the host",
		"http:\n  url: http://a{id}":                                        "line 3: an argument cannot choose the host",
		"http:\n  url: ${BASE}{id}":                                         "line 3: an argument cannot choose the host",
		"http:\n  url: http://a:{id}/":                                      "line 3: an argument cannot choose the host",
		"http: {url: http://a, method: GOT}":                                `line 2: "GOT" is not a method`,
		"command: [a]\nparameters:\n  text: {type: string}":                 "line 3: parameters must be the schema of an object",
		"command: [a]\nparameters:\n  properties:\n    a: {type: str}":      `line 5: "str" is not a type; did you mean "string"`,
		"command: [a]\nparameters: {properties: {a: {$ref: '#/x'}}}":        "line 3: the schema's $ref",
		"command: [a]\nparameters: {properties: {a: {}}}\nsettings: {a: 1}": "line 4: a is both a parameter and a setting",
	} {
		_, err := declared.Parse("it.yaml", "description: Test.\n"+source)
		if err == nil || !strings.Contains(err.Error(), "it.yaml, "+want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestSlipsInASchemaAreRefused(t *testing.T) {
	for parameters, want := range map[string]string{
		"{properties: {a: {type: array, items: {type: strng}}}}":                 `"strng" is not a type; did you mean "string"`,
		"{properties: {a: {anyOf: [{properties: {b: {type: [string, int]}}}]}}}": `"int" is not a type`,
		"{properties: {}, $defs: {a: {type: dict}}}":                             `"dict" is not a type`,
		"{properties: {a: {type: [string, null]}}}":                              "write the type null in quotes",
		"{properties: {a: {type: array, items: string}}}":                        "items needs a schema",
		"{properties: {a: string}}":                                              "a needs a schema",
		"{properties: {a: {min_length: 1}}}":                                     `"min_length" is not a keyword of a schema; did you mean "minLength"`,
		"{properties: {a: {}}, requirde: [a]}":                                   `"requirde" is not a keyword of a schema; did you mean "required"`,
		"{properties: {a: {}}, required: a}":                                     "required must be a list",
		"{properties: {text: {}}, required: [txt]}":                              `"txt" is required but is not a parameter; did you mean "text"`,
		"{properties: {a: {description: A city, such as Paris}}}":                "a key has no value",
	} {
		_, err := declared.Parse("it.yaml", "description: Test.\ncommand: [a]\nparameters: "+parameters)
		if err == nil || !strings.Contains(err.Error(), "line 3: "+want) {
			t.Errorf("%s: got %v, want %s", parameters, err, want)
		}
	}
	// Names and data are not keywords, and a schema may have keywords of its own.
	tool(t, "command: [a]\nparameters: {properties: {typ: {default: {type: x}, example: 1, title: T, x-unit: m, minProperties: 1}}}", nil)
}

func TestAnAnchorServesTheWholeFile(t *testing.T) {
	got := tool(t, "command: [a]\nsettings: {s: &s {type: string}}\nparameters: {properties: {a: *s}}", nil)
	if want := `{"type":"object","properties":{"a":{"type":"string"}}}`; string(got.Schema) != want {
		t.Errorf("got %s", got.Schema)
	}
}

func TestSchemaIsKeptAsWritten(t *testing.T) {
	got := tool(t, `command: [a]
parameters:
  properties:
    zebra: &n {type: number, minimum: 1e-5, maximum: 12345678901234567890123}
    apple: {<<: *n, minimum: 0, required: true}
    7: {enum: ["1", 2, ~, no, 'it''s']}`, nil)
	want := `{"type":"object","properties":{"zebra":{"type":"number","minimum":1e-5,"maximum":12345678901234567890123},` +
		`"apple":{"type":"number","minimum":0,"maximum":12345678901234567890123},"7":{"enum":["1",2,null,"no","it's"]}},"required":["apple"]}`
	if diff := cmp.Diff(want, string(got.Schema)); diff != "" {
		t.Error(diff)
	}
}

func TestLoadTellsToolsFromData(t *testing.T) {
	dir := write(t, t.TempDir(), vars{
		"good.JSON":           "\ufeff{\r\n\t\"Description\": \"\\u4f60\\ud83d\\ude00 a\\/b\",\r\n\t\"command\": [\"a\"]\r\n}",
		"broken.yaml":         "description: x\ncommand: [a\n",
		"dify.yaml":           "identity: {name: a}\nparameters: []",
		"cities.json":         `[{"name": "Oslo", "description": "A city"}]`,
		"cities.yaml":         "- {name: Oslo, description: A city}",
		"about.json":          `{"name": "Oslo", "description": "A city"}`,
		"many.json":           "[" + strings.Repeat("1,", 200_000) + "1]",
		"many.yaml":           "cities:\n" + strings.Repeat("- name: Oslo\n  description: A city\n", 20_000),
		"settings.yml":        "colour: blue",
		"package.json":        `{"name": "a", "description": "b", "command": "c"}`,
		"a.capabilities.json": `{"http": {}}`,
		".#good.yaml":         "[",
		"script.py":           "print(1)",
	})
	loaded, broken := declared.Load(dir, declared.Options{})
	if len(loaded) != 1 || loaded[0].Name != "good" || loaded[0].Description != "你😀 a/b" || !loaded[0].NeedsApproval(tools.Call{}) {
		t.Errorf("loaded %+v", loaded)
	}
	if len(broken) != 2 || !strings.Contains(broken[0].Error(), "broken.yaml, line 2") || !strings.Contains(broken[1].Error(), "agent tool install") {
		t.Errorf("broken: %v", broken)
	}
}

func TestALargeToolIsNotData(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, source := range []string{"Description: %s\nCommand: [a]", "# mine\n  description: %s\n  command: [a]", "{description: %s, command: [a]}", `{"description": "%s", "command": ["a"]}`} {
		loadOne(t, write(t, t.TempDir(), vars{"it.yaml": fmt.Sprintf(source, long)}), nil)
	}
}

func TestAMisspeltToolIsNotData(t *testing.T) {
	for name, source := range (vars{
		"a.yaml": "description: Test.\ncomand: [a]",
		"b.yml":  "description: Test.\nrun: [a]",
		"c.json": `{"description": "Test.", "comand": ["a"]}`,
	}) {
		_, broken := declared.Load(write(t, t.TempDir(), vars{name: source}), declared.Options{})
		if len(broken) != 1 || !strings.Contains(broken[0].Error(), "unknown key") {
			t.Errorf("%s: got %v", name, broken)
		}
	}
}

func TestUnsetVariablesHideATool(t *testing.T) {
	source := "command: [a, '${NOT_READ}']\nrequires: [C]\nenv: {A: '${A}', O: '${O:-}', L: '$${L} $${x ${B}}'}"
	if got, want := tool(t, source, vars{"C": "c"}).Unavailable, "the variables A, B are not set"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := tool(t, source, vars{"A": "a", "B": "b", "C": "c"}).Unavailable; got != "" {
		t.Errorf("with all set: %s", got)
	}
}

func TestRevisionFollowsWhatShapesAResult(t *testing.T) {
	source := "description: Test.\ncommand: [sh, run.sh]\ncache: 1h\nenv: {A: '${A}'}"
	dir := write(t, t.TempDir(), vars{"it.yaml": source, "run.sh": "echo 1"})
	seen := map[string]bool{}
	for i, step := range []struct {
		files vars
		a     string
	}{{nil, "1"}, {nil, "2"}, {vars{"run.sh": "echo 22"}, "2"}, {vars{"it.yaml": source + "\nretries: 1"}, "2"}} {
		revision := loadOne(t, write(t, dir, step.files), vars{"A": step.a}).Revision
		if seen[revision] || revision != loadOne(t, dir, vars{"A": step.a}).Revision {
			t.Errorf("step %d: the revision is old or unstable", i)
		}
		seen[revision] = true
	}
}

func manyFiles(t testing.TB, n int) string {
	contents := vars{"data.json": "[1]"}
	for i := range n {
		contents[fmt.Sprintf("tool%d.yaml", i)] = fmt.Sprintf(`description: %s
parameters:
  properties:
    id: {type: string, description: "An id, such as <a&b>"}
    limit: {type: integer, default: 10, description: How many to return}
http: {url: "https://example.test/%d/{id}", headers: {X-Key: written-in-the-file, X-User: "${WHO}"}}
read_only: true`, strings.Repeat("Look up a record. ", 15), i)
	}
	return write(t, t.TempDir(), contents)
}

func TestIndexChangesNothing(t *testing.T) {
	dir, options := manyFiles(t, 8), declared.Options{CacheDir: t.TempDir()}
	for _, edit := range []vars{nil, nil, {"tool3.yaml": "description: New.\ncommand: [a]"}, {"tool4.yaml": "command: ["}} {
		want, wantBroken := declared.Load(write(t, dir, edit), declared.Options{})
		got, broken := declared.Load(dir, options)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(tools.Tool{}, "Func", "NeedsApproval")); diff != "" || len(broken) != len(wantBroken) {
			t.Errorf("after %v: broken %v\n%s", edit, broken, diff)
		}
	}
	entries, _ := filepath.Glob(filepath.Join(options.CacheDir, "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache holds %v", entries)
	}
	if index, _ := os.ReadFile(entries[0]); strings.Contains(string(index), "written-in-the-file") {
		t.Error("the index holds a key")
	}
}

func TestAnyTextSurvivesWriting(t *testing.T) {
	tricky := rapid.SampledFrom([]string{"null", "No", "1e5", "007", ".inf", "- a", "a: b", "a #b", "<<", "a\r\nb\n", " a", "\ta", "~", "", "2024-01-01", `\`, "''"})
	texts := rapid.OneOf(rapid.String(), tricky, rapid.StringMatching(`[a-c '",:#\\\n-]{0,8}`))
	rapid.Check(t, func(t *rapid.T) {
		key, value := rapid.StringMatching(`[a-c1名 _$@.:#-]{1,6}`).Draw(t, "key"), texts.Draw(t, "value")
		f := declared.File{Name: "it", Description: "x" + value, Command: []string{"a", value}, Env: vars{"A": value}}
		f.Settings.Set(key, []any{value, map[string]any{"n": json.Number("1e-7"), "none": nil, "empty": []any{}}})
		written, err := f.YAML()
		if err != nil {
			t.Fatal(err)
		}
		got, err := declared.Parse("it.yaml", string(written))
		if err != nil {
			t.Fatalf("%v\n%s", err, written)
		}
		if diff := cmp.Diff(&f, got); diff != "" {
			t.Fatalf("%s\n%s", diff, written)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{30, 300, 3000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			dir, options := manyFiles(b, n), declared.Options{CacheDir: b.TempDir()}
			declared.Load(dir, options)
			for b.Loop() {
				if loaded, _ := declared.Load(dir, options); len(loaded) != n {
					b.Fatalf("loaded %d", len(loaded))
				}
			}
		})
	}
}
