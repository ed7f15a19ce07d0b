package guest

import (
	"context"
	"strings"
	"testing"

	"github.com/goagent/go-agent/tools"
)

func TestSeveralToolsBecomeActions(t *testing.T) {
	type repeatArgs struct {
		Word  string `json:"word"`
		Times int    `json:"times" jsonschema:"default=2"`
	}
	r := tools.NewRegistry(union([]tools.Tool{
		tools.New("repeat", "Repeat a word.", func(_ context.Context, in repeatArgs) (string, error) { return strings.Repeat(in.Word, in.Times), nil }),
		tools.New("ping", "Answer.", func(context.Context, struct{}) (string, error) { return "pong", nil }),
	}))
	for args, want := range map[string]string{
		`{"action":"repeat","word":"好"}`: "好好",
		`{"action":"ping"}`:              "pong",
		`{"action":"repeat"}`:            `"word" is missing`,
		`{"action":"shout"}`:             `"repeat","ping"`,
	} {
		if got := r.Run(t.Context(), "tool", []byte(args)).Text; !strings.Contains(got, want) {
			t.Errorf("%s gives %q, want %q in it", args, got, want)
		}
	}
}
