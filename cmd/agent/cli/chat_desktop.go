package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/goagent/go-agent/internal/attach"
	"github.com/goagent/go-agent/internal/files"
)

// A desktop is this machine as the chat's [tui.Desktop].
type desktop struct{ *app }

func (d desktop) Prompts() []string {
	const recalled = 100
	return d.store().Prompts(recalled)
}

func (d desktop) Paths(prefix string) (paths []string) {
	dir, start := filepath.Split(prefix)
	entries, _ := os.ReadDir(files.ExpandHome(cmp.Or(dir, "."))) // a folder that cannot be read completes to nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(files.ExpandHome(dir + name)); err == nil && info.IsDir() {
			name += "/"
		}
		paths = append(paths, dir+name)
	}
	return paths
}

func (d desktop) Edit(draft string) (string, error) {
	dir, err := os.MkdirTemp("", "agent-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "message.md")
	if err := os.WriteFile(path, []byte(draft), 0o600); err != nil {
		return "", err
	}
	editor := strings.TrimSpace(cmp.Or(d.getenv("VISUAL"), d.getenv("EDITOR")))
	args := []string{"/bin/sh", "-c", cmp.Or(editor, "vi") + ` "$1"`, "sh", path} // as git reads the variable
	if runtime.GOOS == "windows" {
		args = append(strings.Fields(cmp.Or(editor, "notepad")), path)
	}
	cmd := d.command(context.Background(), args)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = d.stdin, d.stdout, d.stdout
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor failed (%w), so the draft is unchanged; check $VISUAL or $EDITOR", err)
	}
	return files.ReadText(path, attach.MaxSize)
}

// Copy leaves a remote session, and Windows, to the terminal.
func (d desktop) Copy(s string) bool {
	var programs [][]string
	switch {
	case d.getenv("SSH_TTY") != "":
	case runtime.GOOS == "darwin":
		programs = [][]string{{"pbcopy"}}
	case d.getenv("WAYLAND_DISPLAY") != "" || d.getenv("DISPLAY") != "":
		programs = [][]string{{"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--clipboard", "--input"}}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	return slices.ContainsFunc(programs, func(args []string) bool {
		cmd := d.command(ctx, args)
		cmd.Stdin = strings.NewReader(s)
		return cmd.Run() == nil
	})
}

// command runs one of the user's own programs. Unlike a tool's process, it needs
// the terminal and the user's environment, less any key, and may stay behind to
// serve the clipboard.
func (d desktop) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_TOKEN") || d.withoutKeys(variable) != variable
	})
	return cmd
}

// mentioned finds the file in what follows an "@". Punctuation may come after it,
// and in Chinese so may the rest of the sentence.
func mentioned(mention string) (path string, ok bool) {
	const longest = 4096
	isEnd := func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune(".,;:!?')]", r) }
	for end := len(mention); end > 0 && end < longest; end = strings.LastIndexFunc(mention[:end], isEnd) {
		// @notes.txt, when there is only a file "notes", is not that file.
		if rest := mention[end:]; len(rest) > 1 && rest[0] == '.' && !isEnd(rune(rest[1])) {
			break
		}
		path = files.ExpandHome(mention[:end])
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, true
		}
	}
	return "", false
}

// looksLikePath tells @src/main.go from the @ of a name or a decorator.
func looksLikePath(mention string) bool {
	return strings.ContainsAny(strings.TrimRight(mention, "."), `./\`)
}
