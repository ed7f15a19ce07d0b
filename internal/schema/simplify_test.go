package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// properties are written as the one property "p" of a tool.
var propertyCases = []struct{ name, original, simple, bare string }{
	{"type list", `{"type":["null","string"],"default":null,"title":"P"}`, `{"type":"string"}`, ""},
	{"two types", `{"type":["string","array"]}`, `{"type":"string","description":"May also be: array."}`, ""},
	{"numbers", `{"oneOf":[{"type":"integer"},{"type":"number"}]}`, `{"type":"number"}`, ""},
	{"nullable", `{"description":"D","anyOf":[{"type":"integer","minimum":1},{"type":"null"}],"default":5}`,
		`{"type":"integer","description":"D","default":5,"minimum":1}`, `{"type":"integer","description":"D (default 5, minimum 1)"}`},
	{"const", `{"const":"get"}`, `{"type":"string","enum":["get"]}`, ""},
	{"described consts", `{"oneOf":[{"const":"a","description":"One"},{"const":"b","description":"Two"}]}`,
		`{"type":"string","description":"a: One\nb: Two","enum":["a","b"]}`, ""},
	{"enum or any string", `{"anyOf":[{"enum":["a"]},{"type":"string"}]}`, `{"type":"string"}`, ""},
	{"enum of numbers", `{"enum":[1,2,null]}`, `{"type":"integer","description":"One of: 1, 2."}`, ""},
	{"no items", `{"type":"array"}`, `{"type":"array","items":{}}`, `{"type":"array","items":{"type":"string"}}`},
	{"tuple", `{"items":[{"type":"number"},{"type":"number"}]}`, `{"type":"array","items":{"type":"number"}}`, ""},
	{"true", `true`, `{}`, `{"type":"string"}`},
	{"map", `{"additionalProperties":{"type":"integer"}}`, `{"type":"object","additionalProperties":{"type":"integer"}}`, `{"type":"object"}`},
	{"names like keywords", `{"properties":{"type":{"type":"string"},"$ref":{"type":"string"},"gone":false},"required":["type","gone"],"additionalProperties":false}`,
		`{"type":"object","properties":{"type":{"type":"string"},"$ref":{"type":"string"}},"required":["type"]}`, ""},
	{"reference", `{"allOf":[{"$ref":"#/$defs/a~1b%20c"}],"description":"Mine"}`, `{"type":"boolean","description":"Mine"}`, ""},
	{"reference to nothing", `{"$ref":"https://example.com/x"}`, `{}`, `{"type":"string"}`},
	{"recursion", `{"$ref":"#/$defs/list"}`,
		`{"type":"array","items":{"type":"array","items":{"type":"array","description":"Nests in the same way.","items":{}}}}`,
		`{"type":"array","items":{"type":"array","items":{"type":"array","description":"Nests in the same way.","items":{"type":"string"}}}}`},
}

func tool(property string) []byte {
	return []byte(`{"$schema":"x","properties":{"p":` + property + `},"$defs":{
		"a/b c":{"type":"boolean","description":"Theirs"}, "list":{"type":"array","items":{"$ref":"#/$defs/list"}}}}`)
}

func TestSimplifyProperties(t *testing.T) {
	for _, c := range propertyCases {
		if c.bare == "" {
			c.bare = c.simple
		}
		for got, want := range map[string]string{"simple " + string(Simplify(tool(c.original))): c.simple, "bare " + string(Bare(tool(c.original))): c.bare} {
			if !strings.HasSuffix(got, ` {"type":"object","properties":{"p":`+want+`}}`) {
				t.Errorf("%s:\n got %s\nwant %s", c.name, got, want)
			}
		}
	}
}

var rootCases = map[string]string{
	``:                  `{"type":"object","properties":{}}`,
	`{"type":"string"}`: `{"type":"object","properties":{}}`,
	`{"properties":{"z":{"type":"string"},"a":{"type":"string"}},"anyOf":[{"required":["z"]},{"required":["a"]}]}`: `{"type":"object",` +
		`"description":"Give z, or a.","properties":{"z":{"type":"string"},"a":{"type":"string"}}}`,
	`{"allOf":[{"properties":{"b":{"type":"string"}},"required":["b"]},{"properties":{"a":{"type":"integer"}}}]}`: `{"type":"object",` +
		`"properties":{"b":{"type":"string"},"a":{"type":"integer"}},"required":["b"]}`,
	`{"required":["action"],"oneOf":[
		{"description":"Read one.","properties":{"action":{"const":"get"},"repo":{"type":"string"},"id":{"type":"integer"}},"required":["action","repo","id"]},
		{"properties":{"action":{"enum":["list"]},"repo":{"type":"string"},"limit":{"type":"integer","default":5}},"required":["action","repo"]}]}`: `{"type":"object","properties":{` +
		`"action":{"type":"string","description":"Each value takes these arguments (? is optional):\nget(repo, id): Read one.\nlist(repo, limit?)","enum":["get","list"]},` +
		`"repo":{"type":"string"},"id":{"type":"integer"},"limit":{"type":"integer","default":5}},"required":["action","repo"]}`,
}

func TestSimplifyRoots(t *testing.T) {
	for original, want := range rootCases {
		if got := string(Simplify([]byte(original))); got != want {
			t.Errorf("%s\n got %s\nwant %s", original, got, want)
		}
	}
}

func TestSimplifyIsBounded(t *testing.T) {
	list := func(n int, format string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = strings.NewReplacer("THIS", fmt.Sprint(i), "NEXT", fmt.Sprint(i+1)).Replace(format)
		}
		return strings.Join(items, ",")
	}
	withDefs := func(defs string) string {
		return `{"properties":{"tree":{"$ref":"#/$defs/0"},"last":{"type":"string"}},"$defs":{` + defs + `}}`
	}
	const next = `{"$ref":"#/$defs/NEXT"}`
	for name, original := range map[string]string{
		"doubling properties": withDefs(list(60, `"THIS":{"properties":{"a":`+next+`,"b":`+next+`}}`)),
		"doubling unions":     withDefs(list(60, `"THIS":{"anyOf":[`+next+`,`+next+`]}`)),
		"a loop":              withDefs(`"0":{"$ref":"#/$defs/0"}`),
		"a long chain":        withDefs(list(5000, `"THIS":`+next)),
		"a wide union":        withDefs(`"0":{"oneOf":[` + list(5000, `{"properties":{"k":{"const":"THIS"},"pTHIS":{}}}`) + `]}`),
		"deep":                withDefs(`"0":` + strings.Repeat(`{"allOf":[`, 4000) + strings.Repeat(`]}`, 4000)),
	} {
		got := Simplify([]byte(original))
		if len(got) > 32<<10+4*len(original) || !gjson.GetBytes(got, "properties.last").Exists() {
			t.Errorf("%s: %d bytes became %d: %.200s", name, len(original), len(got), got)
		}
	}
}

func FuzzSimplify(f *testing.F) {
	for _, c := range propertyCases {
		f.Add(tool(c.original))
	}
	for original := range rootCases {
		f.Add([]byte(original))
	}
	f.Fuzz(func(t *testing.T, original []byte) {
		simple, bare := Simplify(original), Bare(original)
		if !json.Valid(simple) || !json.Valid(bare) || string(simple) != string(Simplify(original)) {
			t.Fatalf("got %s and %s", simple, bare)
		}
		checkBare(t, gjson.ParseBytes(bare))
	})
}

func checkBare(t *testing.T, s gjson.Result) {
	t.Helper()
	kind := s.Get("type").Str
	if kind == "" || (kind == "array") != s.Get("items").Exists() || kind != "string" && s.Get("enum").Exists() {
		t.Fatalf("not bare: %s", s.Raw)
	}
	for key, value := range s.All() {
		switch {
		case key.Str == "items":
			checkBare(t, value)
		case key.Str == "properties":
			for property := range value.Values() {
				checkBare(t, property)
			}
		case !slices.Contains([]string{"type", "description", "required", "enum"}, key.Str):
			t.Fatalf("%s is in %s", key.Str, s.Raw)
		}
	}
}
