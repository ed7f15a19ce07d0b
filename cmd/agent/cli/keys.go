package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/provider"
)

// keyGuard returns a check that refuses a variable that holds a provider's key, unless
// the tool or server is at that provider's own address. Entries are often pasted unread.
func (a *app) keyGuard() func(variables []string, address func() string) error {
	origins := sync.OnceValue(a.keyOrigins) // once for a whole folder of tools
	return func(variables []string, address func() string) error {
		for _, variable := range variables {
			owners := origins()[strings.ToUpper(variable)]
			if len(owners) == 0 {
				continue
			}
			if at := provider.Origin(address()); at == "" || !slices.Contains(owners, at) {
				return fmt.Errorf("${%s} is a provider's key, which goes to no one else; name another variable, such as ${TOOL_%[1]s}, and set that", variable)
			}
		}
		return nil
	}
}

// keyOrigins returns where each key may go, by its variable's name in upper case.
func (a *app) keyOrigins() map[string][]string {
	origins := map[string][]string{}
	for _, p := range a.providers().Configured() {
		base, _, _ := config.Expand(p.BaseURL, a.getenv)
		for _, name := range p.KeyVariables() {
			name = strings.ToUpper(name)
			origins[name] = append(origins[name], provider.Origin(base))
		}
	}
	return origins
}
