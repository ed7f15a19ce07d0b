package wasm

import (
	"os"
	"path/filepath"
	"testing"

	w "github.com/goagent/go-agent/internal/wasmtest"
)

const notes = `{"workspace": {"allowed_prefixes": ["notes/"]}}`

func TestWorkspacePrefixes(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "my workspace")
	outside := write(t, filepath.Join(top, "outside.txt"), "outside")
	for name, content := range map[string]string{"notes/a.txt": "\uFEFF笔记", "notes/binary": "\x00\xff", "notes2/b.txt": "sibling", "private.txt": "private"} {
		write(t, filepath.Join(dir, name), content)
	}
	for link, target := range map[string]string{"in": "a.txt", "up": "../private.txt", "out": outside, "dir": ".."} {
		must(t, os.Symlink(target, filepath.Join(dir, "notes", link)))
	}
	c := hostSide(t, notes, Settings{Workspace: dir}, nil)
	for name, want := range map[string]string{
		"notes/a.txt": "笔记", "./notes//a.txt": "笔记", "notes/in": "笔记",
		"notes/missing": "has no notes/missing", "notes": "not a file", "notes/binary": "not UTF-8",
		"notes2/b.txt": "allowed_prefixes", "notes/../private.txt": "allowed_prefixes", "../outside.txt": "allowed_prefixes", outside: "allowed_prefixes",
		"notes/up": "allowed_prefixes", "notes/out": "allowed_prefixes", "notes/dir/private.txt": "allowed_prefixes",
	} {
		if content, fault := c.readFile(name); fault != nil {
			contains(t, fault.Message, want)
		} else {
			equal(t, string(content), want)
		}
	}
}

func TestAGuestHasNoWorkspaceUntilTheUserGivesOne(t *testing.T) {
	g := w.New()
	r := newRig(t).install(g.Module(g.Read("notes/a.txt")), notes)
	contains(t, r.run("{}"), "none\n[the sandbox refused to read notes/a.txt: the tool has no workspace folder")
	r.settings.Workspace = t.TempDir()
	write(t, filepath.Join(r.settings.Workspace, "notes", "a.txt"), "hello")
	equal(t, r.run("{}"), "hello")
}
