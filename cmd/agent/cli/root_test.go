package cli

import (
	"io"
	"strings"
	"testing"
)

func TestAPromptInAnotherEncodingIsRefused(t *testing.T) {
	var stderr strings.Builder
	a := &app{stdout: io.Discard, stderr: &stderr}
	if code := a.run(t.Context(), []string{"\xc4\xe3\xba\xc3"}); code != exitUsage || !strings.Contains(stderr.String(), "not UTF-8") {
		t.Errorf("exit code %d, with %q", code, &stderr)
	}
}
