package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// environ returns the variables that any program needs, followed by extra.
func environ(extra map[string]string) []string {
	env := []string{} // nil would hand over everything
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); isInherited(strings.ToUpper(name)) {
			env = append(env, pair)
		}
	}
	for name, value := range extra {
		env = append(env, name+"="+value)
	}
	return env
}

func isInherited(name string) bool {
	switch name {
	case "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TZ", "TMPDIR", "TMP", "TEMP",
		"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
		"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH",
		// Locale.
		"LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME",
		// Proxies and certificate authorities.
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
		// Windows.
		"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
		"PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "SYSTEMDRIVE", "SYSTEMROOT", "USERNAME", "USERPROFILE", "WINDIR":
		return true
	}
	return false
}

// LookPath finds c's program as the child itself would: a path from c.Dir, and
// a bare name in its PATH.
func (c Command) LookPath() (string, error) {
	if len(c.Args) == 0 || c.Args[0] == "" {
		return "", errors.New("the command is empty")
	}
	name := c.Args[0]
	if filepath.Base(name) != name {
		return c.executable(name)
	}
	folders, ok := c.Env["PATH"]
	if !ok {
		folders = os.Getenv("PATH")
	}
	for _, folder := range filepath.SplitList(folders) {
		if !filepath.IsAbs(folder) {
			continue // it would run whatever lies in the working folder
		}
		if path, err := c.executable(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w; install it or give its full path", &exec.Error{Name: name, Err: exec.ErrNotFound})
}

func (c Command) executable(path string) (string, error) {
	if !filepath.IsAbs(path) {
		var err error
		if path, err = filepath.Abs(filepath.Join(c.Dir, path)); err != nil {
			return "", err
		}
	}
	return exec.LookPath(path)
}
