package cli

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"
)

func init() {
	scriptPrograms["llama-server"] = fakeLlamaServer
	scriptCommands["hub"] = serveHub
}

// fakeLlamaServer checks its key and hands each chat to the provider at
// $LLAMA_ARG_UPSTREAM. A model file that holds "crash" makes it fail to load.
func fakeLlamaServer() {
	model, host, port := pflag.String("model", "", ""), pflag.String("host", "", ""), pflag.String("port", "", "")
	pflag.Bool("jinja", false, "")
	pflag.Parse()
	key := os.Getenv("LLAMA_API_KEY")
	if weights, err := os.ReadFile(*model); err != nil || strings.Contains(string(weights), "crash") {
		fmt.Fprintf(os.Stderr, "key %s\nerror loading model: unknown architecture\n", key)
		os.Exit(1)
	}
	_ = os.WriteFile("server-env.txt", []byte(strings.Join(os.Environ(), "\n")), 0o600)
	upstream, _ := url.Parse(strings.TrimSuffix(os.Getenv("LLAMA_ARG_UPSTREAM"), "/v1"))
	_ = http.ListenAndServe(*host+":"+*port, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/props":
			fmt.Fprintf(w, `{"default_generation_settings":{"n_ctx":%s}}`, os.Getenv("LLAMA_ARG_CTX_SIZE"))
		default:
			// Or the reply's first bytes close the request's body while the proxy still reads it.
			_ = http.NewResponseController(w).EnableFullDuplex()
			httputil.NewSingleHostReverseProxy(upstream).ServeHTTP(w, r)
		}
	}))
}

// serveHub is "hub FILE": it points HF_ENDPOINT at a hub whose every repository
// holds FILE in two quantisations.
func serveHub(ts *testscript.TestScript, _ bool, args []string) {
	weights := ts.ReadFile(args[0])
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			facts := fmt.Sprintf(`"size":%d,"lfs":{"oid":"%x"}`, len(weights), sha256.Sum256([]byte(weights)))
			fmt.Fprintf(w, `[{"path":"tiny-Q4_K_M.gguf",%s},{"path":"tiny-Q8_0.gguf",%[1]s}]`, facts)
		} else {
			fmt.Fprint(w, weights)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("HF_ENDPOINT", server.URL)
}

func TestProgressBarLeavesNoTrace(t *testing.T) {
	for draw, want := range map[bool]string{true: eraseLine + "[=====               ] 25% of 2 GiB" + eraseLine, false: ""} {
		var stderr strings.Builder
		bar := &progressBar{app: &app{stderr: &stderr}, draw: draw}
		bar.show(1<<29, 1<<31)
		bar.show(1<<31, 1<<31)
		if stderr.String() != want {
			t.Errorf("got %q, want %q", stderr.String(), want)
		}
	}
}
