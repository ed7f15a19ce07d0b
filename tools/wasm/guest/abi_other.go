//go:build !wasip1

package guest

import "github.com/goagent/go-agent/tools"

func export(*tools.Registry) {}

func secretExists(string) bool { return false }

func workspaceRead(string) (string, bool) { return "", false }
