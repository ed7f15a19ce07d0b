package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	_ "github.com/goagent/go-agent/internal/prefault" // for its effect
)

// postponeGC moves the first collection from 4 MB to 12 MB, which most runs never
// reach. Later ones keep their usual pace, so that a large heap is no larger for it.
func postponeGC() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(300)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
