//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goagent/go-agent/internal/wasmtest"
)

func TestWASMInstallAndSecretAskOnATerminal(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "probe.wasm")
	for name, content := range map[string][]byte{
		file: wasmtest.New().Module(),
		filepath.Join(dir, "capabilities.json"): []byte(`{"network": {"allowed_hosts": ["api.test"]},
			"auth": {"secret_name": "key", "instructions": "See your profile."}}`),
	} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{"XDG_CONFIG_HOME": dir, "XDG_DATA_HOME": dir}
	if d := converse(t, env, []string{"tool", "install", file}, "Install it?", ""); d.code != 1 || !strings.Contains(d.screen, "https://api.test") {
		t.Errorf("Enter alone must decline: %+v", d)
	}
	if d := converse(t, env, []string{"tool", "install", file}, "Install it?", "y"); d.stdout != "Installed probe.\n" {
		t.Errorf("%+v", d)
	}
	d := converse(t, env, []string{"tool", "secret", "set", "probe", "key"}, "hidden", "typed-secret")
	if d.stdout != "Stored key for probe.\n" || !strings.Contains(d.screen, "See your profile.") || strings.Contains(d.screen, "typed-secret") {
		t.Errorf("%+v", d)
	}
}
