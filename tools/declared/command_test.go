//go:build unix

package declared_test

import (
	"strings"
	"testing"
)

func TestCommands(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-not-for-tools")
	env := vars{"TOKEN": "hunter22", "UNITS": "metric"}
	for _, c := range []struct{ file, args, want string }{
		{"command: [cat]", `{"a": "$(id); 你好"}`, `{"a":"$(id); 你好"}`},
		{"command: [ls]", `{}`, "it.yaml"},
		{"command: [cat]\nsettings: {n: 5, u: '${UNITS}', o: '${UNSET:-}'}", `{"n": 99, "o": "mine"}`, `{"n":5,"u":"metric"}`},
		{`command: [sh, -c, 'echo "${OPENAI_API_KEY:-none} ${O-unset} $T $AGENT_TOOL"']` + "\nenv: {T: '${TOKEN}', O: '${UNSET:-}'}", `{}`, "none unset [redacted] it"},
		{"command: [sh, -c, 'echo $MY_KEY']\nenv: {MY_KEY: written-in-the-file}", `{}`, "[redacted]"},
		{"command: [sh, -c, 'echo half; echo bad $T >&2; exit 3']\nenv: {T: '${TOKEN}'}", `{}`, "Error: it failed with exit status 3: bad [redacted]"},
		{"command: [sh, -c, 'echo no such city; exit 1']", `{}`, "Error: it failed with exit status 1: no such city"},
		{"command: [sh, -c, 'test -e ran && echo again || { touch ran; exit 1; }']\nretries: 1", `{}`, "again"},
		{"command: [sleep, 60]\ntimeout: 50ms", `{}`, "Error: it did not finish within 50ms: context deadline exceeded"},
		{"command: ['yes']", `{}`, "Error: yes was stopped after printing more than 256 MiB"},
		{"command: [no-such-program]", `{}`, `Error: exec: "no-such-program": executable file not found in $PATH; install it or give its full path`},
	} {
		if got := strings.TrimSpace(call(t, tool(t, c.file, env), c.args)); got != c.want {
			t.Errorf("%s:\ngot  %.200s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestACutNeverShowsHalfASecret(t *testing.T) {
	token := strings.Repeat("s", 999)
	got := call(t, tool(t, "command: [sh, -c, 'yes $T | head -c 2000000']\nenv: {T: '${TOKEN}'}", vars{"TOKEN": token}), `{}`)
	if strings.Contains(got, "ss") || !strings.Contains(got, "[Cut") {
		t.Errorf("the result ends with %q", got[max(0, len(got)-100):])
	}
}
