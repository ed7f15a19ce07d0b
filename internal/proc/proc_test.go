//go:build unix

package proc_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/goagent/go-agent/internal/proc"
)

func shell(script string) proc.Command { return proc.Command{Args: []string{"sh", "-c", script}} }

// TestMain lets the test binary stand in for an agent that is then killed.
func TestMain(m *testing.M) {
	if script := os.Getenv("PROC_TEST_SCRIPT"); script != "" {
		p, err := proc.Start(context.Background(), shell(script))
		if err != nil {
			panic(err)
		}
		_, _ = io.Copy(os.Stdout, p.Stdout)
		return
	}
	m.Run()
}

// forks are scripts that start a lasting grandchild and print its id.
func forks() map[string]string {
	scripts := map[string]string{
		"background":   `sleep 60 & echo $!`,
		"deaf to TERM": `trap '' TERM; sleep 60 & echo $!`,
	}
	if runtime.GOOS == "linux" {
		scripts["hasty daemon"] = `setsid sleep 60 >/dev/null 2>&1 & echo $!`
		scripts["late daemon"] = `for i in $(seq 210); do (:); done; setsid sleep 60 >/dev/null 2>&1 & echo $!`
		scripts["daemon"] = `echo $(setsid sh -c 'echo $$; exec sleep 60 >/dev/null 2>&1' &)`
	}
	return scripts
}

func readPid(t *testing.T, r io.Reader) string {
	t.Helper()
	line, err := bufio.NewReader(r).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(line)
}

func awaitEnd(t *testing.T, pid string) {
	t.Helper()
	for range 500 {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		if runtime.GOOS == "linux" { // which may lack ps
			state, _ = os.ReadFile("/proc/" + pid + "/cmdline")
		}
		if len(state) == 0 || state[0] == 'Z' {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("process %s is still running", pid)
}

func TestNothingOutlivesAChild(t *testing.T) {
	for name, script := range forks() {
		t.Run(name+"/exit", func(t *testing.T) {
			out, _, err := proc.Output(t.Context(), shell(script), nil, 100)
			if err != nil {
				t.Fatal(err)
			}
			awaitEnd(t, strings.TrimSpace(string(out)))
		})
		t.Run(name+"/cancel", func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p, err := proc.Start(ctx, shell(script+"; sleep 60"))
			if err != nil {
				t.Fatal(err)
			}
			defer p.Stop()
			pid := readPid(t, p.Stdout)
			cancel()
			if p.Wait() == nil {
				t.Error("a cancelled child reported success")
			}
			awaitEnd(t, pid)
		})
		t.Run(name+"/agent killed", func(t *testing.T) {
			agent := exec.Command(os.Args[0])
			agent.Env = append(os.Environ(), "PROC_TEST_SCRIPT="+script+"; sleep 60")
			stdout, _ := agent.StdoutPipe()
			if err := agent.Start(); err != nil {
				t.Fatal(err)
			}
			pid := readPid(t, stdout)
			_ = agent.Process.Kill()
			_ = agent.Wait()
			awaitEnd(t, pid)
		})
	}
}

func TestEnvironmentIsMinimal(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-private")
	t.Setenv("https_proxy", "http://proxy.test")
	c := shell(`echo "$OPENAI_API_KEY|$https_proxy|$OWN|$HOME"`)
	c.Env = map[string]string{"OWN": "granted", "HOME": "/elsewhere"}
	out, _, err := proc.Output(t.Context(), c, nil, 100)
	if want := "|http://proxy.test|granted|/elsewhere\n"; string(out) != want || err != nil {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestFailureQuotesTheEndOfStderr(t *testing.T) {
	c := shell(`yes noise | head -c 200000 >&2; printf 'bad key hunter22\033[2J' >&2; exit 3`)
	c.Secrets = []string{"hunter22"}
	_, _, err := proc.Output(t.Context(), c, nil, 100)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
		t.Fatalf("got %v, want exit status 3", err)
	}
	if msg := err.Error(); len(msg) > 2200 || !strings.HasSuffix(msg, "bad key [redacted][2J") {
		t.Errorf("got %d bytes ending in %q", len(msg), msg[len(msg)-40:])
	}
}

func TestOutputIsBounded(t *testing.T) {
	input := []byte(strings.Repeat("x", 1<<20)) // more than a pipe holds
	out, dropped, err := proc.Output(t.Context(), shell("cat"), input, 10)
	if len(out) != 10 || dropped != 1<<20-10 || err != nil {
		t.Errorf("got %d bytes, %d dropped, %v", len(out), dropped, err)
	}
	if _, _, err := proc.Output(t.Context(), shell("true"), input, 10); err != nil {
		t.Errorf("unread input: %v", err)
	}
}

func TestProgramIsFoundAsTheChildWould(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "own"), []byte("#!/bin/sh\necho ran"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []proc.Command{
		{Args: []string{"./own"}, Dir: dir},
		{Args: []string{"own"}, Env: map[string]string{"PATH": dir}},
	} {
		if out, _, err := proc.Output(t.Context(), c, nil, 10); string(out) != "ran\n" {
			t.Errorf("%v: got %q, %v", c, out, err)
		}
	}
	if _, err := proc.Start(t.Context(), proc.Command{Args: []string{"own"}, Dir: dir}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v, want not found", err)
	}
}

func ExampleStart() {
	p, err := proc.Start(context.Background(), proc.Command{Args: []string{"cat"}})
	if err != nil {
		panic(err)
	}
	defer p.Stop()
	fmt.Fprintln(p.Stdin, "ping")
	reply, _ := bufio.NewReader(p.Stdout).ReadString('\n')
	fmt.Print(reply)
	// Output: ping
}

func BenchmarkOutput(b *testing.B) {
	for b.Loop() {
		if _, _, err := proc.Output(b.Context(), proc.Command{Args: []string{"cat"}}, []byte("{}"), 100); err != nil {
			b.Fatal(err)
		}
	}
}
