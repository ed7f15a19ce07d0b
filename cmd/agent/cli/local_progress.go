package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// A progressBar shows a download on stderr. Where it cannot draw, it gives a
// notice now and then.
type progressBar struct {
	app  *app
	draw bool

	mu      sync.Mutex
	shown   time.Time
	visible bool
}

const eraseLine = "\r\x1b[K"

func (p *progressBar) show(done, total int64) {
	if done == total {
		p.erase()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	const width = 20
	amount := func() string { return fmt.Sprintf("%d%% of %s", 100*done/total, text.Size(total)) }
	switch since := time.Since(p.shown); {
	case p.draw && since > 100*time.Millisecond:
		full := int(width * done / total)
		fmt.Fprintf(p.app.stderr, "%s[%-*s] %s", eraseLine, width, strings.Repeat("=", full), amount())
		p.visible = true
	case p.shown.IsZero(): // the size has just been announced
	case since > 30*time.Second:
		p.app.notify("downloaded %s", amount())
	default:
		return
	}
	p.shown = time.Now()
}

func (p *progressBar) erase() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.app.stderr, eraseLine)
		p.visible = false
	}
}
