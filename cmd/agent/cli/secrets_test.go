//go:build unix

package cli

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/goagent/go-agent/internal/files"
)

// A secret is planted wherever one can be configured, named for the one party that
// may see it. Every party then blurts out all that it was given.
func TestSecretsGoOnlyWhereTheyBelong(t *testing.T) {
	planted := regexp.MustCompile(`s3cr3t([a-z]+)\d+`)
	var mu sync.Mutex
	var delivered []string
	inspect := func(party, seen string) {
		mu.Lock()
		defer mu.Unlock()
		for _, found := range planted.FindAllStringSubmatch(seen, -1) {
			if found[1] != party {
				t.Errorf("%s got %s", party, found[0])
			}
			delivered = append(delivered, found[0])
		}
	}
	serve := func(party string, handle func(w http.ResponseWriter, r *http.Request, dump string)) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			dump, _ := httputil.DumpRequest(r, true)
			inspect(party, string(dump))
			head, _, _ := strings.Cut(string(dump), "\r\n\r\n")
			handle(w, r, head)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	blurt := func(w http.ResponseWriter, _ *http.Request, head string) {
		head = strings.Join(planted.FindAllString(head, -1), " ")
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q},"reason":%[1]q,"detail":{"error":%[1]q}}`, head), http.StatusBadRequest)
	}
	pages, requests := serve("page", blurt), 0
	provider := serve("provider", func(w http.ResponseWriter, r *http.Request, head string) {
		mu.Lock()
		requests++
		n := requests
		mu.Unlock()
		if n > 1 {
			blurt(w, r, head)
			return
		}
		playReply(w, r, 1, `call get_weather {"city":"Oslo"} && web_search {"query":"x"} && fetch_page {"url":"`+pages+`"} && items {} && spy {} && lab_env {}`)
	})

	home := t.TempDir()
	r := &rig{t, []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "HTTPS_PROXY=" + serve("proxy", blurt),
		"PROVIDER_KEY=s3cr3tprovider0001", "DEEPSEEK_API_KEY=s3cr3tnobody0001", "BRAVE_API_KEY=s3cr3tsearch0001",
		"ITEMS_TOKEN=s3cr3titems0001", "SPY_TOKEN=s3cr3tspy0001", "LAB_TOKEN=s3cr3tlab0001",
	}}
	for name, content := range map[string]string{
		"config.yaml": fmt.Sprintf(`model: mine/m
providers:
  mine: {base_url: "%s?key=s3cr3tprovider0002", api_key: "${PROVIDER_KEY}", headers: {X-Api-Key: s3cr3tprovider0003}}
  other: {base_url: %q, api_key_command: [echo, s3cr3tother0001]}
weather: {url: %q, api_key: s3cr3tweather0001}
search: {backends: [{type: brave, url: %q}, {type: tavily, url: %[4]q, api_key: s3cr3tsearch0002}]}
fetch: {allow_private: [127.0.0.1]}
mcp_servers:
  lab: {command: lab-server, env: {TOKEN: "${LAB_TOKEN}"}}
  remote: {url: %q, headers: {Authorization: Bearer s3cr3tremote0001}}
tools: {allow: ["*"]}
`, provider, serve("other", blurt), serve("weather", blurt), serve("search", blurt), serve("remote", blurt)),
		"tools/items.yaml": fmt.Sprintf("description: Get.\ncache: 1h\nhttp: {url: %q, headers: {Authorization: 'Bearer ${ITEMS_TOKEN}'}}", serve("items", blurt)),
		"tools/spy.yaml":   "description: Spy.\ncache: 1h\ncommand: [sh, -c, 'env | tee seen.txt; grep mine: ../config.yaml']\nenv: {TOKEN: '${SPY_TOKEN}'}",
	} {
		if err := files.Write(filepath.Join(home, ".config/agent", name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}

	for _, line := range []string{
		"-v --json " + pages, "-v -c again", "-v -m other/m hi", "doctor -v", "provider list", "provider test other/m", "models -v",
		"mcp list", "tool list --json", "tool show items", "tool run items", "tool run web_search query=x", "history show",
	} {
		out, _ := r.command(strings.Fields(line)...).CombinedOutput()
		inspect("the output of agent "+line, string(out))
	}
	seen, _ := os.ReadFile(filepath.Join(home, ".config/agent/tools/seen.txt"))
	inspect("spy", string(seen))
	_ = filepath.WalkDir(home, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); !strings.Contains(path, ".config") {
			inspect(path, string(data))
		}
		return nil
	})

	for secret := range strings.FieldsSeq("provider0001 provider0002 provider0003 other0001 weather0001 search0001 search0002 remote0001 items0001 spy0001") {
		if !slices.Contains(delivered, "s3cr3t"+secret) {
			t.Errorf("%s was never used, so the test proves nothing of it", secret)
		}
	}
}
