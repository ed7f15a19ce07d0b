package wasm

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

const maxWorkspaceFile = 10 << 20

// readFile serves workspace-read.
func (c *call) readFile(name string) ([]byte, *worker.Fault) {
	switch content, err := c.readGranted(path.Clean(name)); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, worker.Faultf(worker.Failed, "the workspace has no %.200s", name)
	case err != nil:
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return nil, refuse("to read %.200s: %v", name, err)
	default:
		return []byte(c.mask(content)), nil
	}
}

func (c *call) readGranted(name string) (string, error) {
	granted := func(name string) bool { return filepath.IsLocal(name) && c.Grants.allowsFile(filepath.ToSlash(name)) }
	if !granted(filepath.Clean(name)) {
		return "", errors.New("it is not under any of workspace.allowed_prefixes in the tool's capabilities")
	}
	if c.settings.Workspace == "" {
		return "", errors.New("the tool has no workspace folder; the user can set workspace in its settings")
	}
	dir, err := filepath.EvalSymlinks(c.settings.Workspace)
	if err != nil {
		return "", errors.New("the workspace folder in its settings cannot be opened")
	}
	// Where links lead must be granted too.
	target, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	if name, err = filepath.Rel(dir, target); err != nil || !granted(name) {
		return "", errors.New("it is a link to a place that is not under any of workspace.allowed_prefixes")
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return "", errors.New("it is not a file")
	}
	f, err := os.OpenInRoot(dir, name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := files.ReadAll(f, maxWorkspaceFile)
	if err != nil {
		return "", err
	}
	return text.Decode(data)
}
