package provider

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/goagent/go-agent/internal/config"
)

// newSet takes variables as NAME=value words. Its local presets lead to a server
// that has nothing, and which counts its visits.
func newSet(t testing.TB, variables, source string) (s *Set, probes chan string) {
	t.Helper()
	probes = make(chan string, 100)
	nothing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		probes <- r.Header.Get("Authorization")
		fmt.Fprint(w, "<html>someone's web app</html>")
	}))
	t.Cleanup(nothing.Close)
	env := map[string]string{"OLLAMA_HOST": nothing.URL, "LLAMACPP_BASE_URL": nothing.URL, "VLLM_BASE_URL": nothing.URL, "LMSTUDIO_BASE_URL": nothing.URL}
	for pair := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	s = &Set{Config: new(config.Config), Getenv: func(name string) string { return env[name] }, Dir: t.TempDir()}
	if err := config.Decode("config.yaml", source, s.Config); err != nil {
		t.Fatal(err)
	}
	return s, probes
}

func open(t testing.TB, s *Set, name string) (*Client, error) {
	p, id, err := s.Choose(t.Context(), name)
	if err != nil {
		return nil, err
	}
	c, err := s.Connect(t.Context(), p)
	if err != nil {
		return nil, err
	}
	return c.Open(t.Context(), id, config.Model{})
}

func TestWhereANameAndAKeyGo(t *testing.T) {
	const (
		gateway = "OPENAI_BASE_URL=http://gw/v1 OPENAI_API_KEY=gw-key "
		mine    = "providers: {mine: {base_url: 'http://mine', api_key: my-key}}\n"
	)
	for _, c := range []struct{ variables, config, name, want string }{
		{"DEEPSEEK_API_KEY=d", "", "", "https://api.deepseek.com d deepseek-v4-flash"},
		{"GOOGLE_API_KEY=g", "", "gemini/x", "https://generativelanguage.googleapis.com/v1beta/openai g x"},
		{"GROQ_API_KEY=g XAI_API_KEY=x", "", "xai/", "https://api.x.ai/v1 x grok-4.3"},
		{"GROQ_API_KEY=g XAI_API_KEY=x", "", "xai", "https://api.groq.com/openai/v1 g xai"},
		{"OPENROUTER_API_KEY=r", "", "deepseek/a:free", "https://openrouter.ai/api/v1 r deepseek/a:free"},
		{"OPENROUTER_API_KEY=r DEEPSEEK_API_KEY=d", "", "deepseek/a", "https://api.deepseek.com d a"},
		{"DASHSCOPE_API_KEY=q", "model: siliconflow/x", "Qwen/a", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1 q Qwen/a"},
		{"GROQ_API_KEY=g OLLAMA_HOST=0.0.0.0", "", "ollama/a:8b", "http://localhost:11434/v1  a:8b"},
		{"AZURE_OPENAI_API_KEY=a AZURE_RESOURCE_NAME=r", "", "azure/d", "https://r.openai.azure.com/openai/v1 a d"},
		{"AZURE_OPENAI_API_KEY=a", "providers: {azure: {base_url: 'https://r.example'}}", "azure/d", "https://r.example a d"},
		{`GROQ_API_KEY="g"`, "", "a", "https://api.groq.com/openai/v1 g a"},
		{"", "providers: {groq: {api_key: Bearer g}}", "a", "https://api.groq.com/openai/v1 g a"},
		{"", "providers: {groq: {api_key: $2Y10}}", "a", "https://api.groq.com/openai/v1 $2Y10 a"},

		// Flags, then variables, then the file.
		{"AGENT_MODEL=mine/b", mine + "model: mine/c", "mine/a", "http://mine my-key a"},
		{"AGENT_MODEL=b GROQ_API_KEY=g", mine + "model: mine/c", "", "http://mine my-key b"},
		{gateway, mine + "model: mine/c", "b", "http://gw/v1 gw-key b"},
		{gateway, mine, "mine/b", "http://mine my-key b"},
		{gateway + "GROQ_API_KEY=g", "", "groq/a", "http://gw/v1 gw-key groq/a"},

		// A gateway's key never reaches OpenAI, nor OpenAI's the gateway.
		{gateway, "providers: {openai: {}}", "openai/a", "http://gw/v1 gw-key a"},
		{gateway, "providers: {openai: {api_key: '${OPENAI_API_KEY}'}}", "openai/a", "http://gw/v1 gw-key a"},
		{gateway, "providers: {openai: {base_url: 'https://api.openai.com/v1'}}", "openai/a", "https://api.openai.com/v1  a"},
		{gateway, "providers: {openai: {api_key: real}}", "openai/a", "https://api.openai.com/v1 real a"},
		{"OPENAI_BASE_URL=https://api.deepseek.com/v1 DEEPSEEK_API_KEY=d", "", "", "https://api.deepseek.com/v1  deepseek-v4-flash"},

		// A preset's key needs the preset's name and host.
		{"GROQ_API_KEY=g", "providers: {groq: {headers: {A: b}}}", "groq/a", "https://api.groq.com/openai/v1 g a"},
		{"GROQ_API_KEY=g", "providers: {groq: {base_url: 'https://relay'}}", "groq/a", "https://relay  a"},
		{"GROQ_API_KEY=g", "providers: {groq: {base_url: 'http://api.groq.com/v1'}}", "groq/a", "http://api.groq.com/v1  a"},
		{"GROQ_API_KEY=g", "providers: {groq: {base_url: 'https://api.groq.co'}}", "groq/a", "https://api.groq.co  a"},
		{"GROQ_API_KEY=g XAI_API_KEY=x", "providers: {groq: {base_url: 'https://api.x.ai/v1'}}", "groq/a", "https://api.x.ai/v1  a"},
		{"GROQ_API_KEY=g", "providers: {groq: {base_url: 'https://relay', api_key: '${GROQ_API_KEY}'}}", "groq/a", "https://relay g a"},
		{"OPENAI_API_KEY=o", "providers: {mine: {base_url: 'http://mine'}}", "mine/a", "http://mine  a"},
		{"GOOGLE_API_KEY=g", "providers: {gemini: {base_url: 'https://relay', api_key: '${GEMINI_API_KEY:-}'}}", "gemini/a", "https://relay  a"},

		// Twins share a variable.
		{"MOONSHOT_API_KEY=m", "", "a", "https://api.moonshot.ai/v1 m a"},
		{"MOONSHOT_API_KEY=m", "", "kimi-cn/a", "https://api.moonshot.cn/v1 m a"},
		{"MOONSHOT_API_KEY=m", "providers: {kimi-cn: {}}", "a", "https://api.moonshot.cn/v1 m a"},
		{"MOONSHOT_API_KEY=m", "providers: {kimi: {base_url: 'https://api.moonshot.cn/v1'}}", "a", "https://api.moonshot.cn/v1 m a"},
	} {
		s, probes := newSet(t, c.variables, c.config)
		client, err := open(t, s, c.name)
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if got := client.cfg.BaseURL + " " + client.cfg.APIKey + " " + client.cfg.Model; got != c.want || len(probes) > 0 {
			t.Errorf("%+v: got %q after %d probes", c, got, len(probes))
		}
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	for _, c := range []struct{ variables, config, want string }{
		{"", "", "--local"},
		{"AZURE_OPENAI_API_KEY=a", "", "AZURE_RESOURCE_NAME"},
		{"AZURE_OPENAI_API_KEY=a AZURE_RESOURCE_NAME=r", "", "azure/DEPLOYMENT"},
		{"GROQ_API_KEY=密钥", "", "the key from GROQ_API_KEY has"},
		{"OPENAI_BASE_URL=localhost:1", "", "must be a URL"},
		{"", "providers: {a: {}, b: {}}", "it has a, b"},
		{"", "providers: {a: {}}", "base_url is missing"},
		{"", "providers: {groq: {api_key: k, api_key_command: [x]}}", "not both"},
		{"", "providers: {groq: {api_key: $MY_KEY}}", "write api_key: ${MY_KEY}"},
		{"", "providers: {groq: {api_key: k, api: soap}}", "chat or responses"},
		{"", "providers: {groq: {api_key: k, proxy: 'ftp://x'}}", "proxy must be a URL"},
		{"", "providers: {groq: {api_key: k, ca_file: none.pem}}", "none.pem"},
		{"", `providers: {groq: {api_key: k, headers: {A: "b\nc"}}}`, `the header "A"`},
		{"", "providers: {groq: {api_key: k, extra_body: {a: ['${B}']}}}", "B is not set"},
		{"", "model: groq/a\nproviders: {groq: {api_key: k, models: {a: {top_p: 5}}}}", "from 0 to 1"},
	} {
		s, _ := newSet(t, c.variables, c.config)
		_, err := open(t, s, "")
		if _, isConfig := errors.AsType[config.Error](err); !isConfig || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAStoredNameKeepsItsProvider(t *testing.T) {
	s, _ := newSet(t, "OPENAI_BASE_URL=http://gw", "")
	for _, want := range [][2]string{{"ollama", "a"}, {Local, "/a.gguf"}, {FromVariables, "ollama/a"}, {FromVariables, "org/a"}, {FromVariables, "a"}} {
		name := s.Qualify(Provider{Name: want[0]}, want[1])
		if p, id, err := s.Find(t.Context(), name); err != nil || want != [2]string{p.Name, id} {
			t.Errorf("%s led to %s, %s, %v", name, p.Name, id, err)
		}
	}
}

func TestTheLocalModelStaysChosen(t *testing.T) {
	s, _ := newSet(t, "OPENAI_BASE_URL=http://gw GROQ_API_KEY=g", "model: local/org/a")
	if p, id, err := s.Choose(t.Context(), ""); err != nil || !p.SelfServed() || id != "org/a" {
		t.Errorf("got %s, %s, %v", p.Name, id, err)
	}
}

func TestOnlyOneTwinIsConfigured(t *testing.T) {
	for source, want := range map[string]string{"": "kimi", "model: kimi-cn/a": "kimi-cn", "providers: {kimi-cn: {}}": "kimi-cn"} {
		s, _ := newSet(t, "MOONSHOT_API_KEY=m", source)
		if got := s.Configured(); len(got) != 1 || got[0].Name != want {
			t.Errorf("%q: got %+v, want only %s", source, got, want)
		}
	}
}

// The index must agree with a plain reading of the file as a config.
func TestPresets(t *testing.T) {
	var whole config.Config
	if err := config.Decode("presets.yaml", presetsFile, &whole); err != nil {
		t.Fatal(err)
	}
	if len(Presets()) != 19+5 || len(whole.Providers) != len(Presets()) {
		t.Errorf("%d presets in the index and %d in the file, want 19 and 5 twins", len(Presets()), len(whole.Providers))
	}
	for _, p := range Presets() {
		want := whole.Providers[p.Name]
		if diff := cmp.Diff(want, p.settings()); diff != "" || p.BaseURL != want.BaseURL || p.keyReference() != want.APIKey {
			t.Errorf("%+v differs from the file: %s", p, diff)
		}
		if m := want.Models[want.DefaultModel]; !p.OwnHost() && (m.Context == 0 || m.Price == nil) {
			t.Errorf("%s has no default model with a context size and a price", p.Name)
		}
	}
}

func TestOneKeyVariableIsEnough(t *testing.T) {
	for _, p := range Presets() {
		if p.OwnHost() || strings.HasSuffix(p.Name, "-cn") {
			continue
		}
		s, probes := newSet(t, p.KeyVariable+"=k", "")
		if c, err := open(t, s, ""); err != nil || c.cfg.BaseURL != p.BaseURL || c.cfg.APIKey != "k" || c.Context == 0 || len(probes) > 0 {
			t.Errorf("%s: got %+v, %v", p.Name, c, err)
		}
	}
}

func BenchmarkOpenPreset(b *testing.B) {
	s, _ := newSet(b, "SILICONFLOW_API_KEY=k", "")
	for b.Loop() {
		if _, err := open(b, s, ""); err != nil {
			b.Fatal(err)
		}
	}
}

func TestANewEntryGetsNoOtherHostsKey(t *testing.T) {
	s, _ := newSet(t, "", "")
	for _, c := range []struct{ name, baseURL, want string }{
		{"openai", "", "OPENAI_API_KEY"},
		{"openai", "https://api.openai.com/v1", "OPENAI_API_KEY"},
		{"openai", "https://relay/v1", "OPENAI_2_API_KEY"},
		{"kimi", "https://relay/v1", "KIMI_API_KEY"},
		{"moonshot", "https://api.moonshot.cn/v1", "MOONSHOT_API_KEY"},
		{"azure", "https://mine.example/v1", "AZURE_OPENAI_API_KEY"},
	} {
		if got := s.VariableFor(c.name, c.baseURL); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
