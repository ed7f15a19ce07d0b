package providerconfig_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/goagent/go-agent/cmd/agent/cli"
)

// The command runs with config.yaml against a server that repeats what it was sent.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		_ = json.NewDecoder(r.Body).Decode(&body)
		sent := fmt.Sprintln(r.Header.Get("Authorization"), r.Header.Get("X-Team"), body["model"], body["enable_thinking"], body["temperature"])
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q},\"finish_reason\":\"stop\"}]}\n\n", sent[len("Bearer "):])
	}))
	defer server.Close()
	home, _ := os.MkdirTemp("", "home")
	defer os.RemoveAll(home)
	for name, value := range map[string]string{"MY_LLM_URL": server.URL, "MY_LLM_KEY": "abc", "AGENT_MODEL": "", "XDG_CACHE_HOME": home, "XDG_DATA_HOME": home} {
		_ = os.Setenv(name, value)
	}
	os.Args = []string{"agent", "--config", "config.yaml", "--no-stdin", "hi"}
	cli.Main()
	// Output: abc search my-model false 0
}
