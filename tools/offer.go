package tools

import "slices"

// Offer returns the tools to show a model. found holds the [Output.Tools] of the
// conversation so far.
func (r *Registry) Offer(found []string) []Tool {
	return slices.DeleteFunc(r.All(), func(t Tool) bool { return t.Unavailable != "" })
}
