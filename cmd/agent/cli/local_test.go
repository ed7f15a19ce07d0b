package cli

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"

	"github.com/goagent/go-agent/internal/local"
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

// The chat's /model may be used any number of times, and each server takes gigabytes.
func TestOneLocalServerRunsAtATime(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, weights := range map[string]string{"a.gguf": "GGUF", "b.gguf": "GGUF", "bad.gguf": "GGUF crash"} {
		if err := os.WriteFile(name, []byte(weights), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	a := &app{stderr: io.Discard}
	defer a.close()
	start := func(spec string) *local.Server {
		s, _ := a.startLocal(t.Context(), spec)
		return s
	}
	listens := func(s *local.Server) bool {
		resp, err := http.Get(s.Provider.BaseURL)
		return err == nil && resp.Body.Close() == nil
	}
	first := start("a.gguf")
	if start("./a.gguf") != first {
		t.Error("the same model was loaded twice")
	}
	if start("bad.gguf") != nil || !listens(first) {
		t.Error("a model that does not load displaced one that works")
	}
	second := start("b.gguf")
	if listens(first) || !listens(second) {
		t.Error("the second model did not replace the first")
	}
	if second.Stop(); !listens(start("b.gguf")) {
		t.Error("a server that had ended was not started again")
	}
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
