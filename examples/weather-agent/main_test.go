package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
)

// The stand-in model calls get_weather, and answers once it has seen the temperature.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == "/v1/search":
			fmt.Fprint(w, `{"results":[{"id":1,"name":"Oslo","latitude":59.9,"longitude":10.7,"feature_code":"PPLC","population":700000}]}`)
		case r.URL.Path == "/v1/forecast":
			fmt.Fprint(w, `{"current":{"time":"2027-01-02T12:00","temperature_2m":-7.5},"current_units":{"temperature_2m":"°C"}}`)
		case strings.Contains(string(body), "-7.5"):
			fmt.Fprint(w, `{"choices":[{"message":{"content":"It is -7.5 °C."},"finish_reason":"stop"}]}`)
		default:
			fmt.Fprint(w, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"get_weather","arguments":"{\"city\":\"Oslo\"}"}}]},"finish_reason":"tool_calls"}]}`)
		}
	}))
	defer server.Close()
	os.Setenv("OPENAI_BASE_URL", server.URL)
	os.Setenv("AGENT_OPEN_METEO_URL", server.URL)
	os.Setenv("AGENT_MODEL", "stand-in")
	os.Args = []string{"weather-agent", "How cold is Oslo?"}

	main()
	// Output: It is -7.5 °C.
}
