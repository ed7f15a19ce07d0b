// Package clock is the get_time tool.
package clock

import (
	"context"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files
	"unicode"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

type args struct {
	Timezone string `json:"timezone,omitempty" jsonschema_description:"Such as Asia/Tokyo"`
}

// Tool returns get_time, which tells the date and time in any time zone.
func Tool() tools.Tool {
	return tools.New("get_time", "Get the current date and time. If the user names a city, pass its timezone.",
		func(_ context.Context, in args) (string, error) {
			zone, err := findZone(strings.TrimSpace(in.Timezone))
			if err != nil {
				return "", err
			}
			return fmt.Sprintf("%s (%s)", time.Now().In(zone).Format("Monday 2006-01-02 15:04:05 UTC-07:00"), zoneName(zone)), nil
		}, tools.ReadOnly())
}

func zoneName(zone *time.Location) string {
	if zone == time.Local {
		return "the user's time zone"
	}
	return zone.String()
}

// findZone takes what models write: a zone in any letter case, its city alone, or an offset.
func findZone(name string) (*time.Location, error) {
	upper := strings.ToUpper(name)
	switch upper {
	case "", "LOCAL":
		return time.Local, nil
	case "BEIJING", "ASIA/BEIJING", "北京", "北京时间":
		name = "Asia/Shanghai"
	}
	if zone := fixedZone(upper); zone != nil {
		return zone, nil
	}
	spellings := []string{name, upper}
	for _, area := range []string{"", "Asia/", "Europe/", "America/", "Africa/", "Australia/", "Pacific/"} {
		spellings = append(spellings, area+titled(name))
	}
	for _, spelling := range spellings {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf(`"timezone" must be a zone such as Asia/Tokyo or America/New_York, or an offset such as UTC+8, not %q`, text.Line(name, 60))
}

// fixedZone reads an offset such as UTC+8 or -03:30, or returns nil.
func fixedZone(name string) *time.Location {
	offset := strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(name, " ", ""), "UTC"), "GMT")
	if hours, _, _ := strings.Cut(offset, ":"); len(hours) == 2 {
		offset = offset[:1] + "0" + offset[1:]
	}
	for _, layout := range []string{"-07", "-07:00", "-0700"} {
		if t, err := time.Parse(layout, offset); err == nil {
			_, seconds := t.Zone()
			return time.FixedZone("a fixed offset", seconds)
		}
	}
	return nil
}

// titled turns "america/new york" into "America/New_York".
func titled(name string) string {
	previous := '/'
	return strings.Map(func(r rune) rune {
		starts := !unicode.IsLetter(previous)
		previous = r
		if starts {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, strings.ReplaceAll(name, " ", "_"))
}
