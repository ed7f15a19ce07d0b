// Package termtest runs a program in a terminal emulator, for tests and screenshots.
package termtest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const patience = 20 * time.Second

// A Terminal is a window with a program in it.
type Terminal struct {
	cmd     *exec.Cmd
	pty     *os.File
	changed chan struct{}
	drained chan struct{} // closed when the program's output has ended

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
}

// Start runs cmd. The caller must call Close.
func Start(cmd *exec.Cmd, width, height int) (*Terminal, error) {
	f, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		return nil, err
	}
	t := &Terminal{cmd: cmd, pty: f, emulator: vt.NewEmulator(width, height), changed: make(chan struct{}, 1), drained: make(chan struct{})}
	go func() { _, _ = io.Copy(f, t.emulator) }() // its answers to queries
	go t.read()
	return t, nil
}

func (t *Terminal) read() {
	defer close(t.drained)
	for buf := make([]byte, 1<<16); ; {
		n, err := t.pty.Read(buf)
		if err != nil {
			return
		}
		t.Inspect(func(e *vt.Emulator) {
			t.raw.Write(buf[:n])
			_, _ = e.Write(buf[:n]) // it fails only once closed
		})
		select {
		case t.changed <- struct{}{}:
		default:
		}
	}
}

// Type sends keys as a terminal encodes them: "\r" is Enter.
func (t *Terminal) Type(keys string) { fmt.Fprint(t.pty, keys) }

// Paste sends text as a bracketed paste.
func (t *Terminal) Paste(text string) {
	t.Type("\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~")
}

// Resize changes the window. Like xterm, the emulator does not re-wrap its rows.
func (t *Terminal) Resize(width, height int) error {
	t.Inspect(func(e *vt.Emulator) { e.Resize(width, height) })
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Inspect calls f while the emulator is still.
func (t *Terminal) Inspect(f func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f(t.emulator)
}

// Text returns the scrollback and the window, without styles or trailing spaces.
func (t *Terminal) Text() string {
	var rows []string
	t.Inspect(func(e *vt.Emulator) {
		for _, line := range e.Scrollback().Lines() {
			rows = append(rows, line.String())
		}
		rows = append(rows, strings.Split(e.String(), "\n")...)
	})
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

// Raw returns every byte that the program has written.
func (t *Terminal) Raw() (raw string) {
	t.Inspect(func(*vt.Emulator) { raw = t.raw.String() })
	return raw
}

// Await waits until ok is true of Text, and no frame is half drawn.
func (t *Terminal) Await(ok func(text string) bool) error {
	for deadline := time.After(patience); ; {
		raw := t.Raw()
		if whole := strings.LastIndex(raw, "\x1b[?2026h") <= strings.LastIndex(raw, "\x1b[?2026l"); whole && ok(t.Text()) && len(t.Raw()) == len(raw) {
			return nil
		}
		select {
		case <-t.changed:
		case <-deadline:
			return fmt.Errorf("after %v, the terminal shows:\n%s", patience, t.Text())
		}
	}
}

// Wait returns the program's exit code, and kills it if it does not end.
func (t *Terminal) Wait() int {
	defer time.AfterFunc(patience, func() { _ = t.cmd.Process.Kill() }).Stop()
	_ = t.cmd.Wait() // the code says it all
	<-t.drained
	return t.cmd.ProcessState.ExitCode()
}

// Close ends the program, if it is still running, and the terminal.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Kill()
	t.Wait()
	t.pty.Close()
	t.emulator.InputPipe().(io.Closer).Close()
}
