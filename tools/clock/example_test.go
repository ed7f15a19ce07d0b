package clock_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/clock"
)

func ExampleTool() {
	registry := tools.NewRegistry(clock.Tool())
	result := registry.Run(context.Background(), "get_time", []byte(`{"timezone": "Tokyo"}`))
	fmt.Println(strings.Fields(result.Text)[3:]) // after the weekday, date and time
	// Output: [UTC+09:00 (Asia/Tokyo)]
}
