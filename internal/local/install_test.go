//go:build unix

package local

import (
	"context"
	"os"
	"path/filepath"
	"testing"
)

// onlyPrograms makes PATH a folder of the given shell scripts, and returns it.
func onlyPrograms(t *testing.T, scripts map[string]string) string {
	bin := t.TempDir()
	for name, script := range scripts {
		write(t, filepath.Join(bin, name), []byte(`#!/bin/sh
bin=$PATH PATH=/usr/bin:/bin
place() { mkdir -p "$1" && cp "$0" "$1/llama-server"; }
`+script))
	}
	t.Setenv("PATH", bin)
	return bin
}

func TestInstallsIntoOurFolderOnce(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-secret")
	t.Setenv("CONDA_PKGS_DIRS", "elsewhere")
	const conda = `[ -z "$OPENAI_API_KEY" -a "$CONDA_PKGS_DIRS" = elsewhere -a ! -e "$5" ] && place "$5/bin"`
	for name, scripts := range map[string]map[string]string{
		"micromamba":      {"micromamba": conda},
		"pixi":            {"pixi": `place "$PIXI_HOME/bin"`},
		"after a failure": {"micromamba": `place "$5/bin"; exit 1`, "conda": conda},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			want := filepath.Join(h.Dir, "llama.cpp/bin/llama-server")
			for _, scripts := range []map[string]string{scripts, nil} {
				onlyPrograms(t, scripts)
				if got, err := h.findServer(t.Context()); got != want {
					t.Errorf("got %q, %v", got, err)
				}
			}
		})
	}
}

func TestHalfAnInstallationIsNotUsed(t *testing.T) {
	h := newHost(t)
	onlyPrograms(t, map[string]string{"micromamba": `place "$5/bin"; echo no network >&2; exit 1`})
	_, err := h.findServer(t.Context())
	wantError(t, err, "micromamba could not install", "no network")

	onlyPrograms(t, nil)
	_, err = h.findServer(t.Context())
	wantError(t, err, "pixi global install llama.cpp")
}

func TestAsksBeforeInstallingSystemWide(t *testing.T) {
	h, bin := newHost(t), onlyPrograms(t, map[string]string{"brew": `place "$bin"`})
	_, err := h.findServer(t.Context())
	wantError(t, err, "\n  brew install llama.cpp")
	if entries, _ := os.ReadDir(bin); len(entries) != 1 {
		t.Error("brew ran after a no")
	}

	h.Confirm = func(context.Context, string) bool { return true }
	if got, err := h.findServer(t.Context()); got != filepath.Join(bin, "llama-server") {
		t.Errorf("got %q, %v", got, err)
	}
}
