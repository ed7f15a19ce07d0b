// Weather-agent answers a question about the weather, using the library alone.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/goagent/go-agent/agent"
	"github.com/goagent/go-agent/llm"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/weather"
)

func main() {
	a := &agent.Agent{
		Model: llm.New(llm.Config{
			BaseURL: os.Getenv("OPENAI_BASE_URL"),
			APIKey:  os.Getenv("OPENAI_API_KEY"),
			Model:   os.Getenv("AGENT_MODEL"),
		}),
		Tools: tools.NewRegistry(weather.Tools(weather.Config{BaseURL: os.Getenv("AGENT_OPEN_METEO_URL")})...),
	}
	answer, err := a.Ask(context.Background(), strings.Join(os.Args[1:], " "))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}
