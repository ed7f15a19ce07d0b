//go:build unix && !linux

package proc

// Without /proc, a descendant that leaves the process group cannot be found.
const killStraysScript = ""

func (*family) killStrays() {}
