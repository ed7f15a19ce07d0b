package llm_test

import (
	"strings"
	"testing"

	"github.com/goagent/go-agent/llm"
)

func TestKeysUnderOddNamesAreMasked(t *testing.T) {
	keys := []string{"AKIDAb3dE6gH9j", "Ab3dE6g", "sub0123456"}
	var log strings.Builder
	err := ask(serve(refusal(400, message("bad: "+strings.Join(keys, " ")))).client(llm.Config{
		Log: &log, ExtraBody: map[string]any{"secretId": keys[0]}, Headers: map[string]string{"X-AuthCode": keys[1], "X-Sub": keys[2]},
	}), question()).err
	if err == nil {
		t.Fatal("the request was not refused")
	}
	for _, key := range keys {
		if shown := log.String() + err.Error(); strings.Contains(shown, key) {
			t.Errorf("%s is in %s", key, shown)
		}
	}
}
