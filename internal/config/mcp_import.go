package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// An ImportedServer is an entry from another program's config.
type ImportedServer struct {
	MCPServer
	Name  string   // empty if the entry was pasted without it
	Notes []string // what the user must know or do
}

// ImportMCP reads the JSON in which other programs keep their MCP servers: a
// whole file, one entry, or a piece cut from between braces. workspace and home
// are the folders that its variables may name.
func ImportMCP(source, workspace, home string) ([]ImportedServer, error) {
	if strings.Count(source, "[")+strings.Count(source, "{") > 20_000 {
		return nil, Errorf("the JSON passes the limit of 20,000 lists and objects; give only its servers")
	}
	source = unfence(source)
	clean, err := hujson.Standardize([]byte(source + "\n"))
	if err != nil {
		var pieceErr error
		if clean, pieceErr = hujson.Standardize([]byte("{" + source + "\n}")); pieceErr != nil {
			// Only the place, as the rest may quote a key.
			place, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ":")
			return nil, Errorf("the JSON is not valid at %s", place)
		}
	}
	im := importer{workspace, home, regexp.MustCompile(`\$?\{env:\w+\}|\$\{[^}]+\}`), regexp.MustCompile(`(^|\s)\$([A-Z_][A-Z0-9_]*)$`)}
	var servers []ImportedServer
	for _, found := range findEntries("", gjson.ParseBytes(clean)) {
		s, err := im.convert(found.name, found.fields)
		if err != nil {
			return nil, Errorf("%s: %w", cmp.Or(found.name, "the server"), err)
		}
		servers = append(servers, s)
	}
	if len(servers) == 0 {
		return nil, Errorf(`the JSON holds no server; it should look like {"mcpServers": {"NAME": {"command": "..."}}}`)
	}
	return servers, nil
}

// unfence drops the marks of a Markdown code block, as copied from a README, and
// keeps the numbers of the lines.
func unfence(source string) string {
	return regexp.MustCompile("(?m)^[ \t]*```\\w*").ReplaceAllString(source, "")
}

type foreignEntry struct {
	name   string
	fields map[string]gjson.Result // by folded key
}

func findEntries(name string, value gjson.Result) []foreignEntry {
	fields := foldKeys(value)
	if isEntry(fields) {
		return []foreignEntry{{name, fields}}
	}
	for _, key := range []string{"mcpservers", "servers", "mcp.servers", "contextservers", "mcp"} {
		if inner := fields[key]; inner.IsObject() && !isEntry(foldKeys(inner)) {
			return findEntries(key, inner)
		}
	}
	var entries []foreignEntry
	for key, inner := range value.ForEach {
		// In a list of servers, a broken one is reported. Elsewhere it is some other setting.
		if fields := foldKeys(inner); isEntry(fields) || name != "" && inner.IsObject() {
			entries = append(entries, foreignEntry{key.Str, fields})
		}
	}
	return entries
}

func foldKeys(object gjson.Result) map[string]gjson.Result {
	fields := map[string]gjson.Result{}
	for key, value := range object.Map() {
		fields[fold(key)] = value
	}
	return fields
}

func isEntry(fields map[string]gjson.Result) bool {
	return fields["command"].IsArray() || slices.ContainsFunc([]string{"command", "url", "httpurl", "serverurl"},
		func(key string) bool { return fields[key].Str != "" })
}

type importer struct {
	workspace, home string
	braced, bare    *regexp.Regexp // variables
}

func (im importer) convert(name string, fields map[string]gjson.Result) (s ImportedServer, err error) {
	take := func(keys ...string) (value gjson.Result) {
		for _, key := range slices.Backward(keys) {
			if fields[key].Exists() {
				value = fields[key]
			}
			delete(fields, key)
		}
		return value
	}
	text := func(value gjson.Result) string {
		if value.Type == gjson.Number {
			return value.Raw // 3.10 is not 3.1
		}
		return im.translate(value.String(), &s.Notes)
	}
	list := func(key string, others ...string) (items []string) {
		value := take(append(others, key)...)
		if value.IsObject() || key == "args" && value.Str != "" {
			err = fmt.Errorf("%s must be a list", key)
		}
		for _, item := range value.Array() {
			items = append(items, text(item))
		}
		return items
	}
	table := func(key string, others ...string) map[string]string {
		value, pairs := take(append(others, key)...), map[string]string{}
		if !value.IsObject() && len(value.Array()) > 0 {
			err = fmt.Errorf("%s must be an object of names and values", key)
		}
		for name, item := range value.Map() {
			pairs[name] = im.bare.ReplaceAllString(text(item), "$1$${$2}")
		}
		return pairs
	}

	s.Name = cmp.Or(name, take("name").Str)
	if command, args := list("command"), list("args"); len(command) > 0 {
		s.Command, s.Args = strings.TrimSpace(command[0]), slices.Concat(command[1:], args)
	}
	s.Env, s.EnvFile, s.Cwd = table("env", "environment"), text(take("envfile")), text(take("cwd"))
	s.URL, s.Headers = strings.TrimSpace(text(take("httpurl", "serverurl", "url"))), table("headers")
	s.SSE = strings.EqualFold(take("type", "transporttype", "transport").Str, "sse")
	s.Include, s.Exclude = list("includetools"), list("excludetools", "disabledtools")
	enabled := take("enabled")
	s.Disabled = take("disabled").Bool() || enabled.Exists() && !enabled.Bool()
	// Some programs count seconds, and others milliseconds.
	timeout := fields["timeout"].Int()
	if timeout > 0 { // or else it is named as left out
		take("timeout")
	}
	if s.Timeout = time.Duration(max(0, min(timeout, 1e9))) * time.Second; s.Timeout > time.Hour || s.Timeout%(1000*time.Second) == 0 {
		s.Timeout /= 1000
	}
	if trust, approved := take("trust"), take("autoapprove", "alwaysallow"); trust.Bool() || len(approved.Array()) > 0 {
		s.Notes = append(s.Notes, "its tools will need approval here, unless they are in tools.allow")
	}
	if take("description", "source"); len(fields) > 0 {
		s.Notes = append(s.Notes, "left out: "+strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
	}
	if (s.Command == "") == (s.URL == "") {
		err = errors.New("it needs either a command or a url")
	}
	return s, err
}

// translate rewrites other programs' variables as ours.
func (im importer) translate(s string, notes *[]string) string {
	return im.braced.ReplaceAllStringFunc(s, func(reference string) string {
		name := strings.Trim(reference, "${}")
		switch kind, id, _ := strings.Cut(name, ":"); kind {
		case "env":
			return "${" + id + "}"
		case "input":
			variable := strings.ToUpper(strings.NewReplacer("-", "_", ".", "_", " ", "_").Replace(id))
			*notes = append(*notes, fmt.Sprintf("set the variable %s to its input %q", variable, id))
			return "${" + variable + "}"
		case "userHome":
			return im.home
		case "workspaceFolder", "workspaceRoot":
			return im.workspace
		case "workspaceFolderBasename":
			return filepath.Base(im.workspace)
		case "pathSeparator", "/":
			return string(filepath.Separator)
		}
		return reference
	})
}
