//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/history"
	"github.com/goagent/go-agent/llm"
)

// BenchmarkCommand times whole processes at a usual size and at ten times that.
// cpu-ms leaves out the provider's share. It needs GNU time.
func BenchmarkCommand(b *testing.B) {
	const sentence = "An ordinary line, with \"quotes\" and 中文 in it.\n"
	store := func(b *testing.B, home string, conversations, turns int) {
		s := history.Store{Dir: filepath.Join(home, ".local/share/agent/history")}
		for c := range conversations {
			id := history.NewID()
			for turn := range turns {
				for _, m := range []llm.Message{llm.User(fmt.Sprint("question number", c)), {Role: llm.RoleAssistant, Text: strings.Repeat(sentence, 10)}} {
					if err := s.Append(history.Summary{ID: id}, history.Record{Turn: fmt.Sprint(turn), Message: &m}); err != nil {
						b.Fatal(err)
					}
				}
			}
			_ = s.MarkLatest(id)
		}
	}
	for _, c := range []struct {
		name  string
		size  int
		args  string
		setUp func(b *testing.B, home string, n int) (stdin string)
	}{
		{"pipe-bytes", 1 << 20, "hi", func(_ *testing.B, _ string, n int) string { return strings.Repeat(sentence, n/len(sentence)) }},
		{"resume-turns", 100, "--no-history -c hi", func(b *testing.B, home string, n int) string { store(b, home, 1, n); return "" }},
		{"continue-among", 1000, "--no-history -c hi", func(b *testing.B, home string, n int) string { store(b, home, n, 1); return "" }},
		{"search-among", 1000, "history search number999", func(b *testing.B, home string, n int) string { store(b, home, n, 2); return "" }},
		{"batch-calls", 1000, "tool run --batch get_time", func(_ *testing.B, _ string, n int) string { return strings.Repeat(`{"timezone":"UTC"}`+"\n", n) }},
		{"mcp-tools", 230, "hi", func(b *testing.B, home string, n int) string {
			config := fmt.Sprintf("mcp_servers: {lab: {command: lab-server, env: {ASSAYS: %d}}}", n)
			if err := files.Write(filepath.Join(home, ".config/agent/config.yaml"), []byte(config)); err != nil {
				b.Fatal(err)
			}
			return ""
		}},
	} {
		for _, n := range []int{c.size, 10 * c.size} {
			b.Run(fmt.Sprintf("%s=%d", c.name, n), func(b *testing.B) {
				r := newRig(b, always("say hello"))
				stdin := c.setUp(b, strings.TrimPrefix(r.env[0], "HOME="), n)
				peak := filepath.Join(b.TempDir(), "peak")
				run := func(wrapper ...string) time.Duration {
					cmd := r.command(strings.Fields(c.args)...)
					if cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), os.Stderr; wrapper != nil {
						cmd.Path, cmd.Args = wrapper[0], slices.Concat(wrapper, []string{cmd.Path}, cmd.Args[1:])
					}
					if err := cmd.Run(); err != nil {
						b.Fatal(err)
					}
					return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				}
				run() // fills the caches
				var cpu time.Duration
				for b.Loop() {
					cpu += run()
				}
				b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms")

				run("/usr/bin/time", "-f%M", "-o", peak) // a child of ours would count our memory as its own
				written, _ := os.ReadFile(peak)
				kb, err := strconv.ParseFloat(strings.TrimSpace(string(written)), 64)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(kb/1024, "peak-MB")
			})
		}
	}
}
