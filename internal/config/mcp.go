package config

import "time"

// An MCPServer is a command to start or a URL to connect to.
type MCPServer struct {
	Command string            `yaml:"command,omitempty" jsonschema_description:"The program to start, with no shell"`
	Args    []string          `yaml:"args,omitempty" jsonschema_description:"The program's arguments"`
	Env     map[string]string `yaml:"env,omitempty" jsonschema_description:"Variables to add to its minimal environment"`
	EnvFile string            `yaml:"env_file,omitempty" jsonschema_description:"A file of more variables, as NAME=value lines"`
	Cwd     string            `yaml:"cwd,omitempty" jsonschema_description:"The folder to run in; by default that of this file"`

	URL     string            `yaml:"url,omitempty" jsonschema_description:"The address of a server that speaks streamable HTTP or SSE"`
	Headers map[string]string `yaml:"headers,omitempty" jsonschema_description:"Sent with every request to that address"`
	SSE     bool              `yaml:"sse,omitempty" jsonschema_description:"Use the older SSE transport without trying streamable HTTP first"`

	Include      []string      `yaml:"include,omitempty" jsonschema_description:"Use only the tools that match these globs, by the server's own names"`
	Exclude      []string      `yaml:"exclude,omitempty" jsonschema_description:"Leave out the tools that match these globs"`
	Timeout      time.Duration `yaml:"timeout,omitempty" jsonschema_description:"The limit of one call; 1m by default"`
	StartTimeout time.Duration `yaml:"start_timeout,omitempty" jsonschema_description:"The limit of starting and listing tools; 2m by default"`
	Disabled     bool          `yaml:"disabled,omitempty" jsonschema_description:"Keep the entry without using it"`
}
