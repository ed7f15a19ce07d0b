package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func loadSource(t *testing.T, source string) (*Config, error) {
	file := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "system: |\n  请用中文\n  café\nidle_timeout: 90s\nproviders:\n  Mine:\n    base_url: http://x/v1\n    api_key: 007\n    headers: {X-Version: 1.10, X-On: True, X-Hex: 0x1F}\n"
	want := &Config{System: "请用中文\ncafé\n", IdleTimeout: 90 * time.Second, Providers: map[string]Provider{
		"Mine": {BaseURL: "http://x/v1", APIKey: "007", Headers: map[string]string{"X-Version": "1.10", "X-On": "True", "X-Hex": "0x1F"}},
	}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, source := range map[string]string{
		"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"padded": "\n\n# mine\n---\n" + clean + "\n\n",
		"case":   strings.NewReplacer("providers", "Providers", "base_url", "baseURL", "api_key", "API-KEY").Replace(clean),
	} {
		got, err := loadSource(t, source)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	for _, empty := range []string{"", "# nothing yet\n", "---\n", "providers:\ntools:\n"} {
		if _, err := loadSource(t, empty); err != nil {
			t.Errorf("%q: %v", empty, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	bomb := "providers:\n  p:\n    extra_body:\n      a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("      a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	lines := func(n int, line func(i int) string) string {
		var b strings.Builder
		for i := range n {
			b.WriteString(line(i) + "\n")
		}
		return b.String()
	}
	indented := lines(101, func(i int) string { return strings.Repeat(" ", i) + "a:" })
	chained := "a0: &a0 []\n" + lines(101, func(i int) string { return fmt.Sprintf("a%d: &a%[1]d [*a%d]", i+1, i) })
	wide := lines(maxYAMLKeys+1, func(i int) string { return fmt.Sprintf("k%d: 1", i) })
	echoed := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]"
	for source, want := range map[string]string{
		indented:                             "line 101: nested deeper",
		chained:                              "nested deeper",
		wide:                                 "limit of 5000 keys",
		echoed:                               "aliases expanded",
		strings.Repeat("k", 2000) + ": [1]":  "limit of 1 KiB",
		"a: &a [*a]":                         "inside its own anchor",
		"a: &a {<<: *a}":                     "inside its own anchor",
		"tools:\n\tallow: []":                "indent with spaces",
		"tools: {allow: [*]}":                "in quotes",
		"providers:\n  p: {api_key: ${KEY}}": "in quotes",
		"modl: x":                            `line 1: unknown key "modl"; did you mean "model"?`,
		"providers:\n  p:\n    models: {m: {contxt: 1}}": `line 3: unknown key "contxt"; did you mean "context"?`,
		"idle_timeout: 30":                          "idle_timeout must be a time with its unit",
		"max_steps: many":                           "max_steps must be a whole number",
		"tools: {allow: x}":                         "allow must be a list",
		"tools: {allow: ['[']}":                     "not a glob",
		"model: a\nModel: b":                        "line 2: model is given twice",
		"model: a\n---\nmodel: b":                   "second document",
		"model: !env MODEL":                         "tags are not read",
		"model: *sk-secret":                         "no anchor above it",
		"tools: {<<: [a]}":                          "<< takes the alias of a mapping",
		"max_steps: &n 30\nidle_timeout: *n":        "idle_timeout must be a time with its unit",
		"providers: {p: {headers: {Accept: a, b}}}": "a key has no value",
		"providers: {p: {models: {qwen3:8b: {}}}}":  "holds a colon in quotes",
		`system: "C:\Users\me"`:                     "single quotes",
		strings.Repeat("-\n", maxYAMLTokens+1):      "limit of 100000 keys, values",
		"- model":                                   "the file must be lines of key: value",
		"providers:\n  p: {api_key: sk-secret\n":    "line 2",
		"model: " + strings.Repeat("[", 100_000):    "deeper than the limit",
		strings.Repeat("- ", 100_000):               "deeper than the limit",
		strings.Repeat("#", MaxYAML+1):              "larger than the limit of 1 MiB",
		bomb:                                        "aliases expanded",
	} {
		_, err := loadSource(t, source)
		if _, ok := errors.AsType[Error](err); !ok || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}

func TestOwnKeysBeatMergedOnes(t *testing.T) {
	got, err := loadSource(t, `providers:
  a: &a {base_url: "http://a", api_key: one}
  b: &b {<<: *a, api_key: two}
  c:
    base_url: http://c
    <<: [*b, *a]
`)
	want := &Config{Providers: map[string]Provider{
		"a": {BaseURL: "http://a", APIKey: "one"}, "b": {BaseURL: "http://a", APIKey: "two"}, "c": {BaseURL: "http://c", APIKey: "two"},
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestValuesAreReadAsWritten(t *testing.T) {
	got, err := loadSource(t, `max_steps: 010
system: a`+"\t"+`b
mcp_servers:
  s: {args: [~, null, .inf, &v 1.10, *v, !!str 2]}
providers:
  p:
    extra_body: {min_p: 1e-5, zip: 02134, quoted: "1e-5", version: !!str 3, none: null}
    models: {m: {temperature: 1e-2, context: 128_000}}
`)
	want := &Config{
		MaxSteps: 10, System: "a\tb",
		MCPServers: map[string]MCPServer{"s": {Args: []string{"~", "null", ".inf", "1.10", "1.10", "2"}}},
		Providers: map[string]Provider{"p": {
			ExtraBody: map[string]any{"min_p": json.Number("1e-5"), "zip": "02134", "quoted": "1e-5", "version": "3", "none": nil},
			Models:    map[string]Model{"m": {Temperature: new(0.01), Context: 128_000}},
		}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestToJSON(t *testing.T) {
	got, err := ToJSON("f", "z: &z {b: 1.10, a: [0x10, no, ~]}\nm: {c: 1, <<: *z, b: 2, c: 3}\nt: |\n  12\n")
	if want := `{"z":{"b":1.10,"a":[16,"no",null]},"m":{"c":3,"b":2,"a":[16,"no",null]},"t":"12\n"}`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, models := range []int{3, 100} {
		source := "model: p/m0\ntools: {allow: [files_read*]}\nproviders:\n  p:\n    base_url: https://llm.example.com/v1\n    api_key: ${KEY}\n    models:\n"
		for i := range models {
			source += fmt.Sprintf("      m%d:\n        context: 32768\n        features: [tools, vision]\n        price: {input: 0.2, output: 0.8}\n", i)
		}
		b.Run(fmt.Sprint(models), func(b *testing.B) {
			for b.Loop() {
				if err := Decode("config.yaml", source, new(Config)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestLongListsAreNotWideMappings(t *testing.T) {
	var got map[string][]map[string]int
	if err := Decode("f", "list:\n"+strings.Repeat("- a: 1\n  b: 2\n", maxYAMLKeys), &got); err != nil || len(got["list"]) != maxYAMLKeys {
		t.Errorf("got %d items, %v", len(got["list"]), err)
	}
}

func TestExpand(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"KEY": "${KEY}"}[name] }
	got, values, err := Expand("a$b ${KEY} ${NONE:-x} $${KEY} ${", getenv)
	if got != "a$b ${KEY} x ${KEY} ${" || len(values) != 1 || err != nil {
		t.Errorf("got %q, %q, %v", got, values, err)
	}
	if got, _, err := Expand("${KEY:-${NONE}}", getenv); err == nil {
		t.Errorf("a reference inside another gave %q", got)
	}
	if _, _, err := Expand("${NONE}", getenv); err == nil || !strings.Contains(err.Error(), "NONE") {
		t.Errorf("an unset variable gave %v", err)
	}
}
