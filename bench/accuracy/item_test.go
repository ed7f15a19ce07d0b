package main

import (
	"encoding/json"
	"testing"
)

func TestJudge(t *testing.T) {
	var it item
	if err := json.Unmarshal([]byte(`{"function":[],"ground_truth":[{"a.b":{"n":[1],"city":["New York",""],"at":[{"x":[2]},""]}},{"c":{}}]}`), &it); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		`{"n":1.0}`:                              "right",
		`{"n":1,"city":"new-york","at":{"x":2}}`: "right",
		`{"n":"1"}`:                              "wrong: another function or value",
		`{"n":1,"other":1}`:                      "wrong: another function or value",
		`{"city":"New York"}`:                    "wrong: another function or value",
	} {
		got := attempt{Calls: []call{{Name: "c"}, {Name: "a_b"}}}
		if err := json.Unmarshal([]byte(args), &got.Calls[1].Args); err != nil || it.judge(got) != want {
			t.Errorf("%s is %s, want %s; %v", args, it.judge(got), want, err)
		}
	}
}
