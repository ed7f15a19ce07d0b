// Package declared makes tools from YAML or JSON files. A file gives a name, a
// description and a schema, and either a command to run or an HTTP request to
// send. [Load] reads a folder of them.
package declared

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/tools"
)

// Version is the version of the file format.
const Version = 1

const maxRetries = 10

// A File is one tool file.
type File struct {
	Version     int    `yaml:"version,omitempty" jsonschema_description:"The version of this format, which is 1"`
	Name        string `yaml:"name,omitempty" jsonschema_description:"What the model calls the tool; by default, the file's name"`
	Description string `yaml:"description" jsonschema_description:"Tells the model what the tool does and when to use it"`
	Parameters  Object `yaml:"parameters,omitempty" jsonschema_description:"The JSON Schema of the arguments"`
	Settings    Object `yaml:"settings,omitempty" jsonschema_description:"Arguments that the model neither sees nor sets; text may hold ${VARIABLE}"`

	Command []string          `yaml:"command,omitempty" jsonschema_description:"A program and its arguments, run with no shell; it reads JSON on stdin and prints the result"`
	Dir     string            `yaml:"dir,omitempty" jsonschema_description:"Where the command runs; by default, this file's folder"`
	Env     map[string]string `yaml:"env,omitempty" jsonschema_description:"Variables for the command; values may hold ${VARIABLE}"`
	HTTP    *Request          `yaml:"http,omitempty" jsonschema_description:"A request to send, instead of a command"`

	Requires []string      `yaml:"requires,omitempty" jsonschema_description:"Further variables without which the tool is not offered"`
	ReadOnly bool          `yaml:"read_only,omitempty" jsonschema_description:"The tool changes nothing, so its calls may overlap"`
	Timeout  time.Duration `yaml:"timeout,omitempty" jsonschema_description:"The limit for one attempt, such as 30s; by default, 1m"`
	Cache    time.Duration `yaml:"cache,omitempty" jsonschema_description:"How long a result is reused for the same arguments, such as 10m"`
	Retries  int           `yaml:"retries,omitempty" jsonschema_description:"How often a failed call is tried again, up to 10"`
}

// A Request is the HTTP request of a tool. Its text may hold ${VARIABLE} and
// {argument}. Arguments that it does not name go in the body if it has one, as
// POST, PUT and PATCH do, and otherwise in the query.
type Request struct {
	Method  string            `yaml:"method,omitempty" jsonschema_description:"GET by default, or POST if there is a body"`
	URL     string            `yaml:"url" jsonschema_description:"The address; an {argument} may stand in its path or query"`
	Headers map[string]string `yaml:"headers,omitempty" jsonschema_description:"Headers to send"`
	Query   Object            `yaml:"query,omitempty" jsonschema_description:"Fields to add to the query"`
	Body    Object            `yaml:"body,omitempty" jsonschema_description:"Fields of the body, which is JSON unless Content-Type says that it is a form"`
	Aliases map[string]string `yaml:"aliases,omitempty" jsonschema_description:"Maps an argument to the name under which it is used"`
	Extract string            `yaml:"extract,omitempty" jsonschema_description:"The part of a JSON reply to keep, such as data.items"`
	Limit   string            `yaml:"limit,omitempty" jsonschema_description:"An argument that is not sent, but cuts a JSON list in the reply to that length"`
}

// Parse reads and checks the text of the tool file at path. Its error gives the
// line of the mistake.
func Parse(path, source string) (*File, error) {
	f := new(File)
	if err := config.Decode(path, source, f); err != nil {
		return nil, err
	}
	f.Name = cmp.Or(f.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if err := f.Check(); err != nil {
		at, _ := errors.AsType[keyError](err)
		return nil, config.Errorf("%s, line %d: %w", path, config.Line(source, strings.Split(at.key, ".")), err)
	}
	return f, nil
}

// Check returns the first mistake in f. Unset variables are not mistakes.
func (f *File) Check() error {
	if f.Version != 0 && f.Version != Version {
		return mistake("version", "this program reads version %d of the format, not %d; update it", Version, f.Version)
	}
	if err := tools.CheckName(f.Name); err != nil {
		return mistake("name", "%w", err)
	}
	switch {
	case strings.TrimSpace(f.Description) == "":
		return mistake("description", "add a description, which is how a model knows when to call the tool")
	case f.Retries < 0 || f.Retries > maxRetries:
		return mistake("retries", "retries must be from 0 to %d", maxRetries)
	case len(f.Command) > 0 && f.HTTP != nil:
		return mistake("http", "give command or http, not both")
	case f.HTTP == nil && (len(f.Command) == 0 || f.Command[0] == ""):
		return mistake("command", "say what the tool does, with command: [program, argument] or http: {url: …}")
	case f.HTTP != nil && len(f.Env) > 0:
		return mistake("env", "env is for a command; in a request, write ${VARIABLE} where its value goes")
	}
	if err := f.checkVariables(); err != nil {
		return err
	}
	if err := f.checkParameters(); err != nil || f.HTTP == nil {
		return err
	}
	return f.checkRequest()
}

// YAML returns f as the text of a file.
func (f *File) YAML() ([]byte, error) {
	return yaml.MarshalWithOptions(f, yaml.IndentSequence(true), yaml.CustomMarshaler(quoteYAML))
}

// A keyError is a mistake under one key, such as http.url.
type keyError struct {
	error
	key string
}

func mistake(key, format string, args ...any) error {
	return keyError{fmt.Errorf(format, args...), key}
}
