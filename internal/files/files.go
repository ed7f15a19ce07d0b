// Package files reads users' files within a limit and writes ours whole.
package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/goagent/go-agent/internal/text"
)

// ErrTooLarge is wrapped by the error for input that passes its limit.
var ErrTooLarge = errors.New("larger than the limit")

// ReadAll reads r to its end, and stops as soon as it passes limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%w of %s", ErrTooLarge, text.Size(limit))
	}
	return data, err
}

// Read returns a file of at most limit bytes. Its errors name the file.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := ReadAll(f, limit)
	if errors.Is(err, ErrTooLarge) {
		err = fmt.Errorf("%s is %w", path, err)
	}
	return data, err
}

// ReadText is Read for text, with or without a byte order mark.
func ReadText(path string, limit int64) (string, error) {
	data, err := Read(path, limit)
	if err != nil {
		return "", err
	}
	s, err := text.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s is %w", path, err)
	}
	return s, nil
}

// Write replaces a file in one step, private to the user, and makes its folder.
// It writes through a symbolic link, as dotfile managers need.
func Write(path string, data []byte) error { return write(path, data, (*os.File).Sync) }

// WriteCache is Write without the wait for the disk, for what can be made again.
func WriteCache(path string, data []byte) error {
	return write(path, data, func(*os.File) error { return nil })
}

func write(path string, data []byte, flush func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // such as the null device
		return fmt.Errorf("%s is not an ordinary file, so it cannot be written", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), ".write-*")
	if err != nil {
		return err
	}
	_, err = tmp.Write(data)
	if err = errors.Join(err, flush(tmp), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}

// ExpandHome does for a leading ~ what a shell would. It tidies nothing else, as
// s may be any argument of a command.
func ExpandHome(s string) string {
	if home, err := os.UserHomeDir(); err == nil && (s == "~" || strings.HasPrefix(s, "~/")) {
		return home + s[1:]
	}
	return s
}

// Within resolves a path that may be relative to dir.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
