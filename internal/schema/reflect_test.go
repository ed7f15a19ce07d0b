package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestFor(t *testing.T) {
	type paging struct {
		Size uint8 `json:"size" jsonschema:"default=10"`
	}
	type Shared struct {
		Lang string `json:"lang" jsonschema:"enum=en,enum=zh,default=en"`
	}
	type args struct {
		City string `json:"city" jsonschema_description:"City, e.g. Paris"`
		Code string `json:"code,omitempty" jsonschema:"description=One\\, or three,pattern=^a{1\\,3}$"`
		Shared
		Page   paging          `json:"page,omitzero"`
		IDs    []int           `json:"ids" jsonschema:"default=1,minimum=0"`
		Near   *float64        `json:"near"`
		Any    []any           `json:"any,omitempty"`
		Raw    json.RawMessage `json:"raw,omitempty"`
		When   time.Time       `json:"when,omitzero"`
		Hidden chan int        `json:"-"`
	}
	got, err := For(reflect.TypeFor[args]())
	want := `{"properties":{"city":{"type":"string","description":"City, e.g. Paris"},` +
		`"code":{"type":"string","pattern":"^a{1,3}$","description":"One, or three"},` +
		`"lang":{"type":"string","enum":["en","zh"],"default":"en"},` +
		`"page":{"properties":{"size":{"type":"integer","maximum":255,"minimum":0,"default":10}},"additionalProperties":false,"type":"object","default":{}},` +
		`"ids":{"items":{"type":"integer","minimum":0},"type":"array","default":[1]},"near":{"type":"number"},` +
		`"any":{"items":{},"type":"array"},"raw":{},"when":{"type":"string","format":"date-time"}},` +
		`"additionalProperties":false,"type":"object","required":["city"]}`
	if string(got) != want || err != nil {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

type node struct{ Children map[string][]*node }

func TestNoTrapPassesSilently(t *testing.T) {
	for _, c := range []struct {
		field     any
		tag, want string
	}{
		{"", `jsonschema:"description=City, e.g. Paris"`, "jsonschema_description"},
		{"", `jsonschema:"The city"`, "jsonschema_description"},
		{"", `description:"The city"`, "jsonschema_description"},
		{"", `description:"The city" jsonschema:"minLength=1"`, "jsonschema_description"},
		{"", `jsonschema:"pattern=^a{1,3}$"`, "cut at the comma"},
		{"", `jsonschema:"pattern=("`, "missing closing"},
		{"", `jsonschema:"enum=a,b,c"`, "enum=a,enum=b"},
		{"", `jsonschema:"description=a\, b"`, "double each backslash"},
		{"", `jsonschema:"required=true"`, "without a value"},
		{"", `jsonschema:"minimum=1"`, "integer or number fields only"},
		{"", `jsonschema:"enum=a,default=b"`, `one of ["a"]`},
		{"", `jsonschema:"required,default=b"`, "keep one"},
		{0, `jsonschema:"min=1"`, `"minimum"`},
		{0, `jsonschema:"default=1.5"`, "does not suit"},
		{0, `jsonschema:"enum=one"`, "does not suit"},
		{0, `jsonschema:"maximum=3,default=5"`, "at most 3"},
		{false, `jsonschema:"default=yes"`, "does not suit"},
		{[]string{}, `jsonschema:"uniqueItems"`, "needs a value"},
		{time.Second, ``, "nanoseconds"},
		{make(chan int), ``, "cannot hold"},
		{node{}, ``, "contains itself"},
	} {
		_, err := For(reflect.StructOf([]reflect.StructField{{Name: "Arg", Type: reflect.TypeOf(c.field), Tag: reflect.StructTag(c.tag)}}))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "field Arg") {
			t.Errorf("%T `%s`: got %v, want %s", c.field, c.tag, err, c.want)
		}
	}
}

func TestTagsThatContradictAreRefused(t *testing.T) {
	for want, tags := range map[string][2]reflect.StructTag{
		`fields A and B are both named "n"`: {`json:"n"`, `json:"n,omitempty"`},
		"remove the space around maximum":   {`jsonschema:"minimum=1, maximum=3"`},
		"its minimum is above its maximum":  {`jsonschema:"minimum=5,maximum=1"`},
	} {
		number := reflect.TypeFor[int]()
		_, err := For(reflect.StructOf([]reflect.StructField{{Name: "A", Type: number, Tag: tags[0]}, {Name: "B", Type: number, Tag: tags[1]}}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
