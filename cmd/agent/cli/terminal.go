package cli

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/internal/draw"
	"github.com/goagent/go-agent/tools"
)

// screen draws on standard output, which must be a terminal.
func (a *app) screen() *draw.Screen { return draw.NewScreen(a.stdout.(*os.File), a.getenv) }

func (a *app) printCard(card *tools.Card) error {
	screen := a.screen()
	width, _ := screen.Size()
	return screen.Draw(draw.Card(card, width), draw.Frame{})
}

// A terminalPrinter shows a one-shot run to a person, as the chat would.
type terminalPrinter struct {
	app    *app
	screen *draw.Screen
	still  bool // the terminal cannot redraw a row

	mu         sync.Mutex
	transcript draw.Transcript
	painted    time.Time
	timer      *time.Timer
	err        error
}

func (a *app) terminalPrinter() printer {
	p := &terminalPrinter{
		app: a, screen: a.screen(), transcript: draw.Transcript{Safe: a.safe},
		still: a.getenv("TERM") == "dumb",
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transcript.Width, _ = p.screen.Size()
	p.transcript.Begin()
	p.timer = time.AfterFunc(draw.SpinEvery, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.paint()
	})
	a.divertNotices(p.notice)
	return p
}

func (p *terminalPrinter) print(ev agent.Event) error {
	switch ev := ev.(type) {
	case agent.Notice:
		p.app.notify("%s", ev.Text)
		return nil
	case agent.Retry:
		if p.still {
			_ = (&plainPrinter{app: p.app}).print(ev) // it only writes a notice
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transcript.Event(ev)
	switch ev.(type) {
	case agent.Text, agent.Thinking:
		if wait := draw.FrameEvery - time.Since(p.painted); wait > 0 {
			p.timer.Reset(wait)
			return p.err
		}
	}
	p.paint() // at once, as a question about a call may follow
	return p.err
}

func (p *terminalPrinter) finish(string, error) error {
	p.app.divertNotices(nil)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transcript.End()
	p.paint()
	p.timer.Stop()
	return p.err
}

// notice writes to standard error from above the live rows.
func (p *terminalPrinter) notice(s string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.err = cmp.Or(p.err, p.screen.Draw(p.transcript.Take(), draw.Frame{}))
	fmt.Fprintln(p.app.stderr, "agent: "+s)
	p.paint()
}

func (p *terminalPrinter) paint() {
	var frame draw.Frame
	width, height := p.screen.Size()
	if p.transcript.Width = width; !p.still {
		frame.Rows = p.transcript.Live(height)
	}
	p.err = cmp.Or(p.err, p.screen.Draw(p.transcript.Take(), frame))
	p.painted = time.Now()
	if len(frame.Rows) > 0 {
		p.timer.Reset(draw.SpinEvery)
	}
}
