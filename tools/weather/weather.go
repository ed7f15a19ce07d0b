// Package weather is the get_weather, get_forecast and get_air_quality tools.
// They use Open-Meteo, which needs no key for non-commercial use.
//
// A result names the place that was used. A name that could mean several places
// gives an error that lists them, so that the model asks instead of guessing.
package weather

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/tools"
)

// Config holds the settings of the tools. The zero value works.
type Config struct {
	// Units is "metric", the default, or "imperial". A call's argument overrides it.
	Units string
	// Language is "en" or "zh", for conditions and weekdays. By default it
	// follows the script in which the place was asked for.
	Language string
	// APIKey selects Open-Meteo's paid hosts.
	APIKey string
	// BaseURL is one server for every endpoint, such as a self-hosted one.
	BaseURL string
	// CacheDir keeps replies on disk instead of in memory.
	CacheDir string
	// Client makes the requests, in place of a shared one.
	Client *http.Client
}

// Tools returns get_weather, get_forecast and get_air_quality.
func Tools(c Config) []tools.Tool {
	s := &service{Config: c, replies: cache.Cache{Dir: c.CacheDir}, slots: make(chan struct{}, maxParallel)}
	return []tools.Tool{
		tools.New("get_weather", "Get the weather right now in a city.", s.current, tools.ReadOnly()),
		tools.New("get_forecast", "Get a city's weather forecast: will it rain tonight, tomorrow or in the coming days.", s.forecast, tools.ReadOnly()),
		tools.New("get_air_quality", "Get a city's air quality now: AQI, PM2.5, smog.", s.air, tools.ReadOnly()),
	}
}

type placeArgs struct {
	City        string   `json:"city,omitempty" jsonschema_description:"Name in English or pinyin"`
	Region      string   `json:"region,omitempty" jsonschema_description:"State or province, if the user said"`
	CountryCode string   `json:"country_code,omitempty" jsonschema_description:"Two letters"`
	Latitude    *float64 `json:"latitude" jsonschema:"minimum=-90,maximum=90" jsonschema_description:"Only if there is no city"`
	Longitude   *float64 `json:"longitude" jsonschema:"minimum=-180,maximum=180"`
}

type weatherArgs struct {
	placeArgs
	Units string `json:"units,omitempty" jsonschema:"enum=metric,enum=imperial"`
}

type forecastArgs struct {
	weatherArgs
	Days   int  `json:"days" jsonschema:"minimum=1,maximum=16,default=5" jsonschema_description:"Counts today, so tomorrow needs 2 or more"`
	Hourly bool `json:"hourly,omitempty" jsonschema_description:"True for a time of day"`
}

func (a placeArgs) Validate() error {
	switch {
	case len(a.City)+len(a.Region)+len(a.CountryCode) > 300:
		return errors.New(`"city", "region" and "country_code" take at most 300 bytes together`)
	case len(parts(a.City)) == 0 && !a.hasCoordinates():
		return errors.New(`"city" is missing: it takes a string, such as Paris (or give both "latitude" and "longitude")`)
	}
	return nil
}

func (a placeArgs) hasCoordinates() bool { return a.Latitude != nil && a.Longitude != nil }

func (s *service) imperial(in weatherArgs) bool {
	return strings.EqualFold(cmp.Or(in.Units, s.Units), "imperial")
}

func (s *service) language(in placeArgs) language {
	return language(cmp.Or(s.Language, scriptOf(in.City)))
}
