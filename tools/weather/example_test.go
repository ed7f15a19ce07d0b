package weather_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/weather"
)

func ExampleTools() {
	// A stand-in for Open-Meteo. With an empty Config the tools use the real one.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"results": [{"name": "Oslo", "country": "Norway", "latitude": 59.91, "longitude": 10.75}],
			"current": {"time": "2026-03-02T09:00", "temperature_2m": -3.5, "weather_code": 71},
			"current_units": {"temperature_2m": "°C"}}`)
	}))
	defer server.Close()

	registry := tools.NewRegistry(weather.Tools(weather.Config{BaseURL: server.URL})...)
	fmt.Println(registry.Run(context.Background(), "get_weather", []byte(`{"city": "Oslo"}`)).Text)
	// Output:
	// Oslo, Norway (59.91, 10.75)
	// Mon 2026-03-02 09:00 local time: light snow, -3.5°C
	// Data: Open-Meteo.com
}
