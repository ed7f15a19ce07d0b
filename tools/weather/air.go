package weather

import (
	"context"
	"net/url"

	"github.com/goagent/go-agent/tools"
)

const airReadings = "us_aqi,european_aqi,pm2_5,pm10,ozone,nitrogen_dioxide,sulphur_dioxide,carbon_monoxide"

// A scale is an air quality index. One number means different things on each,
// so a result always names it.
type scale struct {
	reading, name    string
	tops             [5]float64 // of each band but the last
	english, chinese [6]string
}

var scales = [...]scale{
	{
		"us_aqi", "US AQI", [5]float64{50, 100, 150, 200, 300},
		[6]string{"good", "moderate", "unhealthy for sensitive groups", "unhealthy", "very unhealthy", "hazardous"},
		[6]string{"良好", "中等", "对敏感人群不健康", "不健康", "非常不健康", "危险"},
	},
	{
		"european_aqi", "European AQI", [5]float64{20, 40, 60, 80, 100},
		[6]string{"good", "fair", "moderate", "poor", "very poor", "extremely poor"},
		[6]string{"良好", "尚可", "中等", "差", "很差", "极差"},
	},
}

func (s scale) band(index float64) (band int) {
	for band < len(s.tops) && index > s.tops[band] {
		band++
	}
	return band
}

func (s *service) air(ctx context.Context, in placeArgs) (tools.Output, error) {
	p, data, err := s.read(ctx, "air-quality", weatherArgs{placeArgs: in}, url.Values{"current": {airReadings}})
	if err != nil {
		return tools.Output{}, err
	}
	now := data.now()
	if now.time.IsZero() {
		return tools.Output{}, errNoData
	}
	r := newReport(p, s.language(in))
	r.describe(r.localTime(now), now, r.index(scales[0], now), r.index(scales[1], now))
	particles := join(", ", labelled("PM2.5", now.of["pm2_5"].String()), labelled("PM10", now.of["pm10"].String()))
	gases := join(", ", labelled("O3", now.of["ozone"].String()), labelled("NO2", now.of["nitrogen_dioxide"].String()),
		labelled("SO2", now.of["sulphur_dioxide"].String()), labelled("CO", now.of["carbon_monoxide"].String()))
	if pollutants := join(", ", particles, gases); pollutants != "" {
		r.say(pollutants)
		r.card.Notes = append([]tools.Cell{{Text: join(", ", particles, labelled("O3", now.of["ozone"].String()))}}, r.card.Notes...)
	}
	if p.CountryCode == "CN" {
		r.say("Chinese apps show another index, so their number differs.")
	}
	return r.output("CAMS (Copernicus) via " + credit), nil
}

// index draws a scale's row on the card, and returns it in words.
func (r *report) index(s scale, now moment) string {
	q := now.of[s.reading]
	if !q.known {
		r.row(tools.Cell{Text: s.name}, tools.Cell{Text: r.noData()})
		return s.name + " " + r.noData()
	}
	band := s.band(q.value)
	verdict := r.pick(s.english[band], s.chinese[band])
	tone := [...]tools.Tone{tools.Good, tools.Good, tools.Warm, tools.Alert, tools.Alert, tools.Alert}[band]
	r.row(tools.Cell{Text: s.name}, tools.Cell{Text: q.number(), Right: true},
		tools.Cell{Bar: &tools.Bar{To: min(1, q.value/s.tops[4])}, Tone: tone}, tools.Cell{Text: verdict, Tone: tone})
	return s.name + " " + q.number() + " (" + verdict + ")"
}
