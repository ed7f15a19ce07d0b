package attach

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
)

func TestFilesShareOneLimit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "half.txt")
	if err := os.WriteFile(file, bytes.Repeat([]byte("x"), MaxSize/2+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := (Set{}).WithFiles(file, filepath.Dir(file)+"/./half.txt"); !errors.Is(err, files.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAByteOrderMarkDoesNotExcuseAnotherEncoding(t *testing.T) {
	if _, err := (Set{}).WithPiped([]byte("\uFEFF\xc4\xe3\xba\xc3")); !errors.Is(err, text.ErrNotText) {
		t.Errorf("got %v", err)
	}
}
