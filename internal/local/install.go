package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/proc"
)

const serverName = "llama-server"

// findServer returns llama-server from PATH, or our own copy, or a new one.
func (h Host) findServer(ctx context.Context) (string, error) {
	if path, err := exec.LookPath(serverName); err == nil {
		return path, nil
	}
	prefix := filepath.Join(h.Dir, "llama.cpp")
	lock, err := h.lock(ctx, prefix)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	// The mark tells a whole installation from an interrupted one.
	mark := filepath.Join(prefix, "installed")
	if path, err := serverIn(prefix); err == nil && isFile(mark) {
		return path, nil
	}

	var failures []error
	for _, args := range [][]string{
		{"micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "llama.cpp"},
		{"pixi", "global", "install", "--channel", "conda-forge", "llama.cpp"},
		{"conda", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "llama.cpp"},
	} {
		if !onPath(args[0]) || ctx.Err() != nil {
			continue
		}
		h.Notify("installing llama.cpp (about 1 GiB) with %s in %s", args[0], prefix)
		if err := os.RemoveAll(prefix); err != nil {
			return "", err
		}
		env := variables("CONDA", "MAMBA", "PIXI_", "RATTLER_")
		env["PIXI_HOME"] = prefix
		if err := install(ctx, args, env); err != nil {
			failures = append(failures, err)
			continue
		}
		if err := files.Write(mark, nil); err != nil {
			return "", err
		}
		return serverIn(prefix)
	}
	path, err := h.installSystemWide(ctx)
	if err != nil {
		return "", errors.Join(append(failures, err)...)
	}
	return path, nil
}

func serverIn(prefix string) (string, error) {
	path, err := exec.LookPath(filepath.Join(prefix, "bin", serverName))
	if err != nil && runtime.GOOS == "windows" {
		return exec.LookPath(filepath.Join(prefix, "Library", "bin", serverName))
	}
	return path, err
}

func (h Host) installSystemWide(ctx context.Context) (string, error) {
	line := "brew install llama.cpp"
	if runtime.GOOS == "windows" {
		line = "winget install --exact --id ggml.llamacpp --accept-source-agreements"
	}
	args := strings.Fields(line)
	switch {
	case !onPath(args[0]) && runtime.GOOS != "windows":
		line = "curl -fsSL https://pixi.sh/install.sh | sh && ~/.pixi/bin/pixi global install llama.cpp"
	case onPath(args[0]) && ctx.Err() == nil && h.Confirm(ctx, fmt.Sprintf("--local needs llama.cpp. Install it system-wide with %q?", line)):
		h.Notify("installing llama.cpp with %s", args[0])
		if err := install(ctx, args, variables("HOMEBREW_")); err != nil {
			return "", err
		}
		if !onPath(serverName) {
			return "", errors.New("llama.cpp is installed, but not yet on PATH; run the command again in a new terminal")
		}
		return exec.LookPath(serverName)
	}
	return "", fmt.Errorf("--local needs llama.cpp's %s. Install it with this line, then try again in a new terminal:\n  %s", serverName, line)
}

func install(ctx context.Context, args []string, env map[string]string) error {
	// Most report on stderr, which the error quotes. winget uses stdout.
	out, _, err := proc.Output(ctx, proc.Command{Args: args, Env: env}, nil, 2<<10)
	if err != nil {
		return fmt.Errorf("%s could not install llama.cpp: %w%s", args[0], err, strings.TrimRight("\n"+string(out), "\r\n "))
	}
	return nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// variables returns the user's settings for a program: those with one of its prefixes.
func variables(prefixes ...string) map[string]string {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				env[name] = value
			}
		}
	}
	return env
}
