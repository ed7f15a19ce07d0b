package cli

import (
	"io"
	"slices"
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

func TestEveryCommandIsBuiltWhenItIsNamed(t *testing.T) {
	a := &app{stdout: io.Discard}
	root := a.rootCommand()
	a.addCommands(root)
	root.InitDefaultHelpCmd()
	words := []string{"-h", "-vh", "--help", "--man", "__complete", "__completeNoDesc"}
	for _, cmd := range root.Commands() {
		words = slices.Concat(words, []string{cmd.Name()}, cmd.Aliases)
	}
	for _, word := range words {
		if !needsCommands([]string{"-v", word}) {
			t.Errorf("%s would be taken for a prompt", word)
		}
	}
	if needsCommands([]string{"--no-history", "-c", "which tool?"}) {
		t.Error("a prompt waits for the commands")
	}
}
