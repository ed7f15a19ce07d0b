// Package goagent is the root of go-agent. The library is in the packages agent,
// llm and tools, and the command in cmd/agent.
package goagent

import "embed"

// GuestSource is the part of this module that a sandboxed Go tool is built with.
// 'agent tool new --wasm' copies it into each new tool, which then needs neither a
// published module nor the clone that the program came from.
//
//go:embed LICENSE go.mod go.sum tools/*.go tools/wasm/guest/*.go
//go:embed internal/cache internal/files internal/rank internal/retry internal/schema/*.go internal/text
var GuestSource embed.FS
