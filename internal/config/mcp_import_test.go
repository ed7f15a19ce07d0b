package config

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestImportMCP(t *testing.T) {
	type pairs = map[string]string
	plain := ImportedServer{Name: "a", MCPServer: MCPServer{Command: "run", Args: []string{"-y", "3.10"}}}
	const entry = `{"command": "run", "args": ["-y", 3.10]}`
	for source, want := range map[string]ImportedServer{
		`{"theme": {"dark": true}, "mcpServers": {"a": ` + entry + `}}`:      plain,
		`{"mcp": {"inputs": [], "servers": {"a": ` + entry + `}}}`:           plain,
		"// mine\r\n{\"Servers\": {\"a\": " + entry + ", /* b */ },} // end": plain,
		`"mcpServers": {"a": ` + entry + `}`:                                 plain,
		`"a": ` + entry + `,`:                                                plain,
		`{"a": ` + entry + `}`:                                               plain,
		entry:                                                                {MCPServer: plain.MCPServer},
		`{"mcpServers": {"mcp": ` + entry + `}}`:                             {Name: "mcp", MCPServer: plain.MCPServer},
		`{"mcp": {"a": {"type": "local", "command": ["run", "-y"], "environment": {"K": "{env:KEY}"}, "enabled": false}}}`: {
			Name: "a", MCPServer: MCPServer{Command: "run", Args: []string{"-y"}, Env: pairs{"K": "${KEY}"}, Disabled: true},
		},
		`{"mcpServers": {"a": {"type": "sse", "url": "${BASE:-http://h}/sse", "headers": {"K": "Bearer ${env:KEY}"}, "timeout": 60}}}`: {
			Name: "a", MCPServer: MCPServer{URL: "${BASE:-http://h}/sse", SSE: true, Headers: pairs{"K": "Bearer ${KEY}"}, Timeout: time.Minute},
		},
		`{"servers": {"a": {"command": "${userHome}/run", "envFile": "${workspaceFolder}/.env", "env": {"K": "${input:api-key}", "P": "pa$SWORD"}}}}`: {
			Name: "a", MCPServer: MCPServer{Command: "/home/run", EnvFile: "/project/.env", Env: pairs{"K": "${API_KEY}", "P": "pa$SWORD"}},
			Notes: []string{`set the variable API_KEY to its input "api-key"`},
		},
		`{"mcpServers": {"a": {"httpUrl": "http://h", "headers": {"K": "Bearer $KEY"}, "timeout": 30000, "trust": true,
			"includeTools": ["x"], "excludeTools": ["y"], "oauth": {}}}}`: {
			Name: "a", MCPServer: MCPServer{URL: "http://h", Headers: pairs{"K": "Bearer ${KEY}"}, Timeout: 30 * time.Second, Include: []string{"x"}, Exclude: []string{"y"}},
			Notes: []string{"its tools will need approval here, unless they are in tools.allow", "left out: oauth"},
		},
	} {
		got, err := ImportMCP(source, "/project", "/home")
		if diff := cmp.Diff([]ImportedServer{want}, got, cmpopts.EquateEmpty()); diff != "" || err != nil {
			t.Errorf("%s\n%v\n%s", source, err, diff)
		}
	}
}

func TestImportMCPRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"{\n\"env\": {\"KEY\": sk-private}}":                        "not valid at line 2",
		`{"theme": "dark"}`:                                         "holds no server",
		`{"mcpServers": {"a": {"comand": "run"}}}`:                  "a: it needs either a command or a url",
		`{"mcpServers": {"a": {"command": "run", "args": "-a b"}}}`: "a: args must be a list",
		`{"command": "run", "env": ["KEY=sk-private"]}`:             "env must be an object",
		strings.Repeat("[", MaxYAML):                                "passes the limit",
	} {
		if _, err := ImportMCP(source, "", ""); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-private") {
			t.Errorf("%.80s gave %v, want %s", source, err, want)
		}
	}
}

func TestImportMCPAsCopied(t *testing.T) {
	got, err := ImportMCP("```json\r\n"+`{"a": {"command": " npx ", "timeout": "long"}}`+"\r\n```", "", "")
	if err != nil || len(got) != 1 || got[0].Command != "npx" || strings.Join(got[0].Notes, "") != "left out: timeout" {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := ImportMCP(`{"mcpServers": {"a": {"args": ["rm", "x"]}}}`, "", ""); err == nil {
		t.Errorf("an argument became the command: %+v", got)
	}
}
