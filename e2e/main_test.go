//go:build e2e

// Package e2e tests the built program against real servers and models. Run it
// with ".ci/run e2e", which installs them.
package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// agentPath is the program under test.
var agentPath string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "agent-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	agentPath = filepath.Join(dir, "agent")
	if out, err := exec.Command("go", "build", "-o", agentPath, "../cmd/agent").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building agent: %v\n%s", err, out))
	}
	m.Run()
}

// A user has an empty home, this process's PATH and no other variables but env.
type user struct {
	t    *testing.T
	home string
	env  []string
}

func newUser(t *testing.T, env ...string) *user {
	home := t.TempDir()
	return &user{t, home, append([]string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, env...)}
}

// write saves a file under the user's home and returns its path.
func (u *user) write(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	check(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(u.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (u *user) configure(yaml string) { u.write(".config/agent/config.yaml", yaml) }

// command prepares a run of agent in the user's home, which ends with the test.
func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), agentPath, args...)
	cmd.Dir, cmd.Env = u.home, u.env
	return cmd
}

type result struct {
	stdout, stderr string
	code           int
}

// try runs agent, whatever its exit code.
func (u *user) try(args ...string) result {
	u.t.Helper()
	var stdout, stderr strings.Builder
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// run runs agent, which must succeed, and returns its standard output.
func (u *user) run(args ...string) string {
	u.t.Helper()
	r := u.try(args...)
	if r.code != 0 {
		u.t.Fatalf("agent %q exited with %d:\n%s%s", args, r.code, r.stdout, r.stderr)
	}
	return r.stdout
}

// need returns a variable that a script in .ci/setup exports.
func need(t *testing.T, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Fatalf("%s is not set; run these tests with .ci/run e2e", variable)
	}
	return value
}

// startServer runs cmd until the test ends, and waits for readyURL to answer 200.
func startServer(t *testing.T, cmd *exec.Cmd, readyURL string) {
	t.Helper()
	var log strings.Builder
	cmd.Stdout, cmd.Stderr = &log, &log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run these tests with .ci/run e2e", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-exited
		if t.Failed() {
			t.Logf("the log of %s ends:\n%s", cmd.Path, log.String()[max(0, log.Len()-4000):])
		}
	})
	for deadline := time.After(3 * time.Minute); !answers(readyURL); {
		select {
		case <-exited:
			t.Fatalf("%s exited before it was ready", cmd.Path)
		case <-deadline:
			t.Fatalf("%s never answered", readyURL)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func answers(url string) bool {
	resp, err := (&http.Client{Timeout: 10 * time.Second}).Get(url)
	if err != nil {
		return false
	}
	resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

// freePort returns a loopback port that nothing listens on.
func freePort(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return port
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}
