//go:build unix

package proc

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// watch is the watcher's script. Its input is a pipe that only the agent holds,
// so the read returns when the agent is gone, even after kill -9.
const watch = `trap '' HUP INT TERM; read _; ` + killStraysScript + `kill -s KILL 0`

// family is a child and all that it starts: one process group, led by a watcher.
// The watcher starts first, so the child is never unwatched, and is reaped last,
// so the group's id cannot pass to a stranger while we may still signal it.
type family struct {
	child   *exec.Cmd
	watcher *exec.Cmd // nil on a system with no shell
	group   int
	mark    string // a variable that descendants inherit even if they leave the group
	started time.Time

	mu    sync.Mutex
	ended bool
}

func startFamily(child *exec.Cmd) (*family, error) {
	f := &family{child: child, mark: "AGENT_CHILD=" + rand.Text(), started: time.Now()}
	if err := f.startWatcher(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	child.Env = append(child.Env, f.mark)
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if err := child.Start(); err != nil {
		f.reapWatcher()
		return nil, err
	}
	if f.watcher == nil {
		f.group = child.Process.Pid
	}
	return f, nil
}

func (f *family) startWatcher() error {
	watcher := exec.Command("/bin/sh", "-c", watch, "agent-watcher", f.mark)
	watcher.Env, watcher.Dir = environ(nil), "/"
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := watcher.StdinPipe(); err != nil { // held open until Wait
		return err
	}
	if err := watcher.Start(); err != nil {
		return err
	}
	f.watcher, f.group = watcher, watcher.Process.Pid
	return nil
}

func (f *family) reapWatcher() {
	if f.watcher != nil {
		_ = f.watcher.Process.Kill()
		_ = f.watcher.Wait()
	}
}

// terminate asks the family to end.
func (f *family) terminate() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.ended {
		_ = syscall.Kill(-f.group, syscall.SIGTERM)
	}
}

// kill ends the family, once.
func (f *family) kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return
	}
	f.ended = true
	_ = syscall.Kill(-f.group, syscall.SIGKILL)
	_ = f.child.Process.Kill() // it may have left the group
	f.killStrays()
	f.reapWatcher()
}
