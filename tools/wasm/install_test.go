package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	w "github.com/goagent/go-agent/internal/wasmtest"
)

func TestWhatCannotRunIsRefusedAtInstall(t *testing.T) {
	with := func(change func(*w.Guest)) []byte {
		g := w.New()
		change(g)
		return echo(g)
	}
	good := echo(w.New())
	for want, module := range map[string][]byte{
		"not WebAssembly":                    []byte("<html>"),
		"damaged or cut short":               good[:len(good)-5],
		"does not export near:agent/tool#":   w.Component(),
		`exports ["near:agent/chat@0.3.0"]`:  bytes.ReplaceAll(good, []byte("agent/tool"), []byte("agent/chat")),
		"does not export cabi_realloc":       bytes.ReplaceAll(good, []byte("cabi_realloc"), []byte("cabi_missing")),
		"built for near:agent@0.4.0":         with(func(g *w.Guest) { g.Version = "@0.4.0" }),
		`imports "system" from "env"`:        with(func(g *w.Guest) { g.Call("env", "system", "i>") }),
		`imports "log" from "near:agent/hos`: with(func(g *w.Guest) { g.Host("log", "i>") }),
		`"sock_open" is not exported`:        with(func(g *w.Guest) { g.Call(preview1, "sock_open", "i>") }),
		"starts with 125 MiB":                with(func(g *w.Guest) { g.Pages = 2000 }),
		"starts with 65 MiB":                 with(func(g *w.Guest) { g.Pages = 1025 }),
		"1000000 entries":                    with(func(g *w.Guest) { g.TableSize = 50_000_000 }),
		"schema is not a JSON object":        with(func(g *w.Guest) { g.Schema = "[]" }),
		"schema passes the limit":            with(func(g *w.Guest) { g.Schema = big(maxSchema + 1) }),
		"does not compile":                   w.New().Module(w.Code{drop}),
	} {
		r := newRig(t)
		_, err := r.inspect(module, "{}")
		contains(t, fmt.Sprint(err), want)
		left, _ := os.ReadDir(r.CacheDir)
		equal(t, len(left), 0)
	}
}

func grantLines(t *testing.T, source, old string) string {
	t.Helper()
	now, err := parseCapabilities(source)
	must(t, err)
	before, err := parseCapabilities(old)
	must(t, err)
	if old == "{}" {
		before = capabilities{} // nothing is installed
	}
	var lines []string
	for _, grant := range now.grants.describe(before.grants, nil) {
		if grant.New {
			lines = append(lines, grant.Text)
		}
	}
	return strings.Join(lines, "\n")
}

func TestCapabilitiesInPlainWords(t *testing.T) {
	equal(t, grantLines(t, `{"name": "w", "network": {"allowed_hosts": ["api.test"]}, "rate_limit": {"requests_per_day": 500},
		"credentials": [{"name": "key", "inject_as": "Authorization", "format": "Bearer {value}"}]}`, "{}"),
		`send any requests to https://api.test
have the secret key added to its requests to api.test, in the Authorization header
make 60 requests a minute, 1000 an hour and 500 a day, of up to 1 MiB each`)

	// The top level wins, key by key.
	equal(t, grantLines(t, `{"workspace": {"allowed_prefixes": ["top/"]}, "capabilities": {"workspace": {"allowed_prefixes": ["inner/"]},
		"http": {"allowlist": [{"host": "*", "path_prefix": "/v1/", "methods": ["GET", "post"]}]}}}`, "{}"),
		`send GET, POST requests to EVERY public host (https://*/v1)
read files under top in the workspace folder that you give it
make 60 requests a minute, 1000 an hour and 24000 a day, of up to 1 MiB each`)
}

func TestMistakesInCapabilities(t *testing.T) {
	for source, want := range map[string]string{
		"{\n\"http\": {},\n}": "line 3 is not valid JSON",
		`[]`:                  "the file cannot be a JSON array",
		`{"network": {"allowed_hosts": "a.test"}}`:                                                                        "network.allowed_hosts cannot be a JSON string",
		`{"network": {"allowed_hosts": ["a.test/"]}}`:                                                                     `"a.test/" is not a host`,
		`{"network": {"allowed_hosts": ["a.test:https"]}}`:                                                                "is not a host",
		`{"network": {"allowed_hosts": ["a.test"]}, "credentials": [{"name": "k", "inject_as": "X-HTTP-Method"}]}`:        "cannot carry a secret",
		`{"network": {"allowed_hosts": ["a.test"]}, "credentials": [{"name": "k", "inject_as": "K", "format": "{key}"}]}`: "must hold {value}",
		`{"network": {"allowed_hosts": ["*.."]}}`:                                                                         "is not a host",
		`{"network": {"allowed_hosts": ["*a.test"]}}`:                                                                     "is not a host",
		`{"network": {"allowed_hosts": ["аpi.test"]}}`:                                                                    "is not a host",
		`{"network": {"allowed_hosts": ["https://a.test"]}}`:                                                              "is not a host",
		`{"http": {"allowlist": [{"host": "a.test", "methods": ["TRACE"]}]}}`:                                             "not one of the methods",
		`{"http": {"credentials": {"k": {"location": {"type": "cookie"}}}}}`:                                              "not one of the locations",
		`{"http": {"credentials": {"k": {"location": {"type": "bearer"}}}}}`:                                              "is for no host",
		`{"workspace": {"allowed_prefixes": ["../x"]}}`:                                                                   "must be a relative path",
		`{"workspace": {"allowed_prefixes": [` + strings.Repeat(`"x",`, 200) + `"x"]}}`:                                   "limit of 200 grants",
	} {
		_, err := parseCapabilities(source)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestWhatCountsAsWidening(t *testing.T) {
	const old = `{"workspace": {"allowed_prefixes": ["notes"]}, "http": {
		"allowlist": [{"host": "*.api.test", "path_prefix": "/v1", "methods": ["GET", "PUT"]}], "rate_limit": {"requests_per_minute": 10},
		"credentials": {"key": {"location": {"type": "bearer"}, "host_patterns": ["a.api.test"], "path_patterns": ["/v1/me"]}}}}`
	for change, wider := range map[[2]string]bool{
		{`"*.api.test"`, `"a.api.test"`}: false, {`"*.api.test"`, `"*.test"`}: true, {`"*.api.test"`, `"api.test"`}: true,
		{`"/v1"`, `"/v1/x"`}: false, {`"/v1"`, `"/v10"`}: true, {`"/v1"`, `"/"`}: true,
		{`"GET", "PUT"`, `"GET"`}: false, {`"GET", "PUT"`, `"POST"`}: true, {`"GET", "PUT"`, ``}: true,
		{`"notes"`, `"notes/a"`}: false, {`"notes"`, `""`}: true,
		{": 10", ": 5"}: false, {": 10", ": 11"}: true,
		{`"a.api.test"`, `"b.api.test"`}: true, {`"/v1/me"`, `"/v1/me/x"`}: false, {`"/v1/me"`, ``}: true,
		{`"key"`, `"other"`}: true, {`"bearer"`, `"query_param", "name": "q"`}: true,
	} {
		if got := grantLines(t, strings.Replace(old, change[0], change[1], 1), old); (got != "") != wider {
			t.Errorf("%s to %s gives %q", change[0], change[1], got)
		}
	}
}

func TestDroppingTheRouteToAPrivateHostWidens(t *testing.T) {
	const narrow = `{"http": {"allowlist": [{"host": "nas.test", "methods": ["GET"]}]}}`
	r := newRig(t)
	r.settings.PrivateHosts = []string{"nas.test:8080"}
	r.install(echo(w.New()), narrow)
	for capabilities, wider := range map[string]bool{narrow: false, "{}": true} {
		update, err := r.inspect(echo(w.New()), capabilities)
		must(t, err)
		equal(t, update.NeedsConsent(), wider)
	}
}

func TestCapabilitiesAsPeopleSaveThem(t *testing.T) {
	const source = "\uFEFF{\r\n" + `"HTTP": {"Allowlist": [{"Host": "API.Test", "Path_Prefix": "/v1/**", "Methods": ["get"]}, {"host": "[2001:DB8::1]:8443"}],
		"Credentials": {"key": {"Location": {"Type": "Bearer"}, "Host_Patterns": ["API.Test"]}}}, "Tool_Invoke": {},
		"Capabilities": {"http": {"allowlist": [{"host": "overridden.test"}]}, "Workspace": {"Allowed_Prefixes": ["笔记/**"]}}}` + "\r\n\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(source)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for _, saved := range []string{source, string(wide)} {
		c, err := readCapabilities(write(t, filepath.Join(t.TempDir(), "capabilities.json"), saved))
		must(t, err)
		equal(t, fmt.Sprint(c.grants.Routes, c.grants.Folders, c.unsupported, c.grants.Credentials[0].destination()),
			"[GET requests to https://api.test/v1 any requests to https://[2001:db8::1]:8443] [笔记] [tool_invoke]api.test, in the Authorization header")
	}
}

func TestFindingTheCapabilitiesFile(t *testing.T) {
	crate := t.TempDir()
	file := filepath.Join(crate, "target", "wasm32-wasip2", "release", "my_tool.wasm")
	write(t, filepath.Join(crate, "capabilities.json"), "{}")
	equal(t, findCapabilities(file, "my_tool", "mine"), "") // it is not a crate yet
	write(t, filepath.Join(crate, "Cargo.toml"), "")
	for _, better := range []string{"capabilities.json", "my-tool.capabilities.json", "target/wasm32-wasip2/release/Capabilities.JSON"} {
		want := write(t, filepath.Join(crate, better), "{}")
		equal(t, findCapabilities(file, "my_tool", "mine"), want)
	}
}

func TestUpdateAndRemove(t *testing.T) {
	r := newRig(t).install(echo(w.New()), "\uFEFF"+strings.ReplaceAll(bearer, "\n", "\r\n"))
	must(t, r.SetSecret("probe", "token", token))
	secrets, _ := filepath.Glob(filepath.Join(r.SecretsDir, "*.json"))
	if info, err := os.Stat(secrets[0]); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the secrets file: %v, %v", info, err)
	}
	stale := r.registry()

	g := w.New()
	update, err := r.inspect(g.Module(w.Say(g.Pair("second"))), bearer)
	must(t, err)
	equal(t, update.NeedsConsent(), false)
	must(t, r.Install(update))
	equal(t, r.run("{}"), "second")
	contains(t, stale.Run(t.Context(), "probe", nil).Text, "if it was updated, start again")

	must(t, r.Remove("probe"))
	for _, pattern := range []string{filepath.Join(r.Dir, "*"), filepath.Join(r.CacheDir, "*"), secrets[0]} {
		left, _ := filepath.Glob(pattern)
		equal(t, fmt.Sprint(left), "[]")
	}
	equal(t, errors.Is(r.Remove("probe"), ErrNotInstalled), true)
	equal(t, errors.Is(r.Remove("../probe"), ErrNotInstalled), true)
}

func TestSecretsBelongToOneInstall(t *testing.T) {
	r := newRig(t).install(echo(w.New()), bearer)
	contains(t, fmt.Sprint(r.SetSecret("probe", "OPENAI_API_KEY", token)), "no secret of that name; it has token")
	contains(t, fmt.Sprint(r.SetSecret("probe", "token", "two\nlines")), "one line")
	must(t, r.SetSecret("probe", "token", token))

	namesake := newRig(t)
	namesake.SecretsDir = r.SecretsDir
	contains(t, namesake.install(echo(w.New()), bearer).run("{}"), "it needs a secret")

	list, err := r.Secrets("probe")
	must(t, err)
	equal(t, slices.Equal(list, []Secret{{Name: "token", Required: true, Set: true}}), true)
	must(t, r.RemoveSecret("probe", "token"))
	contains(t, r.run("{}"), "it needs a secret")
}

func TestASecretThatAnUpdateDropsCanStillBeRemoved(t *testing.T) {
	r := newRig(t).install(echo(w.New()), bearer)
	must(t, r.SetSecret("probe", "token", token))
	must(t, r.install(echo(w.New()), "{}").RemoveSecret("probe", "token"))
	left, _ := filepath.Glob(filepath.Join(r.SecretsDir, "*.json"))
	equal(t, len(left), 0)
}

func TestDamagedFilesSayWhatToDo(t *testing.T) {
	r := newRig(t).install(echo(w.New()), "{}")
	code, _ := filepath.Glob(filepath.Join(r.Dir, "*.wasm"))
	write(t, code[0], string(w.New().Module()))
	contains(t, r.run("{}"), "its code has been changed")

	record, err := os.ReadFile(r.recordFile("probe"))
	must(t, err)
	for content, want := range map[string]string{string(record[:len(record)-3]): "is damaged", "": "is damaged", `{"version":2}`: "newer version"} {
		write(t, r.recordFile("probe"), content)
		contains(t, r.run("{}"), want)
	}
	equal(t, r.install(echo(w.New()), "{}").run("{}"), "{}")
}

func TestADamagedRecordLeavesNothingBehind(t *testing.T) {
	for _, reinstall := range []bool{false, true} {
		r, namesake := newRig(t), newRig(t)
		namesake.SecretsDir = r.SecretsDir
		for _, each := range []*rig{r, namesake} {
			must(t, each.install(echo(w.New()), bearer).SetSecret("probe", "token", token))
		}
		write(t, r.recordFile("probe"), "")
		if reinstall {
			r.install(echo(w.New()), bearer)
		} else {
			must(t, r.Remove("probe"))
			equal(t, fmt.Sprint(glob(r.Dir, "*"), glob(r.CacheDir, "*")), "[] []")
		}
		equal(t, len(glob(r.SecretsDir, "*.json")), 1)
		equal(t, namesake.run("{}"), "{}")
	}
}

func TestMistakesInSettings(t *testing.T) {
	r := newRig(t).install(echo(w.New()), "{}")
	for want, set := range map[string]Settings{
		"is not a host":      {Hosts: []string{"https://api.test/"}},
		"must be one host":   {PrivateHosts: []string{"*"}},
		"must be a base URL": {Endpoints: map[string]string{"api.test": "localhost:80"}},
		"with no port":       {Endpoints: map[string]string{"api.test:8443": "http://localhost"}},
		"from 1 to 2047":     {MemoryMiB: 1 << 20},
	} {
		r.settings = set
		contains(t, r.run("{}"), want)
	}
}
