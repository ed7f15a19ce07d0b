// Package version says which build this is.
package version

import (
	"runtime/debug"
	"sync"
)

// Module is the project's import path.
const Module = "github.com/goagent/go-agent"

// release is set by the linker in a release build.
var release string

// Get returns the release's version, or else the one that Go recorded for this
// module, be it the program or one of its dependencies.
var Get = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == Module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "dev"
})
