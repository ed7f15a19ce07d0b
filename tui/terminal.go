package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/goagent/go-agent/internal/draw"
)

// A terminal is the screen, and the modes that the chat sets while it has it.
// The mouse, the background and the title are left alone.
type terminal struct {
	*draw.Screen
	in, out *os.File
	before  *term.State // nil while another program has the terminal
}

func newTerminal(in, out *os.File) *terminal {
	return &terminal{Screen: draw.NewScreen(out, os.Getenv), in: in, out: out}
}

func (t *terminal) taken() bool { return t.before != nil }

func (t *terminal) take() (err error) {
	if !term.IsTerminal(int(t.in.Fd())) {
		return errors.New("the chat needs a terminal")
	}
	if t.before, err = term.MakeRaw(int(t.in.Fd())); err != nil {
		return err
	}
	// Kitty's protocol, where there is one, tells Shift-Enter from Enter.
	t.write(ansi.SetModeBracketedPaste + ansi.PushKittyKeyboard(ansi.KittyDisambiguateEscapeCodes))
	return nil
}

// release ignores errors, which mean that the terminal has gone.
func (t *terminal) release() {
	if t.taken() {
		_ = t.Draw(nil, draw.Frame{})
		t.write(ansi.PopKittyKeyboard(1) + ansi.ResetModeBracketedPaste)
		_ = term.Restore(int(t.in.Fd()), t.before)
		t.before = nil
	}
}

func (t *terminal) write(sequence string) { fmt.Fprint(t.out, sequence) }

// forward passes on what happens outside the program: resizes and notices.
func (c Chat) forward(ctx context.Context, in *os.File, p *tea.Program) {
	resizes := uv.NewSizeNotifier(in)
	if resizes.Start() == nil { // on Windows they arrive as input
		defer func() { _ = resizes.Stop() }()
	}
	for {
		select {
		case <-resizes.C:
			p.Send(update(func(*model) {})) // each frame asks for the size
		case notice := <-c.Notices:
			p.Send(note(notice))
		case <-ctx.Done():
			return
		}
	}
}

// foreground is a tea.ExecCommand for a function that finds the terminal itself.
type foreground func() error

func (f foreground) Run() error        { return f() }
func (foreground) SetStdin(io.Reader)  {}
func (foreground) SetStdout(io.Writer) {}
func (foreground) SetStderr(io.Writer) {}
