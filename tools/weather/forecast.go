package weather

import (
	"context"
	"math"
	"net/url"
	"strconv"
	"time"

	"github.com/goagent/go-agent/tools"
)

const (
	credit          = "Open-Meteo.com"
	currentReadings = "temperature_2m,apparent_temperature,relative_humidity_2m,weather_code,wind_speed_10m,wind_direction_10m,wind_gusts_10m"
	hourlyReadings  = "temperature_2m,weather_code,precipitation_probability,precipitation"
	dailyReadings   = "weather_code,temperature_2m_max,temperature_2m_min,precipitation_sum,precipitation_probability_max," +
		"snowfall_sum,wind_speed_10m_max,wind_gusts_10m_max,uv_index_max"
)

func (s *service) current(ctx context.Context, in weatherArgs) (tools.Output, error) {
	p, data, err := s.read(ctx, "forecast", in, url.Values{"current": {currentReadings}, "daily": {dailyReadings}, "forecast_days": {"1"}})
	if err != nil {
		return tools.Output{}, err
	}
	now, days := data.now(), data.days()
	if now.time.IsZero() {
		return tools.Output{}, errNoData
	}
	r := newReport(p, s.language(in.placeArgs))
	temperature := now.of["temperature_2m"]
	details := join(", ",
		labelled(r.pick("feels like", "体感"), now.of["apparent_temperature"].String()),
		labelled(r.pick("humidity", "湿度"), now.of["relative_humidity_2m"].String()),
		labelled(r.pick("wind", "风"), compass(now.of["wind_direction_10m"]), now.of["wind_speed_10m"].String()),
		labelled(r.pick("gusts", "阵风"), now.of["wind_gusts_10m"].String()))
	r.card.Notes = append([]tools.Cell{{Text: details}}, r.card.Notes...)
	r.describe(r.localTime(now), now, r.sky(now), r.temperature(temperature.String(), now), details)
	r.row(tools.Cell{Text: now.time.Format("15:04")}, tools.Cell{Text: r.orNoData(r.sky(now))}, degrees(temperature, ""))
	if len(days) > 0 {
		r.day(r.pick("Today", "今天"), days[0])
		r.drawDays(days[:1])
	}
	return r.output(credit), nil
}

func (s *service) forecast(ctx context.Context, in forecastArgs) (tools.Output, error) {
	query := url.Values{"daily": {dailyReadings}, "forecast_days": {strconv.Itoa(in.Days)}}
	if in.Hourly {
		query.Set("hourly", hourlyReadings)
		query.Set("current", "is_day") // for the time there
	}
	p, data, err := s.read(ctx, "forecast", in.weatherArgs, query)
	if err != nil {
		return tools.Output{}, err
	}
	days, hours, now := data.days(), data.hours(), data.now()
	if len(days) == 0 {
		return tools.Output{}, errNoData
	}
	r := newReport(p, s.language(in.placeArgs))
	for i, day := range days {
		date := day.time.Format(time.DateOnly)
		when := r.weekday(day.time) + " " + date
		if i == 0 {
			when += r.pick(" (today)", " (今天)")
		}
		r.day(when, day)
		for _, hour := range hours {
			if hour.time.Format(time.DateOnly) == date && hour.time.Add(time.Hour).After(now.time) {
				r.hour(hour)
			}
		}
	}
	r.drawDays(days)
	return r.output(credit), nil
}

func (r *report) localTime(m moment) string {
	return r.weekday(m.time) + m.time.Format(" 2006-01-02 15:04 ") + r.pick("local time", "当地时间")
}

func (r *report) day(when string, m moment) {
	low, high := m.of["temperature_2m_min"], m.of["temperature_2m_max"]
	span := join(", ", labelled(r.pick("low", "最低"), low.String()), labelled(r.pick("high", "最高"), high.String()))
	if low.known && high.known {
		span = low.number() + "~" + high.String()
	}
	r.describe(when, m, r.sky(m), r.temperature(span, m),
		r.rain(m.of["precipitation_probability_max"], m.of["precipitation_sum"]),
		labelled(r.pick("snow", "雪"), ifAny(m.of["snowfall_sum"])),
		labelled(r.pick("wind", "风"), whole(m.of["wind_speed_10m_max"]).String()))
}

func (r *report) hour(m moment) {
	facts := join(", ", r.sky(m), m.of["temperature_2m"].String(), r.rain(m.of["precipitation_probability"], m.of["precipitation"]))
	r.say(m.time.Format("  15:04 ") + r.orNoData(facts))
}

// temperature says so when the one reading that everybody wants is missing.
func (r *report) temperature(written string, m moment) string {
	if written == "" && len(m.of) > 0 {
		return r.pick("temperature ", "气温") + r.noData()
	}
	return written
}

func (r *report) rain(chance, amount quantity) string {
	if !chance.known {
		return labelled(r.pick("rain", "降水"), amount.String())
	}
	return labelled(r.pick("rain", "降水"), chance.String(), ifAny(amount))
}

// drawDays adds a row a day to the card, with bars on one temperature scale.
func (r *report) drawDays(days []moment) {
	coldest, warmest := math.Inf(1), math.Inf(-1)
	for _, day := range days {
		if low, high := day.of["temperature_2m_min"], day.of["temperature_2m_max"]; low.known && high.known {
			coldest, warmest = min(coldest, low.value), max(warmest, high.value)
		}
	}
	scale := func(q quantity) float64 { return (q.value - coldest) / max(1, warmest-coldest) }
	for _, day := range days {
		low, high, chance := day.of["temperature_2m_min"], day.of["temperature_2m_max"], day.of["precipitation_probability_max"]
		bar := tools.Cell{Tone: tools.Cool}
		if low.known && high.known {
			bar.Bar = &tools.Bar{From: scale(low), To: scale(high)}
		}
		if high.atLeast(20) {
			bar.Tone = tools.Warm
		}
		rain := tools.Cell{Text: labelled(r.pick("rain", "降水"), chance.String()), Tone: tools.Faint}
		if chance.atLeast(40) {
			rain.Tone = tools.Cool
		}
		r.row(tools.Cell{Text: r.weekday(day.time) + day.time.Format(" 01-02")}, tools.Cell{Text: r.orNoData(r.sky(day))},
			degrees(low, tools.Cool), bar, degrees(high, tools.Warm), rain)
	}
}

func degrees(q quantity, tone tools.Tone) tools.Cell {
	return tools.Cell{Text: whole(q).String(), Tone: tone, Right: true}
}

func whole(q quantity) quantity {
	q.value = math.Round(q.value)
	return q
}

func ifAny(q quantity) string {
	if q.value == 0 {
		return ""
	}
	return q.String()
}
