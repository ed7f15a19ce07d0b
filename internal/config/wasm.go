package config

import "time"

// WASM is what only the user may decide about a sandboxed tool.
type WASM struct {
	Hosts        []string          `yaml:"hosts,omitempty" jsonschema_description:"Public hosts that it may reach beside those in its capabilities file"`
	PrivateHosts []string          `yaml:"private_hosts,omitempty" jsonschema_description:"Private or loopback hosts that it may reach, by HTTP too, as host or host:port"`
	Endpoints    map[string]string `yaml:"endpoints,omitempty" jsonschema_description:"For a granted host, a base URL to send its requests to instead"`
	Workspace    string            `yaml:"workspace,omitempty" jsonschema_description:"The folder that its granted workspace prefixes are in"`
	Context      map[string]any    `yaml:"context,omitempty" jsonschema_description:"Passed to it as JSON with each call"`
	MemoryMiB    int               `yaml:"memory_mib,omitempty" jsonschema_description:"Its memory limit; 64 by default"`
	Timeout      time.Duration     `yaml:"timeout,omitempty" jsonschema_description:"The limit for one call; 1m by default"`
	MaxRequests  int               `yaml:"max_requests,omitempty" jsonschema_description:"The most HTTP requests in one call; 50 by default"`
}
