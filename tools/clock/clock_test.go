package clock

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/goagent/go-agent/tools"
)

func TestZones(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock stands at midnight UTC on 2000-01-01
		registry := tools.NewRegistry(Tool())
		for zone, want := range map[string]string{
			"":                 "(the user's time zone)",
			"Asia/Tokyo":       "Saturday 2000-01-01 09:00:00 UTC+09:00 (Asia/Tokyo)",
			"america/new york": "Friday 1999-12-31 19:00:00 UTC-05:00",
			"Los Angeles":      "16:00:00 UTC-08:00",
			"Asia/Beijing":     "08:00:00 UTC+08:00",
			"utc":              "00:00:00 UTC+00:00",
			"UTC+8":            "08:00:00 UTC+08:00",
			"GMT+5:30":         "05:30:00 UTC+05:30",
			"-0330":            "20:30:00 UTC-03:30",
			"Mars/Olympus":     `Error: "timezone" must be a zone such as`,
			"UTC+99":           "Error:",
			"Asia":             "Error:",
		} {
			if got := registry.Run(t.Context(), "get_time", fmt.Appendf(nil, `{"timezone":%q}`, zone)).Text; !strings.Contains(got, want) {
				t.Errorf("%q: got %s, want %s", zone, got, want)
			}
		}
	})
}
