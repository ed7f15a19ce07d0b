// Package importer turns ToolUniverse specs and Dify tool files into tool files
// of our own, and says what it had to leave out.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools/declared"
)

const maxFile = 16 << 20

var errTooMany = errors.New("it has more parameters than the limit of 1,000")

// Options is what the user adds to a file.
type Options struct {
	Name     string            // renames the file's one tool
	Command  []string          // for tools that have no behaviour
	URL      string            // the same, as an address to post arguments to
	Settings map[string]string // values for what the model does not fill in
	Locale   string            // picks among a file's languages
}

// A Tool is the outcome for one tool of a file.
type Tool struct {
	declared.File
	// Supplied says that its command or URL is the one in the Options.
	Supplied bool
	// Notes tell the user what was left out or is still to do.
	Notes []string
	// Err, if set, is why the tool cannot be installed.
	Err error

	source     string   // of a file in our own format
	unsupplied error    // why it needs a command or a URL
	keys       []string // variables that a command is to get
	settable   []string
}

func (t *Tool) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// Text returns t's tool file. One that needed no change keeps its author's
// layout and comments.
func (t *Tool) Text() ([]byte, error) {
	if original, err := declared.Parse(t.Name+".yaml", t.source); err == nil {
		if original.Version = t.Version; reflect.DeepEqual(*original, t.File) {
			return []byte(t.source), nil
		}
	}
	content, err := t.YAML()
	if err != nil {
		return nil, err
	}
	if len(content) > config.MaxYAML {
		return nil, fmt.Errorf("its file would pass the limit of %s", text.Size(config.MaxYAML))
	}
	_, err = declared.Parse(t.Name+".yaml", string(content)) // it may pass another limit
	return content, err
}

// Read converts each tool in the file at path. Its error is for a file or
// options that will not do at all.
func Read(path string, options Options) ([]*Tool, error) {
	source, doc, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	var found []*Tool
	switch has := func(key string) bool { return field(doc, key).Exists() }; {
	case doc.IsArray() || has("parameter") || has("type") && has("name"):
		for _, spec := range doc.Array() {
			found = append(found, fromToolUniverse(spec))
		}
	case has("identity") && has("tools"):
		found = fromDifyProvider(path, doc, options)
	case has("identity"):
		found = append(found, fromDify(doc, nil, options))
	case has("command") || has("http"):
		if len(source) > config.MaxYAML {
			return nil, config.Errorf("%s passes the limit of %s for a tool file", path, text.Size(config.MaxYAML))
		}
		f, err := declared.Parse(path, source)
		if err != nil {
			return nil, err
		}
		found = append(found, &Tool{File: *f, source: source})
	case has("name") && has("description") && has("parameters"): // a function, as providers take them
		found = append(found, fromToolUniverse(doc))
	case has("provider") && has("supported_model_types"):
		return nil, config.Errorf("%s describes a model provider; add it with 'agent provider add --from %[1]s'", path)
	case has("mcpServers") || has("servers") && !has("paths"):
		return nil, config.Errorf("%s describes MCP servers; add them with 'agent mcp add'", path)
	default:
		return nil, config.Errorf("%s is not a tool file with a command or http key, a ToolUniverse spec, a Dify tool or a WASM module", path)
	}
	if err := options.check(path, found); err != nil {
		return nil, err
	}
	for _, t := range found {
		t.finish(options)
	}
	return found, nil
}

func (o Options) check(path string, found []*Tool) error {
	switch {
	case len(found) == 0:
		return config.Errorf("%s holds no tools", path)
	case len(found) > 1 && o.Name != "":
		return config.Errorf("--name is for a file of one tool, and %s has %d", path, len(found))
	}
	var settable []string
	for _, t := range found {
		settable = append(settable, t.settable...)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Settings)) {
		if !slices.Contains(settable, name) {
			return config.Errorf("--set: %s has no setting %q; %s", path, name, text.Suggest(name, settable))
		}
	}
	return nil
}

func (t *Tool) finish(o Options) {
	if name := cleanName(t.Name); o.Name == "" && name != t.Name && strings.Trim(name, "_") != "" {
		t.note("renamed from %q, which providers would refuse", t.Name)
		t.Name = name
	}
	t.Version, t.Name = declared.Version, cmp.Or(o.Name, t.Name)
	if t.Err != nil {
		return
	}
	switch t.Supplied = t.unsupplied != nil; {
	case !t.Supplied && (o.Command != nil || o.URL != ""):
		t.note("the file says how it runs, so --command and --url do not apply")
	case !t.Supplied:
	case o.Command != nil:
		t.Command, t.Env = o.Command, map[string]string{}
		for _, key := range t.keys {
			name, _, _ := strings.Cut(key, ":-")
			t.Env[name] = "${" + key + "}"
		}
	case o.URL != "":
		t.HTTP = &declared.Request{Method: "POST", URL: o.URL, Headers: map[string]string{"X-Tool-Name": t.Name}}
	default:
		t.Err = t.unsupplied
		return
	}
	t.Err = t.Check()
}

// readDocument returns a YAML or JSON file's text, and its content as JSON.
func readDocument(path string) (source string, doc gjson.Result, err error) {
	if strings.EqualFold(filepath.Ext(path), ".py") {
		return "", doc, config.Errorf("%s is Python, which is not read; install the tool's JSON or YAML definition with --command 'python3 %[1]s'", path)
	}
	if source, err = files.ReadText(path, maxFile); err != nil {
		return "", doc, config.Errorf("%w", err)
	}
	raw, err := config.ToJSON(path, source)
	return source, gjson.Parse(raw), err
}

// field follows keys into a document, in any letter case. Of a repeated key it
// takes the last, as Python does.
func field(doc gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		var found gjson.Result
		for name, value := range doc.ForEach {
			if strings.EqualFold(name.Str, key) && value.Type != gjson.Null {
				found = value
			}
		}
		doc = found
	}
	return doc
}

// literal keeps another system's text from being read as a reference to one of
// the user's variables. It works on JSON too.
func literal(s string) string { return strings.ReplaceAll(s, "${", "$${") }

// cleanName replaces what cannot be in a tool's name.
func cleanName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, name)
	if strings.IndexAny(name, "-0123456789") == 0 {
		return "_" + name
	}
	return name
}

// checkVariable keeps a file from closing one reference and opening another.
func checkVariable(name string) error {
	if name == "" || cleanName(name) != name {
		return fmt.Errorf("%q cannot name a variable", name)
	}
	return nil
}
