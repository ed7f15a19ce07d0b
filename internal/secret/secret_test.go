package secret_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/internal/text"
)

func TestWhatIsMasked(t *testing.T) {
	const same, all = "", "[redacted]"
	for _, c := range []struct{ name, value, written, variable string }{
		{"API_KEY", "sk-1", all, all},
		{"Authorization", "Bearer abc.def", all, all},
		{"X-Gateway", "Bearer 0123456789ab", all, all},
		{"PLAN", "Basic plan", same, same},
		{"DB_PWD", "swordfish", all, all},
		{"PASSPHRASE", "1234", all, all},
		{"AWS_SECRET", "/k3Yx/9qLmN0pQ", all, all},
		{"sort_key", "name", same, all},
		{"ACCOUNT", "0123456789abcdef", same, all},
		{"HOOK", "https://chat.example/hooks/T0/B1", same, all},
		{"DATABASE", "postgres://me:hunter22@db/x?token=t-123", "postgres://me:[redacted]@db/x?token=[redacted]", all},
		{"REMOTE", "https://ghp0123456789ab@git.example/x", "https://[redacted]@git.example/x", all},
		{"AUTH_URL", "https://login.example/", same, same},
		{"USE_AUTH", "true", same, same},
		{"KEY_FILE", filepath.Join(t.TempDir(), "new.pem"), same, same},
		{"REGION", "eu-west-1", same, same},
		{"TZ", "America/New_York", same, same},
	} {
		masked := func(secrets []string) string {
			if got := text.Redact(c.value, secrets...); got != c.value {
				return got
			}
			return same
		}
		written, variable := masked(secret.InSetting(c.name, c.value)), masked(secret.InVariable(c.name, c.value))
		if written != c.written || variable != c.variable {
			t.Errorf("%s=%s: got %q and %q, want %q and %q", c.name, c.value, written, variable, c.written, c.variable)
		}
	}
}

func TestInCommand(t *testing.T) {
	got := secret.InCommand([]string{"run", "--key=k-1", "--token", "t-2", "--no-auth", "--port=80", "-H", "X-Key: h-3", "-c", "for key in d: print(key)"})
	if want := []string{"k-1", "t-2", "h-3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
