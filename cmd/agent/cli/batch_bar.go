package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// A batchBar counts a batch's results, and shows them if stderr is a terminal.
type batchBar struct {
	done, failed int

	screen io.Writer // nil if nothing is shown
	shared bool      // results go to a terminal too
	total  int       // zero if the input is a stream
	drawn  time.Time // zero while the line is empty
}

func (a *app) newBatchBar() *batchBar {
	if !isTerminal(a.stderr) || isTerminal(a.stdin) || a.getenv("TERM") == "dumb" {
		return new(batchBar)
	}
	bar := &batchBar{screen: a.stderr, shared: isTerminal(a.stdout)}
	if f, ok := a.stdin.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			start, _ := f.Seek(0, io.SeekCurrent)
			for range readBatch(io.NewSectionReader(f, start, info.Size()), "") {
				bar.total++
			}
		}
	}
	return bar
}

func (b *batchBar) count(failed bool) {
	if b.done++; failed {
		b.failed++
	}
}

func (b *batchBar) draw() {
	if b.screen == nil || time.Since(b.drawn) < 50*time.Millisecond {
		return
	}
	b.drawn = time.Now()
	line := b.String()
	if width := terminalWidth(b.screen); width > 0 {
		line = ansi.Truncate(line, width-1, "")
	}
	fmt.Fprint(b.screen, "\r"+line+ansi.EraseLineRight)
}

func (b *batchBar) String() string {
	const width, runner = 24, 4
	// With no total to fill up to, a short piece runs along the track.
	before, filled, label := b.done%(width-runner+1), runner, fmt.Sprintf("%d done", b.done)
	if b.total > 0 {
		before, filled, label = 0, min(width, width*b.done/b.total), fmt.Sprintf("%d/%d", b.done, b.total)
	}
	if b.failed > 0 {
		label += fmt.Sprintf(", %d failed", b.failed)
	}
	return strings.Repeat("░", before) + strings.Repeat("█", filled) + strings.Repeat("░", width-before-filled) + " " + label
}

// makeWay clears the bar if results are about to be printed on its line.
func (b *batchBar) makeWay() {
	if b.shared {
		b.clear()
	}
}

func (b *batchBar) clear() {
	if !b.drawn.IsZero() {
		b.drawn = time.Time{}
		fmt.Fprint(b.screen, "\r"+ansi.EraseLineRight)
	}
}
