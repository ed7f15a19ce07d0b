//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
)

// newModelUser returns a user whose weather and search tools reach stand-ins.
// What those report is made up, so an answer that holds it came from a tool.
func newModelUser(t *testing.T) (u *user, searchConfig string) {
	mux := http.NewServeMux()
	for path, reply := range map[string]func(*http.Request) any{
		"/v1/search": geocode, "/v1/forecast": forecast, "/v1/air-quality": airQuality, "/search": searchHits,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(reply(r))
		})
	}
	services := httptest.NewServer(mux)
	t.Cleanup(services.Close)
	return newUser(t, "AGENT_OPEN_METEO_URL="+services.URL), fmt.Sprintf("search: {backends: [{type: searxng, url: %q}]}", services.URL)
}

func geocode(r *http.Request) any {
	type row = map[string]any
	type names struct{ city, region, country string }
	for _, place := range []struct {
		names               []names
		code, zone          string
		latitude, longitude float64
	}{
		{[]names{{"Tokyo", "Tokyo", "Japan"}, {"东京", "东京都", "日本"}}, "JP", "Asia/Tokyo", 35.69, 139.69},
		{[]names{{"Shanghai", "Shanghai", "China"}, {"上海", "上海市", "中国"}}, "CN", "Asia/Shanghai", 31.22, 121.46},
		{[]names{{"Beijing", "Beijing", "China"}, {"北京", "北京市", "中国"}}, "CN", "Asia/Shanghai", 39.91, 116.4},
	} {
		for _, n := range place.names {
			if strings.EqualFold(r.FormValue("name"), n.city) {
				return row{"results": []row{{
					"name": n.city, "admin1": n.region, "country": n.country, "country_code": place.code, "timezone": place.zone,
					"latitude": place.latitude, "longitude": place.longitude, "feature_code": "PPLA", "population": 10_000_000,
				}}}
			}
		}
	}
	return row{}
}

func forecast(r *http.Request) any {
	daily := map[string][]any{}
	days, _ := strconv.Atoi(r.FormValue("forecast_days"))
	for day := range days {
		for name, value := range map[string]any{
			"time":         time.Now().AddDate(0, 0, day).Format(time.DateOnly),
			"weather_code": 3, "temperature_2m_min": 11 + day, "temperature_2m_max": 19 + day,
		} {
			daily[name] = append(daily[name], value)
		}
	}
	units := map[string]string{"temperature_2m": "°C", "temperature_2m_min": "°C", "temperature_2m_max": "°C"}
	return map[string]any{
		"current": map[string]any{"time": noon(), "temperature_2m": 17.3, "weather_code": 3}, "current_units": units,
		"daily": daily, "daily_units": units,
	}
}

func airQuality(*http.Request) any {
	return map[string]any{
		"current":       map[string]any{"time": noon(), "us_aqi": 137, "european_aqi": 72, "pm2_5": 50.2},
		"current_units": map[string]string{"pm2_5": "μg/m³"},
	}
}

func noon() string { return time.Now().Format(time.DateOnly) + "T12:00" }

func searchHits(*http.Request) any {
	return map[string]any{"results": []map[string]string{
		{"title": "Zig 0.19.4 is released", "url": "https://news.example/zig", "content": "The latest release of the Zig language is version 0.19.4."},
		{"title": "Learning Zig", "url": "https://learn.example/zig", "content": "A short course on the Zig language."},
	}}
}
