package provider

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goagent/go-agent/llm"
)

func sayHello(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Hello"},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// ask returns the error of one request to the provider p.
func ask(t *testing.T, s *Set) error {
	t.Helper()
	c, err := open(t, s, "p/m")
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range c.Stream(t.Context(), llm.Request{Messages: []llm.Message{llm.User("hi")}}) {
		if err != nil {
			return err
		}
	}
	return nil
}

func TestProxyAndPrivateCA(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(sayHello))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "example.com:443" || r.Header.Get("Proxy-Authorization") == "" {
			t.Errorf("the proxy got %s %v", r.Host, r.Header)
		}
		upstream, _ := net.Dial("tcp", server.Listener.Addr().String())
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, client); upstream.Close() }()
		_, _ = io.Copy(client, upstream)
	})
	entry := "providers:\n  p:\n    base_url: https://example.com/v1\n    proxy: " + strings.Replace(proxy, "//", "//me:hunter22@", 1)
	s, _ := newSet(t, "", entry)
	if err := ask(t, s); err == nil || !strings.Contains(err.Error(), "ca_file") {
		t.Errorf("without the CA: %v", err)
	}
	s, _ = newSet(t, "", entry+"\n    ca_file: ca.pem")
	var hidden []string
	s.Hide = func(secrets ...string) { hidden = append(hidden, secrets...) }
	_ = os.WriteFile(filepath.Join(s.Dir, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
	if err := ask(t, s); err != nil || !slices.Contains(hidden, "hunter22") {
		t.Errorf("with the CA: %v; hidden: %q", err, hidden)
	}
}

// What is hidden is also cut out of tool results and the history.
func TestOnlySecretsAreHidden(t *testing.T) {
	s, _ := newSet(t, "HOME=/home/alexander TEAM=search ACCOUNT=0123456789abcdef PIN_TOKEN=x-123", `providers:
  p:
    base_url: https://llm.example/${ACCOUNT}/v1
    proxy: socks5://alex@proxy.example
    headers: {X-Team: "${TEAM}", X-Pin: "${PIN_TOKEN}"}
    extra_body: {folder: "${HOME}/notes"}`)
	var hidden []string
	s.Hide = func(secrets ...string) { hidden = append(hidden, secrets...) }
	_, err := open(t, s, "p/m")
	if slices.Sort(hidden); err != nil || !slices.Equal(slices.Compact(hidden), []string{"0123456789abcdef", "x-123"}) {
		t.Errorf("hid %q, %v", hidden, err)
	}
}

func TestCheckSeesThatAServerWasMended(t *testing.T) {
	var mended atomic.Bool
	s, _ := newSet(t, "OPENAI_BASE_URL="+serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case !strings.Contains(string(body), `"tools"`):
			sayHello(w, r)
		case mended.Load():
			fmt.Fprint(w, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"get_weather"}}]}}]}`)
		default:
			http.Error(w, "m does not support tools", http.StatusBadRequest)
		}
	}), "")
	s.CacheDir = t.TempDir()
	for _, want := range []Verdict{Failed, Works} {
		c, _ := open(t, s, "m")
		if findings := slices.Collect(c.Check(t.Context())); findings[2].Verdict != want {
			t.Errorf("got %v, want %s", findings, want)
		}
		mended.Store(true)
	}
}

func TestARedirectTakesNoKeyAway(t *testing.T) {
	elsewhere := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another host got %v", r.Header) })
	first := serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)
	for _, more := range []string{"", ", proxy: none"} {
		s, _ := newSet(t, "", fmt.Sprintf("providers: {p: {base_url: %q, api_key: secret%s}}", first, more))
		if err := ask(t, s); err == nil || !strings.Contains(err.Error(), "redirected") {
			t.Errorf("got %v", err)
		}
	}
}

func TestARefusedKeyNamesTheTwin(t *testing.T) {
	s, _ := newSet(t, "ZHIPU_API_KEY=secret", "")
	for name, want := range map[string]string{"glm/": "in mainland China works only with glm-cn:", "glm-cn/": "outside mainland China works only with glm:"} {
		c, _ := open(t, s, name)
		if err := c.conn.explain(llm.ErrAuth); !errors.Is(err, llm.ErrAuth) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCheckNoticesAWholeReply(t *testing.T) {
	s, _ := newSet(t, "OPENAI_BASE_URL="+serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Hello"},"finish_reason":"stop"}]}`)
	}), "")
	c, _ := open(t, s, "m")
	var got []Verdict
	for f := range c.Check(t.Context()) {
		got = append(got, f.Verdict)
	}
	if want := []Verdict{Works, Limited, Failed}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAddressHoldsNoSecret(t *testing.T) {
	s, _ := newSet(t, "WHOLE=https://me:secret@host/v1?key=secret PART=secret", "")
	for written, want := range map[string]string{
		"${WHOLE}": "https://host/v1", "https://host/${PART}/v1": "https://host/${PART}/v1", "https://me:secret@${HOST}/v1": "https://${HOST}/v1",
	} {
		var p Provider
		if p.BaseURL = written; s.Address(p) != want {
			t.Errorf("Address(%s) = %s, want %s", written, s.Address(p), want)
		}
	}
}

func TestLocalised(t *testing.T) {
	label := map[string]any{"en_US": "en", "zh_Hans": "简", "zh_Hant": "繁", "ja_Jp": "日"}
	for locale, want := range map[string]string{"zh_CN.UTF-8": "简", "zh": "简", "zh_TW": "繁", "ja_JP.UTF-8": "日", "de_DE": "en", "C": "en", "": "en"} {
		if got := localised(label, locale); got != want {
			t.Errorf("in %q: got %s, want %s", locale, got, want)
		}
	}
}
