//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Each input is endless, or would swell without end, so only a limit can stop it
// within the caps.
func TestLimitsHoldUnderMemoryAndTimeCaps(t *testing.T) {
	const memoryKiB, patience = 512 << 10, 30 * time.Second
	filler := strings.Repeat("a", 64<<10)
	frame := func(delta string) string { return `data: {"choices":[{"delta":` + delta + "}]}\n\n" }
	call := func(index int, arguments string) string {
		return frame(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"c%[1]d","function":{"name":"get_time","arguments":%q}}]}`, index, arguments))
	}
	aliases := "a0: &a0 [x, x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct {
		script, config string
		stream         func(i int) string
		want           string
	}{
		"stdin":        {script: `yes | "$0" hi`, want: "limit of 32 MiB"},
		"attachment":   {script: `"$0" -f /dev/zero hi`, want: "limit of 32 MiB"},
		"YAML size":    {script: `"$0" --config /dev/zero hi`, want: "limit of 1 MiB"},
		"YAML nesting": {config: "model: " + strings.Repeat("[", 500_000), want: "limit of 100 levels"},
		"YAML aliases": {config: aliases, want: "with its aliases expanded"},
		"stream line":  {stream: func(int) string { return "data: " + filler }, want: "limit of 32 MiB"},
		"reply":        {stream: func(int) string { return frame(`{"content":"` + filler + `"}`) }, want: "limit of 16 MiB"},
		"arguments":    {stream: func(i int) string { return call(0, fmt.Sprint(i, filler)) }, want: "limit of 8 MiB"},
		"calls":        {stream: func(i int) string { return call(i, "{}") }, want: "limit of 512 tool calls"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				for i := 0; c.stream != nil; i++ {
					if _, err := io.WriteString(w, c.stream(i)); err != nil {
						return
					}
				}
			}))
			defer server.Close()
			u := newUser(t, "OPENAI_BASE_URL="+server.URL, "AGENT_MODEL=m")
			u.configure(c.config)
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			cmd := exec.CommandContext(ctx, "sh", "-c", fmt.Sprintf("ulimit -d %d; %s", memoryKiB, cmp.Or(c.script, `exec "$0" hi`)), agentPath)
			cmd.Env, cmd.WaitDelay = u.env, time.Second
			out, err := cmd.CombinedOutput()
			if err == nil || ctx.Err() != nil || strings.Contains(string(out), "goroutine ") {
				t.Errorf("want a refusal, got %v", err)
			}
			wantContains(t, string(out), c.want)
		})
	}
}
