package weather

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/text"
)

// A reply is what the forecast and air quality endpoints send.
type reply struct {
	Offset       int               `json:"utc_offset_seconds"`
	Timezone     string            `json:"timezone"`
	Current      map[string]any    `json:"current"`
	CurrentUnits map[string]string `json:"current_units"`
	Hourly       map[string][]any  `json:"hourly"`
	HourlyUnits  map[string]string `json:"hourly_units"`
	Daily        map[string][]any  `json:"daily"`
	DailyUnits   map[string]string `json:"daily_units"`
}

// read resolves the place and asks an endpoint about it.
func (s *service) read(ctx context.Context, endpoint string, in weatherArgs, query url.Values) (place, reply, error) {
	var r reply
	p, err := s.resolve(ctx, in.placeArgs)
	if err != nil {
		return p, r, err
	}
	query.Set("latitude", strconv.FormatFloat(p.Latitude, 'f', -1, 64))
	query.Set("longitude", strconv.FormatFloat(p.Longitude, 'f', -1, 64))
	query.Set("timezone", cmp.Or(p.Timezone, "auto")) // or days would end at midnight in Greenwich
	if endpoint == "forecast" && s.imperial(in) {
		query.Set("temperature_unit", "fahrenheit")
		query.Set("wind_speed_unit", "mph")
		query.Set("precipitation_unit", "inch")
	}
	err = s.get(ctx, endpoint, query, &r)
	return p, r, err
}

// A moment holds the readings of one hour or day, by the service's names for
// them. A null is left out, and so reads as a quantity that is not known.
type moment struct {
	time time.Time
	of   map[string]quantity
}

func (r reply) now() moment { return r.moment(r.Current, r.CurrentUnits) }

func (r reply) days() []moment { return r.moments(r.Daily, r.DailyUnits) }

// hours are on the place's clock. The reply itself keeps one offset throughout,
// which is an hour out after a change to or from summer time.
func (r reply) hours() []moment {
	hours := r.moments(r.Hourly, r.HourlyUnits)
	if zone, err := time.LoadLocation(r.Timezone); err == nil && r.Timezone != "" {
		for i := range hours {
			hours[i].time = hours[i].time.In(zone)
		}
	}
	return hours
}

func (r reply) moments(columns map[string][]any, units map[string]string) []moment {
	all := make([]moment, len(columns["time"]))
	for i := range all {
		row := map[string]any{}
		for name, column := range columns {
			if i < len(column) {
				row[name] = column[i]
			}
		}
		all[i] = r.moment(row, units)
	}
	return all
}

func (r reply) moment(row map[string]any, units map[string]string) moment {
	m := moment{of: map[string]quantity{}}
	stamp, _ := row["time"].(string)
	for _, layout := range []string{"2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, stamp, time.FixedZone("", r.Offset)); err == nil {
			m.time = t
		}
	}
	for name, value := range row {
		if number, ok := value.(float64); ok && name != "interval" {
			m.of[name] = quantity{number, text.Line(units[name], 16), true}
		}
	}
	return m
}

// A quantity is a number in the unit that the service gave.
type quantity struct {
	value float64
	unit  string
	known bool
}

func (q quantity) number() string {
	if q.value == 0 {
		return "0" // and not -0
	}
	return strconv.FormatFloat(q.value, 'f', -1, 64)
}

// String is empty for a quantity that is not known.
func (q quantity) String() string {
	switch {
	case !q.known:
		return ""
	case q.unit == "mp/h":
		return q.number() + "mph"
	case strings.HasSuffix(q.unit, "/m³"):
		return q.number() + " " + q.unit
	}
	return q.number() + q.unit
}

// metric returns the value in °C, km/h or mm.
func (q quantity) metric() float64 {
	switch q.unit {
	case "°F":
		return (q.value - 32) / 1.8
	case "mp/h", "mph":
		return q.value * 1.609344
	case "inch":
		return q.value * 25.4
	case "cm":
		return q.value * 10
	}
	return q.value
}

func (q quantity) atLeast(metric float64) bool { return q.known && q.metric() >= metric }
func (q quantity) atMost(metric float64) bool  { return q.known && q.metric() <= metric }
