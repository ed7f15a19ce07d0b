// Wasm-weather is the built-in weather tools as one sandboxed tool, with an
// action each for the weather now, the forecast and air quality.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o weather.wasm
//	agent tool install weather.wasm
//	agent tool run weather action=get_forecast city=Shanghai
package main

import (
	"net/http"

	"github.com/goagent/go-agent/tools/wasm/guest"
	"github.com/goagent/go-agent/tools/weather"
)

func init() { guest.Serve(weather.Tools(weather.Config{Client: http.DefaultClient})...) }

func main() {}
