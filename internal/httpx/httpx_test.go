package httpx

import (
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"testing"
)

func TestThisMachineIsNeverProxied(t *testing.T) {
	const through = "http://127.0.0.1:1"
	if os.Getenv("HTTP_PROXY") != through { // net/http reads it once in a process
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
		cmd.Env = append(os.Environ(), "HTTP_PROXY="+through, "NO_PROXY=none.test")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	for host, want := range map[string]bool{"0.0.0.0:8000": false, "[::]:8000": false, "localhost": false, "example.test": true} {
		if got, err := proxy(&http.Request{URL: &url.URL{Scheme: "http", Host: host}}); err != nil || (got != nil) != want {
			t.Errorf("%s goes through %v; %v", host, got, err)
		}
	}
}
