package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/goagent/go-agent/tools"
)

// batchApp has the tools read and write, which sleep and say when they began.
func batchApp(t testing.TB, stdin io.Reader, stdout io.Writer) *app {
	home, start := t.TempDir(), time.Now()
	sleep := func(ctx context.Context, in struct {
		Seconds int `json:"s,omitempty"`
	}) (string, error) {
		began := time.Since(start).String()
		select {
		case <-time.After(time.Duration(in.Seconds) * time.Second):
			return began, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	return &app{
		stdin: stdin, stdout: stdout, stderr: io.Discard,
		getenv: func(name string) string { return map[string]string{"HOME": home}[name] },
		own:    []tools.Tool{tools.New("read", "Read.", sleep, tools.ReadOnly(), tools.NeedsApproval()), tools.New("write", "Write.", sleep)},
	}
}

// batchOf turns "read:2 write:1" into calls.
func batchOf(calls string) string {
	var lines strings.Builder
	for call := range strings.FieldsSeq(calls) {
		name, seconds, _ := strings.Cut(call, ":")
		fmt.Fprintf(&lines, `{"name": %q, "arguments": {"s": %s}}`+"\r\n", name, seconds)
	}
	return lines.String()
}

func outcomesOf(output string) (outcomes []string) {
	for line := range strings.Lines(output) {
		outcomes = append(outcomes, gjson.Get(line, "result").Str+gjson.Get(line, "error").Str)
	}
	return outcomes
}

func TestBatchSchedule(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(batchOf("write:1 write:1"))
	for _, c := range []struct{ name, flags, input, want string }{
		{"reads overlap", "", batchOf("read:3 read:1 read:2"), "0s,0s,0s"},
		{"within the bound", "--jobs=2", batchOf("read:3 read:1 read:1 read:1"), "0s,0s,1s,2s"},
		{"a write runs alone", "", batchOf("read:2 read:1 write:1 write:1 read:1 read:1"), "0s,0s,2s,3s,4s,4s"},
		{"unless told", "--overlap", batchOf("write:2 write:1 read:1"), "0s,0s,0s"},
		{"UTF-16", "", utf16, "0s,1s"},
		{"a long line", "", strings.Repeat("x", 9<<20) + "\n" + batchOf("read:1"), "the line passes the limit of 8 MiB,0s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			batchApp(t, strings.NewReader(c.input), &out).run(t.Context(), strings.Fields("tool run --batch "+c.flags))
			if got := strings.Join(outcomesOf(out.String()), ","); got != c.want {
				t.Errorf("%s: got %s, want %s", c.name, got, c.want)
			}
		})
	}
}

func TestBatchAnswersBeforeItsInputEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, feed := io.Pipe()
		results, stdout := io.Pipe()
		go batchApp(t, stdin, stdout).run(t.Context(), []string{"tool", "run", "--batch"})
		defer feed.Close()
		for lines, n := bufio.NewScanner(results), int64(1); n <= 3; n++ {
			fmt.Fprint(feed, batchOf("read:1"))
			if lines.Scan(); gjson.Get(lines.Text(), "line").Int() != n {
				t.Fatalf("got %s for line %d", lines.Text(), n)
			}
		}
	})
}

func TestInterruptedBatchSaysWhatRan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(2*time.Second, cancel)
		var out strings.Builder
		code := batchApp(t, strings.NewReader(batchOf("write:1 write:5 write:1")), &out).run(ctx, []string{"tool", "run", "--batch"})
		want := []string{"0s", "write was stopped before it finished: context canceled", "not run, as the batch was stopped"}
		if diff := cmp.Diff(want, outcomesOf(out.String())); diff != "" || code != exitInterrupted {
			t.Errorf("exit code %d\n%s", code, diff)
		}
	})
}

func TestBatchBar(t *testing.T) {
	for want, bar := range map[string]*batchBar{
		"██████░░░░░░░░░░░░░░░░░░ 25/100, 2 failed": {done: 25, failed: 2, total: 100},
		"░░░████░░░░░░░░░░░░░░░░░ 3 done":           {done: 3},
	} {
		if got := bar.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkBatch(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			input := strings.Repeat(batchOf("read:0"), n)
			for b.Loop() {
				if code := batchApp(b, strings.NewReader(input), io.Discard).run(b.Context(), []string{"tool", "run", "--batch"}); code != exitOK {
					b.Fatalf("exit code %d", code)
				}
			}
		})
	}
}
