//go:build unix

package files

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWriteReplacesOnlyAnOrdinaryFile(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	err := Write(pipe, []byte("text"))
	if info, _ := os.Stat(pipe); err == nil || info.Mode().IsRegular() {
		t.Errorf("Write = %v, and left mode %v", err, info.Mode())
	}
}
