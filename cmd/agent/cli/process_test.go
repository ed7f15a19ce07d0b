//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/goagent/go-agent/llm"
)

// A rig runs the program as a process, against a provider that refuses an invalid
// history and plays the line (see serveProvider) that script returns.
type rig struct {
	t   testing.TB
	env []string
}

type wireMessage struct {
	Role, Content string
	CallID        string                `json:"tool_call_id"`
	Calls         []struct{ ID string } `json:"tool_calls"`
}

// validHistory fails the test unless each call is followed by its result. A body
// that is no JSON is no fault: the program was stopped while sending it.
func validHistory(t testing.TB, body []byte) ([]wireMessage, bool) {
	var req struct{ Messages []wireMessage }
	if _ = json.Unmarshal(body, &req); len(req.Messages) == 0 { // content in parts is left empty
		return nil, false
	}
	var open []string
	for _, m := range append(req.Messages, wireMessage{Role: "end"}) {
		if (m.Role == "tool") != (len(open) > 0) || len(open) > 0 && open[0] != m.CallID {
			t.Errorf("an invalid history was sent: %.2000s", body)
			return nil, false
		}
		open = open[min(1, len(open)):]
		for _, call := range m.Calls {
			open = append(open, call.ID)
		}
	}
	return req.Messages, true
}

func newRig(t testing.TB, script func(last wireMessage, body []byte) string) *rig {
	var served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.HasSuffix(r.URL.Path, "/models") {
			fmt.Fprint(w, `{"data":[{"id":"mock"}]}`)
		} else if messages, ok := validHistory(t, body); ok {
			playReply(w, r, int(served.Add(1)), script(messages[len(messages)-1], body))
		}
	}))
	t.Cleanup(server.Close)
	env := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "AGENT_MODEL=mock"}
	// Whatever else the program might ask, it asks this server.
	for _, variable := range append(localServerVariables(), "OPENAI_BASE_URL", "HTTPS_PROXY") {
		env = append(env, variable+"="+server.URL)
	}
	return &rig{t, env}
}

func (r *rig) getenv(name string) string {
	i := slices.IndexFunc(r.env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	return r.env[i][len(name)+1:]
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "agent", args...)
	cmd.Env = r.env
	return cmd
}

func (r *rig) start(args ...string) (cmd *exec.Cmd, stdout io.ReadCloser, stderr *bytes.Buffer) {
	cmd, stderr = r.command(args...), new(bytes.Buffer)
	stdout, _ = cmd.StdoutPipe()
	cmd.Stderr = stderr
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	return cmd, stdout, stderr
}

func (r *rig) run(args ...string) {
	out, err := r.command(args...).CombinedOutput()
	if err != nil {
		r.t.Errorf("agent %q: %v\n%s", args, err, out)
	}
}

func (r *rig) stored() []llm.Message {
	var c struct{ Messages []llm.Message }
	if out, err := r.command("history", "show", "--json").Output(); err != nil || json.Unmarshal(out, &c) != nil {
		r.t.Fatalf("history show: %v\n%s", err, out)
	}
	return c.Messages
}

func always(line string) func(wireMessage, []byte) string {
	return func(wireMessage, []byte) string { return line }
}

func toolTurn(last wireMessage, _ []byte) string {
	if last.Role == "user" {
		return `call get_time {} && get_time {"timezone":"UTC"}`
	}
	return "say done"
}

func TestFirstRequestIsSmallAndStable(t *testing.T) {
	requests := make(chan []byte, 2)
	r := newRig(t, func(_ wireMessage, body []byte) string { requests <- body; return "say hello" })
	r.run("hi")
	r.run("hi")
	close(requests)
	if first, second := <-requests, <-requests; len(first) > 4096 || !bytes.Equal(first, second) {
		t.Errorf("%d bytes:\n%s\n%s", len(first), first, second)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	cmd, stdout, stderr := newRig(t, always("say "+strings.Repeat(strings.Repeat("x", 999)+`\n `, 2000))).start("--stream", "hi")
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	stdout.Close()
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitBrokenPipe || stderr.Len() > 0 {
		t.Errorf("%v, with %q on stderr", cmd.ProcessState, stderr)
	}
}

func TestIdleStdinGetsAHint(t *testing.T) {
	t.Parallel()
	cmd := newRig(t, always("say hello")).command("hi")
	stdin, _ := cmd.StdinPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	hint, _ := bufio.NewReader(stderr).ReadString('\n')
	stdin.Close()
	if err := cmd.Wait(); err != nil || !strings.Contains(hint, "--no-stdin") {
		t.Errorf("%v, after the hint %q", err, hint)
	}
}

func TestInterruptKeepsTheQuestionAndThePartialAnswer(t *testing.T) {
	r := newRig(t, always(`hang half\n`))
	cmd, stdout, _ := r.start("--stream", "hi")
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	if got := r.stored(); cmd.ProcessState.ExitCode() != exitInterrupted || len(got) != 2 || strings.TrimSpace(got[1].Text) != "half" {
		t.Errorf("%v, having stored %+v", cmd.ProcessState, got)
	}
}

func TestNohupOutlastsAHangUp(t *testing.T) {
	hungUp := make(chan struct{})
	asked := make(chan struct{}, 1)
	r := newRig(t, func(wireMessage, []byte) string {
		asked <- struct{}{}
		<-hungUp
		return "say whole"
	})
	var out bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `trap "" HUP; exec agent hi`)
	cmd.Env, cmd.Stdout = r.env, &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-asked
	_ = cmd.Process.Signal(syscall.SIGHUP)
	close(hungUp)
	if err := cmd.Wait(); err != nil || out.String() != "whole\n" {
		t.Errorf("%v, having printed %q", err, &out)
	}
}

func TestFullDiskStillPrintsTheAnswer(t *testing.T) {
	cmd := exec.Command("sh", "-c", "trap '' XFSZ; ulimit -f 0; exec agent hi")
	cmd.Env = newRig(t, always("say hello")).env
	if out, err := cmd.CombinedOutput(); err != nil || strings.Count(string(out), "not being saved") != 1 || !strings.HasSuffix(string(out), "\nhello\n") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestSimultaneousRunsKeepEveryTurn(t *testing.T) {
	r := newRig(t, toolTurn)
	r.run("first")
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() { r.run("-c", fmt.Sprint("question ", i)) })
	}
	wg.Wait()
	r.run("-c", "last")
	got := r.stored()
	for turn := range slices.Chunk(got, 5) {
		if len(got) != 10*5 || turn[0].Role != llm.RoleUser || turn[2].Notes.Failed || turn[3].Notes.Failed || turn[4].Text != "done" {
			t.Fatalf("among %d messages, a turn is %+v", len(got), turn)
		}
	}
}

// Each run is killed after a random number of its events. Whatever it printed as
// finished, even while it was dying, must be stored.
func TestKillsLoseNothingFinished(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		r := newRig(t, toolTurn)
		r.run("first")
		finished := map[string]bool{}
		for i := range 20 {
			question := fmt.Sprint("question ", i)
			cmd, stdout, _ := r.start("--json", "-c", question)
			lines := bufio.NewScanner(stdout)
			for left := random.IntN(10); ; left-- {
				if left == 0 {
					_ = cmd.Process.Kill()
				}
				var ev jsonEvent
				if !lines.Scan() || json.Unmarshal(lines.Bytes(), &ev) != nil {
					break
				}
				finished[question] = true
				if ev.Type == "tool_end" {
					finished[ev.ID+ev.Text] = true
				}
			}
			_ = cmd.Wait()
		}
		r.run("-c", "last")
		for _, m := range r.stored() {
			delete(finished, m.CallID+m.Text)
		}
		if len(finished) > 0 {
			t.Errorf("lost %v", finished)
		}
	}
}
