package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func localServerVariables() []string {
	return []string{"OLLAMA_HOST", "LLAMACPP_BASE_URL", "VLLM_BASE_URL", "LMSTUDIO_BASE_URL"}
}

func init() {
	// No script may find a server that happens to run on this machine. HTTP_PROXY is
	// the scripts' own server that has nothing.
	agent := scriptPrograms["agent"]
	scriptPrograms["agent"] = func() {
		for _, variable := range localServerVariables() {
			if os.Getenv(variable) == "" {
				_ = os.Setenv(variable, os.Getenv("HTTP_PROXY"))
			}
		}
		agent()
	}
	// "vendor VARIABLE KEY MODEL..." starts a vendor and puts its base URL in VARIABLE.
	scriptCommands["vendor"] = func(ts *testscript.TestScript, _ bool, args []string) {
		server := httptest.NewServer(vendor(args[1], args[2:]...))
		ts.Defer(server.Close)
		ts.Setenv(args[0], server.URL+"/v1")
	}
	scriptPrograms["print-key"] = func() { fmt.Print(os.Getenv("VAULT"), os.Getenv("GROQ_API_KEY"), "\r\nuser: me\n") }
}

// vendor lists the models, takes only the key unless that is "-", and answers
// with the name of the model asked.
func vendor(key string, models ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if key != "-" && r.Header.Get("Authorization") != "Bearer "+key {
			http.Error(w, `{"error":{"message":"Invalid API key"}}`, http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		var list []string
		for _, model := range models {
			if strings.Contains(string(body), `"model":"`+model+`"`) {
				playReply(w, r, 1, "say I am "+model)
				return
			}
			list = append(list, `{"id":"`+model+`","context_length":8192}`)
		}
		if r.URL.Path == "/v1/models" {
			fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(list, ","))
			return
		}
		http.Error(w, `{"error":{"message":"The model does not exist","code":"model_not_found"}}`, http.StatusNotFound)
	}
}
