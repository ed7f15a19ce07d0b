package schema

import (
	"errors"
	"strings"
	"testing"
)

const (
	flat = `{"type":"object","required":["city"],"properties":{
		"city":{"type":"string","description":"Where."},"days":{"type":"integer","minimum":1,"maximum":16,"default":5},
		"id":{"type":"integer"},"on":{"type":"boolean"},"units":{"enum":["metric","imperial"]},"note":{"type":["string","null"]},
		"stops":{"type":"array","items":{"type":"object","required":["at"],"properties":{"at":{"type":"number"},"wait":{"default":1}}}},
		"tags":{"type":"array","items":{"type":"string"}},"bad":{"type":"integer","default":"many"}}}`
	union = `{"$schema":"http://json-schema.org/draft-04/schema#","oneOf":[{"$ref":"#/definitions/get"},
		{"type":"object","required":["action","text"],"properties":{"action":{"enum":["put"]},"text":{"type":"string","pattern":"^(?!x)"}}}],
		"definitions":{"get":{"type":"object","required":["action","id"],"properties":{"action":{"const":"get"},
		"id":{"anyOf":[{"type":"null"},{"type":"integer","minimum":0,"exclusiveMinimum":true}]}}}}}`
	// Its defaults and choices look like schemas, and its properties like keywords.
	lookalike = `{"type":"object","properties":{"required":true,"$id":{"type":"string"},"to":{"$ref":"#/$defs/to"},
		"cart":{"default":{"items":[1],"type":"gift","pattern":"(","$ref":"x"}},"rule":{"enum":[{"required":true}]}},
		"$defs":{"to":{"type":"integer","minimum":0,"exclusiveMinimum":true}}}`
	dependent = `{"dependencies":{"a":{"properties":{"b":{"pattern":"^(?!x)"}}},"c":["a"]}}`
	tree      = `{"type":"object","properties":{"n":{"type":"integer"},"next":{"$ref":"#"}}}`
)

func TestFit(t *testing.T) {
	for _, c := range []struct{ schema, args, want string }{
		{flat, `{"city":"<北京>"}`, `{"city":"<北京>","days":5}`},
		{flat, `{"city":75001,"days":"3","on":"True","units":"Metric"}`, `{"city":"75001","days":3,"on":true,"units":"metric"}`},
		{flat, `{"city":"a","days":null,"note":null,"other":null}`, `{"city":"a","days":5,"note":null}`},
		{flat, `{"city":"a","days":2.0,"id":"9007199254740993"}`, `{"city":"a","days":2,"id":9007199254740993}`},
		{flat, `{"city":"a","stops":"[{\"at\":\"1.5\"}]","tags":"x"}`, `{"city":"a","days":5,"stops":[{"at":1.5,"wait":1}],"tags":["x"]}`},
		{flat, `{"city":"","days":"","units":"","note":"","tags":""}`, `{"city":"","days":5,"note":""}`},
		{flat, `{"city":["a"],"days":[2]}`, `{"city":"a","days":2}`},
		{flat, `{"city":["a","b"]}`, `"city" must be a string, not ["a","b"]`},
		{flat, `{}`, `"city" is missing: it takes a string (Where)`},
		{flat, `{"City":"a"}`, `"City" is unknown (did you mean "city"?); "city" is missing: it takes a string (Where)`},
		{flat, `{"city":"a","days":30,"units":"K"}`, `"days" must be an integer from 1 to 16, not 30; "units" must be one of ["metric","imperial"], not "K"`},
		{flat, `{"city":"a","days":"2.5"}`, `"days" must be an integer from 1 to 16, not "2.5"`},
		{flat, `{"city":"a","id":"007"}`, `"id" must be an integer, not "007"`},
		{flat, `{"city":"a","stops":[{"at":1},{"at":"x"}]}`, `"stops[1].at" must be a number, not "x"`},
		{flat, `[1]`, `the value must be an object, not [1]`},
		{flat, `{"city":"San`, `not valid JSON: unexpected EOF`},
		{union, `{"action":"get","id":"7"}`, `{"action":"get","id":7}`},
		{union, `{"action":"put","text":7}`, `{"action":"put","text":"7"}`},
		{union, `{"action":"get","id":0}`, `"id" must be an integer above 0, not 0`},
		{union, `{"action":"put"}`, `"text" is missing: it takes a string`},
		{union, `{"action":"drop","id":1}`, `"action" must be one of ["get","put"], not "drop"`},
		{union, `{}`, `"action" is missing: it takes one of ["get","put"]`},
		{lookalike, `{"required":1,"rule":{"required":true}}`, `{"cart":{"$ref":"x","items":[1],"pattern":"(","type":"gift"},"required":1,"rule":{"required":true}}`},
		{lookalike, `{"to":0}`, `"to" must be an integer above 0, not 0`},
		{dependent, `{"a":1}`, `{"a":1}`},
		{tree, `{"next":{"next":{"n":"1"}}}`, `{"next":{"next":{"n":1}}}`},
	} {
		checker, err := Compile([]byte(c.schema))
		if err != nil {
			t.Fatal(err)
		}
		got, err := checker.Fit([]byte(c.args))
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.args, got, c.want)
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	for source, want := range map[string]string{
		`{"$ref":"#"}`: "loops",
		`{"$defs":{"a":{"anyOf":[{"$ref":"#/$defs/b"}]},"b":{"not":{"$ref":"#/$defs/a"}}}}`: "loops",
		`{"$ref":"https://example.com/s.json"}`:                                             "points to nothing",
		`{"type":5}`:                                                                        "not valid",
		`{`:                                                                                 "not JSON",
	} {
		if _, err := Compile([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestCompileIgnoresOnlyUnknownTypes(t *testing.T) {
	checker, err := Compile([]byte(`{"type":"dict","properties":{"a":{"type":"float"},"b":{"type":"integer"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := checker.Fit([]byte(`{"a":1.5,"b":"2"}`)); string(got) != `{"a":1.5,"b":2}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestLintNamesThePlace(t *testing.T) {
	for source, want := range map[string]string{
		`{"type":"integer","enum":["01",10]}`:                      ".enum: write the number 01 without its leading zeros",
		`{"type":"Object"}`:                                        `.type: "Object" is not a type; did you mean "object"?`,
		`{"properties":{"a":{"items":{"type":["strng","null"]}}}}`: `.properties.a.items.type: "strng" is not a type; did you mean "string"?`,
	} {
		if got, ok := errors.AsType[Slip](Lint([]byte(source))); !ok || got.Path+": "+got.Error() != want {
			t.Errorf("%s: got %v at %s", source, got, got.Path)
		}
	}
	for _, source := range []string{flat, union, tree, lookalike, dependent, `true`,
		`{"x-description":1,"x-required":1,"descriptionZh":"说明","$type":1}`} {
		if err := Lint([]byte(source)); err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func FuzzFit(f *testing.F) {
	f.Add(flat, `{"city":1,"stops":[{"at":"2"}]}`)
	f.Add(union, `{"action":"get","id":"7"}`)
	f.Add(tree, `{"next":{"n":1e3}}`)
	f.Add(`{"type":"array","items":{"$ref":"#"}}`, `1`)
	f.Fuzz(func(t *testing.T, source, args string) {
		checker, err := Compile([]byte(source))
		if err != nil {
			return
		}
		if got, err := checker.Fit([]byte(args)); err == nil {
			if value, err := decode(got); err != nil || checker.validator.Validate(plain(value)) != nil {
				t.Errorf("%s passed as %s", args, got)
			}
		}
	})
}
