package declared

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/text"
)

// errData is a YAML or JSON file that was never meant as a tool.
var errData = errors.New("not a tool file")

// largeFile is where parsing a file of data would slow every start.
const largeFile = 32 << 10

func mayBeTool(dir string, entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) || strings.HasPrefix(name, ".") ||
		strings.HasSuffix(name, ".capabilities.json") || name == "package.json" || name == "composer.json" {
		return false
	}
	if entry.Type() == fs.ModeSymlink {
		target, err := os.Stat(filepath.Join(dir, entry.Name()))
		return err != nil || target.Mode().IsRegular() // a dangling link is worth reporting
	}
	return entry.Type().IsRegular()
}

func isJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// read parses a file of the folder, and tells a broken tool from mere data.
func read(path string, data []byte) (*File, error) {
	source, err := text.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	if len(source) > largeFile && isPlainlyData(path, source) {
		return nil, errData
	}
	f, err := Parse(path, source)
	if err == nil {
		return f, nil
	}
	if raw, unreadable := config.ToJSON(path, source); unreadable == nil {
		err = cmp.Or(notOurs(path, gjson.Parse(raw)), err)
	}
	return nil, err
}

// isPlainlyData looks at a file without the YAML parser, which is slow.
func isPlainlyData(path, source string) bool {
	if json.Valid([]byte(source)) {
		return errors.Is(notOurs(path, gjson.Parse(source)), errData)
	}
	// A tool's keys open its lines, unless all of it is indented or in braces.
	for line := range strings.Lines(source) {
		if first := strings.TrimSpace(line); first != "" && first != "---" && first[0] != '#' {
			if line[0] == ' ' || line[0] == '{' || isJSON(path) {
				return false
			}
			break
		}
	}
	for line := range strings.Lines(source) {
		key, _, _ := strings.Cut(line, ":")
		if slices.Contains([]string{"description", "command", "http", "parameters"}, strings.ToLower(strings.Trim(key, `"'`))) {
			return false
		}
	}
	return true
}

// notOurs returns errData or some advice, unless doc is meant as a tool file.
func notOurs(path string, doc gjson.Result) error {
	isList := doc.IsArray()
	if isList {
		doc = doc.Get("0")
	}
	keys := Object(doc.Raw).keys()
	has := func(name string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, name) })
	}
	misspelt := func(key string) bool { return len(text.Nearest(key, []string{"command", "http", "parameters"}, 1)) > 0 }
	switch {
	case has("identity") && has("parameters") || has("parameter") && has("type"):
		return fmt.Errorf("%s is another system's file; move it elsewhere and convert it with 'agent tool install'", path)
	case has("command") || has("http") || has("parameters"):
		return nil
	case has("description") && !isList && (!isJSON(path) || slices.ContainsFunc(keys, misspelt)):
		return nil // in JSON, a description alone is common in data
	}
	return errData
}
