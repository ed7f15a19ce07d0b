package weather

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/goagent/go-agent/tools"
)

// The replies are synthetic, in the service's shape.
const (
	currentReply = `{"current":{"time":"2026-07-06T14:15","interval":900,"temperature_2m":96.8,"apparent_temperature":null,"weather_code":1,
		"wind_speed_10m":7.5,"wind_direction_10m":350},"current_units":{"temperature_2m":"°F","wind_speed_10m":"mp/h"}}`
	dailyUnits = `"daily_units":{"temperature_2m_max":"°C","temperature_2m_min":"°C","precipitation_sum":"mm",
		"precipitation_probability_max":"%","snowfall_sum":"cm","wind_speed_10m_max":"km/h"}`
	fiveDays = `{` + dailyUnits + `,"daily":{"time":["2026-12-30","2026-12-31","2027-01-01","2027-01-02","2027-01-03"],
		"weather_code":[0,63,75,3,null],"temperature_2m_min":[-0.0,2.5,-16,null,null],"temperature_2m_max":[4,8.1,-6.2,1,null],
		"precipitation_probability_max":[0,90,100,null,null],"precipitation_sum":[0,12.5,20,0,null],
		"snowfall_sum":[0,0,14,0,null],"wind_speed_10m_max":[9.4,30,65,12]}}`
)

// direct is a transport that calls a handler, so that tests can run on a fake clock.
type direct http.HandlerFunc

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d(w, r.Clone(r.Context()))
	return w.Result(), nil
}

// serve returns a way to call the tools, with weather from a handler.
func serve(t *testing.T, c Config, weather http.HandlerFunc) func(tool, args string) tools.Result {
	c.Client = &http.Client{Transport: direct(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Host, "geocoding") {
			geocode(w, r)
		} else {
			weather(w, r)
		}
	})}
	registry := tools.NewRegistry(Tools(c)...)
	return func(tool, args string) tools.Result { return registry.Run(t.Context(), tool, []byte(args)) }
}

func TestReports(t *testing.T) {
	for _, c := range []struct{ name, tool, args, reply, sent, want string }{
		{"imperial", "get_weather", `{"city":"Chicago","units":"imperial"}`, currentReply, "temperature_unit=fahrenheit&timezone=auto&wind_speed_unit=mph", `
Chicago, Illinois, United States (5.00, 0.00)
Mon 2026-07-06 14:15 local time: mainly clear, 96.8°F, wind N 7.5mph !heat
! = from forecast, not an official alert
Data: Open-Meteo.com`},
		{"nulls and extremes", "get_forecast", `{"city":"Chicago"}`, fiveDays, "forecast_days=5", `
Chicago, Illinois, United States (5.00, 0.00)
Wed 2026-12-30 (today): clear, 0~4°C, rain 0%, wind 9km/h
Thu 2026-12-31: moderate rain, 2.5~8.1°C, rain 90% 12.5mm, wind 30km/h
Fri 2027-01-01: heavy snow, -16~-6.2°C, rain 100% 20mm, snow 14cm, wind 65km/h !cold, gale, heavy snow
Sat 2027-01-02: overcast, high 1°C, rain 0mm, wind 12km/h
Sun 2027-01-03: no data
! = from forecast, not an official alert
Data: Open-Meteo.com`},
		{"hours, as summer time starts", "get_forecast", `{"city":"Paris","days":1,"hourly":true}`,
			`{"utc_offset_seconds":3600,"timezone":"Europe/Paris","current":{"time":"2026-03-29T01:15"},
			"daily":{"time":["2026-03-29"],"weather_code":[61]},"hourly_units":{"temperature_2m":"°C","precipitation_probability":"%"},
			"hourly":{"time":["2026-03-29T00:00","2026-03-29T01:00","2026-03-29T02:00"],"temperature_2m":[9,8,null],"precipitation_probability":[0,70,null]}}`,
			"hourly=", `
Paris, Île-de-France Region, France (0.00, 0.00)
Sun 2026-03-29 (today): light rain, temperature no data
  01:00 8°C, rain 70%
  03:00 no data
Data: Open-Meteo.com`},
		{"air, in Chinese", "get_air_quality", `{"city":"北京"}`,
			`{"current":{"time":"2026-01-05T08:00","us_aqi":151,"european_aqi":null,"pm2_5":80.2},"current_units":{"pm2_5":"μg/m³"}}`,
			"https://air-quality-api.open-meteo.com/v1/air-quality?", `
北京市, 中国 (24.00, 0.00)
周一 2026-01-05 08:00 当地时间: US AQI 151 (不健康), European AQI 无数据 !空气污染
PM2.5 80.2 μg/m³
Chinese apps show another index, so their number differs.
! = from forecast, not an official alert
Data: CAMS (Copernicus) via Open-Meteo.com`},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
				if !strings.Contains(r.URL.String(), c.sent) {
					t.Errorf("%s lacks %s", r.URL, c.sent)
				}
				fmt.Fprint(w, c.reply)
			})(c.tool, c.args)
			if diff := cmp.Diff(c.want[1:], result.Text); diff != "" {
				t.Error(diff)
			}
			if len(result.Text) >= 600 {
				t.Errorf("the result takes %d bytes", len(result.Text))
			}
		})
	}
}

func TestFiveStormyDaysStayShort(t *testing.T) {
	five := func(value string) string { return "[" + strings.Repeat(value+",", 4) + value + "]" }
	got := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{%s,"daily":{"time":%s,"weather_code":%s,"temperature_2m_min":%s,"temperature_2m_max":%s,"precipitation_sum":%[4]s,
			"precipitation_probability_max":%[3]s,"wind_speed_10m_max":%[4]s,"uv_index_max":%[6]s}}`,
			dailyUnits, five(`"2026-07-16"`), five("95"), five("28.5"), five("36.1"), five("9"))
	})("get_forecast", `{"city":"Shanghai"}`).Text
	if strings.Count(got, "!heat, storm, high UV") != 5 || len(got) >= 600 {
		t.Errorf("%d bytes:\n%s", len(got), got)
	}
}

func TestCardBarsShareOneScale(t *testing.T) {
	card := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, fiveDays) })("get_forecast", `{"city":"Chicago"}`).Card
	bar := func(day int) *tools.Bar { return card.Rows[day][3].Bar }
	if bar(2).From != 0 || bar(1).To != 1 || bar(0).From <= bar(2).To || bar(3) != nil || bar(4) != nil {
		t.Errorf("bars: %v %v %v %v %v", bar(0), bar(1), bar(2), bar(3), bar(4))
	}
	if card.Rows[1][5].Text != "rain 90%" || !strings.Contains(card.Footer, "https://open-meteo.com/") {
		t.Errorf("card: %+v", card)
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status, requests int
		body, want       string
	}{
		{429, 1, `{"error":true,"reason":"Minutely API request limit exceeded. Please try again in one minute."}`, "in one minute"},
		{429, 4, `{"error":true,"reason":"Too many concurrent requests"}`, "concurrent"},
		{503, 2, `{"error":true,"reason":"The service is overloaded"}`, "overloaded"},
		{504, 2, `<html>timed out</html>`, "Gateway Timeout"},
		{200, 2, `{"current":{"time":Unexpected error while streaming data`, "broken"},
		{400, 1, `{"error":true,"reason":"The key paid-key is invalid"}`, "The key [redacted] is invalid"},
	} {
		synctest.Test(t, func(t *testing.T) {
			requests := 0
			got := serve(t, Config{APIKey: "paid-key"}, func(w http.ResponseWriter, r *http.Request) {
				if requests++; r.URL.Host != "customer-api.open-meteo.com" || r.FormValue("apikey") != "paid-key" {
					t.Errorf("asked %s", r.URL)
				}
				http.Error(w, c.body, c.status)
			})("get_weather", `{"city":"Paris"}`)
			if got.Err == nil || !strings.Contains(got.Text, c.want) || requests != c.requests {
				t.Errorf("%+v: %d requests, %s", c, requests, got.Text)
			}
		})
	}
}

func TestWeatherIsCachedForMinutes(t *testing.T) {
	c := Config{CacheDir: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		requests := 0
		for i, pause := range []time.Duration{0, 9 * time.Minute, 2 * time.Minute} {
			time.Sleep(pause)
			serve(t, c, func(w http.ResponseWriter, _ *http.Request) {
				requests++
				fmt.Fprint(w, currentReply)
			})("get_weather", `{"city":"Paris"}`)
			if want := max(1, i); requests != want {
				t.Errorf("after call %d: %d requests, want %d", i+1, requests, want)
			}
		}
	})
}

func TestFewRequestsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		run := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
			if n := running.Add(1); n > maxParallel {
				t.Errorf("%d requests at once", n)
			}
			time.Sleep(time.Second)
			running.Add(-1)
			fmt.Fprint(w, currentReply)
		})
		var wg sync.WaitGroup
		for i := range 20 {
			wg.Go(func() {
				if r := run("get_weather", fmt.Sprintf(`{"latitude":%d,"longitude":0}`, i)); r.Err != nil {
					t.Error(r.Err)
				}
			})
		}
		wg.Wait()
	})
}
