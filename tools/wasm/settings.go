package wasm

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// Settings are what only the user may decide about a tool. Its own file cannot.
type Settings struct {
	// Hosts are public hosts that it may reach beside those in its file.
	Hosts []string
	// PrivateHosts may be on a private network or loopback, and may be reached by
	// plain HTTP. Each is a host or host:port. Its file's paths and methods for such
	// a host still hold.
	PrivateHosts []string
	// Endpoints sends the requests for a granted host, with their secrets, to
	// another base URL, such as a self-hosted copy of the service or a mock.
	Endpoints map[string]string
	// Workspace is the folder that its granted prefixes are in. By default there is none.
	Workspace string
	// Context is passed, as JSON, with each call. If its "capability_id" holds
	// "{action}", the call's action argument is moved there.
	Context map[string]any

	// MemoryMiB limits its memory. Zero means 64.
	MemoryMiB int
	// Timeout limits a call. Zero means a minute.
	Timeout time.Duration
	// MaxRequests limits the HTTP requests of a call. Zero means 50.
	MaxRequests int
}

const maxMemoryMiB = 2047 // wazero keeps sizes in 32 bits, and so does Go on some systems

// settings returns a tool's settings, checked and with their defaults.
func (s *Store) settings(tool string) (Settings, error) {
	var given Settings
	if s.Settings != nil {
		var err error
		if given, err = s.Settings(tool); err != nil {
			return given, err
		}
	}
	var check checker
	set := Settings{
		Workspace: given.Workspace, Context: given.Context, Endpoints: map[string]string{},
		MemoryMiB: cmp.Or(given.MemoryMiB, 64), Timeout: cmp.Or(given.Timeout, time.Minute), MaxRequests: cmp.Or(given.MaxRequests, 50),
	}
	for _, host := range given.Hosts {
		set.Hosts = append(set.Hosts, check.host(host))
	}
	for _, host := range given.PrivateHosts {
		check.that(!strings.Contains(host, "*"), "the private host %q must be one host, such as localhost:8080", host)
		set.PrivateHosts = append(set.PrivateHosts, check.host(host))
	}
	for host, base := range given.Endpoints {
		u, err := url.Parse(base)
		valid := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.RawQuery == "" && u.User == nil
		check.that(valid, "the endpoint for %q must be a base URL, such as http://localhost:8080", host)
		check.that(isWord(host, ".-_"), "the endpoint for %q must be for one host with no port, such as api.example.com", host)
		set.Endpoints[check.host(host)] = strings.TrimRight(base, "/")
	}
	check.that(set.MemoryMiB > 0 && set.MemoryMiB <= maxMemoryMiB, "memory_mib must be from 1 to %s", maxMemoryMiB)
	check.that(set.MaxRequests > 0, "max_requests must be 1 or more, not %s", set.MaxRequests)
	check.that(set.Timeout > 0, "timeout must be more than 0, not %s", set.Timeout)
	if check.err != nil {
		return set, fmt.Errorf("in its settings, %w", check.err)
	}
	return set, nil
}
