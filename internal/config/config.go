// Package config reads and edits config.yaml, and says where files live.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/files"
)

// Config is config.yaml. Values keep their ${VARIABLE} references until they
// are used, so that an unset one fails only what needs it.
type Config struct {
	Model       string               `yaml:"model,omitempty" jsonschema_description:"The default model, as PROVIDER/MODEL"`
	System      string               `yaml:"system,omitempty" jsonschema_description:"Replaces the default system prompt"`
	MaxSteps    int                  `yaml:"max_steps,omitempty" jsonschema_description:"The most rounds of tool calls in one turn"`
	IdleTimeout time.Duration        `yaml:"idle_timeout,omitempty" jsonschema_description:"How long a provider may stay silent, such as 2m"`
	Providers   map[string]Provider  `yaml:"providers,omitempty"`
	Weather     Weather              `yaml:"weather,omitempty"`
	Search      Search               `yaml:"search,omitempty"`
	Fetch       Fetch                `yaml:"fetch,omitempty"`
	MCPServers  map[string]MCPServer `yaml:"mcp_servers,omitempty"`
	WASM        map[string]WASM      `yaml:"wasm,omitempty" jsonschema_description:"Settings of sandboxed tools, by name"`
	Tools       Tools                `yaml:"tools,omitempty"`
}

// Tools holds what applies to tools of every source.
type Tools struct {
	Allow []string `yaml:"allow,omitempty" jsonschema_description:"Globs of the tools that run without approval"`
}

// An Error is a mistake in the user's settings, as opposed to a failure.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// Errorf returns an [Error].
func Errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }

// Load reads a config file. One that does not exist is empty, unless it was misnamed.
func Load(file string) (*Config, error) {
	c := new(Config)
	source, err := files.ReadText(file, MaxYAML)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		for _, near := range []string{strings.TrimSuffix(file, ".yaml") + ".yml", file + ".txt"} {
			if _, err := os.Stat(near); err == nil {
				return nil, Errorf("%s is not read; rename it %s", near, filepath.Base(file))
			}
		}
		return c, nil
	case err != nil:
		return nil, Error{err}
	}
	if err := Decode(file, source, c); err != nil {
		return nil, err
	}
	return c, c.check(file)
}

func (c *Config) check(file string) error {
	if c.MaxSteps < 0 {
		return Errorf("%s: max_steps must be 1 or more", file)
	}
	return CheckGlobs(file+": tools.allow", c.Tools.Allow)
}

// CheckGlobs refuses a malformed glob, which would quietly match nothing.
func CheckGlobs(where string, globs []string) error {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			return Errorf("%s: %q is not a glob; write one such as get_*", where, glob)
		}
	}
	return nil
}

// Paths are the places of the program's files. None of them need exist.
type Paths struct {
	Config string // config.yaml
	Tools  string // the user's own tools, beside it
	Data   string // history, models and secrets
	Cache  string // what can be fetched or computed again
}

// Locate follows the XDG variables on every system. file, if set, is the config
// that the user chose.
func Locate(getenv func(string) string, file string) (Paths, error) {
	home := getenv("HOME")
	if runtime.GOOS == "windows" {
		home = cmp.Or(getenv("USERPROFILE"), home)
	}
	var err error
	dir := func(variable, fallback string) string {
		// A relative value would read from the working folder, and XDG says to ignore it.
		if base := getenv(variable); filepath.IsAbs(base) {
			return filepath.Join(base, "agent")
		}
		if home == "" {
			err = Errorf("there is no home folder to keep files in; set HOME or %s", variable)
		}
		return filepath.Join(home, fallback, "agent")
	}
	if file == "" {
		file = filepath.Join(dir("XDG_CONFIG_HOME", ".config"), "config.yaml")
	}
	p := Paths{Data: dir("XDG_DATA_HOME", ".local/share"), Cache: dir("XDG_CACHE_HOME", ".cache")}
	if err != nil {
		return p, err
	}
	p.Config, err = filepath.Abs(file)
	p.Tools = filepath.Join(filepath.Dir(p.Config), "tools")
	return p, err
}
