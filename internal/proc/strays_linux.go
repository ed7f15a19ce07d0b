package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"time"
)

// killStraysScript is killStrays for the watcher, whose $1 is the mark.
const killStraysScript = `for f in $(grep -lsF "$1" /proc/[0-9]*/environ); do f=${f#/proc/}; kill -s KILL "${f%/*}"; done; `

// killStrays ends descendants that left the process group, as daemons do.
func (f *family) killStrays() {
	killed := map[int]bool{}
	for found := true; found; { // a stray may fork while we look
		found = false
		for pid := range f.younger {
			if !killed[pid] && bytes.Contains(environOf(pid), []byte(f.mark)) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				killed[pid], found = true, true
			}
		}
	}
}

// environOf waits for a process that is in the middle of an exec, as a daemon
// that has just been started is. Its environment would read as cut or empty.
func environOf(pid int) []byte {
	dir := "/proc/" + strconv.Itoa(pid)
	env, err := os.ReadFile(dir + "/environ")
	if err != nil || bytes.HasSuffix(env, []byte{0}) {
		return env
	}
	for range 100 {
		if _, err := os.Readlink(dir + "/exe"); err != nil {
			return nil // a zombie or a kernel thread
		}
		if args, _ := os.ReadFile(dir + "/cmdline"); len(args) > 0 {
			break
		}
		time.Sleep(time.Millisecond)
	}
	env, _ = os.ReadFile(dir + "/environ")
	return env
}

// younger yields the ids that may have been given out since the child's. Reading
// every environment would cost more than a quick tool does. Ids rise until they
// wrap round, which takes longer than a second.
func (f *family) younger(yield func(pid int) bool) {
	const few = 200 // more take longer to try than all processes do to read
	child, next := f.child.Process.Pid, f.child.Process.Pid+1
	for time.Since(f.started) < time.Second {
		newest := newestPid()
		if newest == next-1 {
			return
		}
		if newest < next || newest-child > few {
			break
		}
		for ; next <= newest; next++ {
			if !yield(next) {
				return
			}
		}
	}
	dir, err := os.Open("/proc")
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && !yield(pid) {
			return
		}
	}
}

// newestPid returns the id that was last given out, or 0 if that is not known.
func newestPid() int {
	content, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(content)))
	return pid
}
