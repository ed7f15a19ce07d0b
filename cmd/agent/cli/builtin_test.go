package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["website"] = serveWebsite }

// serveWebsite is "website DIR [FILE]". It serves the folder's files at $SITE,
// whatever the method, and lists the requests in visits.txt. $SITE is filled in
// in what it serves, and in FILE.
func serveWebsite(ts *testscript.TestScript, _ bool, args []string) {
	dir, log := ts.MkAbs(args[0]), ts.MkAbs("visits.txt")
	var mu sync.Mutex
	var visits []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		visits = fmt.Appendln(visits, r.URL, r.Header.Get("X-Subscription-Token"))
		_ = os.WriteFile(log, visits, 0o600)
		body, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(r.URL.Path)))
		if err != nil {
			http.Error(w, `{"message":"`+r.Header.Get("Authorization")+` is unknown"}`, http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, os.Expand(string(body), func(string) string { return "http://" + r.Host }))
	}))
	ts.Defer(server.Close)
	ts.Setenv("SITE", server.URL)
	for _, file := range args[1:] {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o600))
	}
}
