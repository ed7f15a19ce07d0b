package config

import "strings"

// Expand replaces each ${NAME} and ${NAME:-fallback} in s; $${ stands for ${. It
// also returns the variables' values, which may be secrets to mask. An unset
// variable is an [Error], never an empty string.
func Expand(s string, getenv func(string) string) (expanded string, values []string, err error) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(s, "${")
		reference, after, closed := strings.Cut(rest, "}")
		if !found || !closed {
			return b.String() + s, values, nil
		}
		if strings.HasSuffix(before, "$") {
			b.WriteString(before + "{")
			s = rest
			continue
		}
		if strings.Contains(reference, "${") {
			return "", nil, Errorf("one ${…} cannot hold another")
		}
		name, value, optional := strings.Cut(reference, ":-")
		if set := getenv(name); set != "" {
			value, values = set, append(values, set)
		} else if !optional {
			return "", nil, Errorf("the variable %s is not set", name)
		}
		b.WriteString(before + value)
		s = after
	}
}

// Variables returns the name of each variable in s. Asking [Expand] itself means
// that no way to write one goes unlisted.
func Variables(s string) (names []string) {
	_, _, _ = Expand(s, func(name string) string { names = append(names, name); return "set" }) // expanding it in earnest reports a mistake
	return names
}
