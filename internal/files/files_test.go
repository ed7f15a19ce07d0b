package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteKeepsALinkAndIsPrivate(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "new", "file"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(Write(target, []byte("old")), os.Symlink(target, link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(target)
	if got, _ := ReadText(target, 3); got != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("the target holds %q with mode %v", got, info.Mode())
	}
	if _, err := Read(target, 2); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), target) {
		t.Errorf("past the limit: %v", err)
	}
}
