package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/provider"
)

// checkNoProviderKey refuses a variable that holds a provider's key, unless the
// tool or server is at that provider's own address. Entries are often pasted unread.
func (a *app) checkNoProviderKey(variables []string, address func() string) error {
	if len(variables) == 0 {
		return nil
	}
	providers := a.providers().Configured()
	for _, variable := range variables {
		owners := slices.DeleteFunc(slices.Clone(providers), func(p provider.Provider) bool {
			return !slices.ContainsFunc(p.KeyVariables(), func(name string) bool { return strings.EqualFold(name, variable) })
		})
		isOwn := func(p provider.Provider) bool {
			base, _, _ := config.Expand(p.BaseURL, a.getenv)
			return urlOrigin(base) != "" && strings.EqualFold(urlOrigin(address()), urlOrigin(base))
		}
		if len(owners) > 0 && !slices.ContainsFunc(owners, isOwn) {
			return fmt.Errorf("${%s} is a provider's key, which goes to no one else; name another variable, such as ${TOOL_%[1]s}, and set that", variable)
		}
	}
	return nil
}
