package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns up to n of the names that word may have meant, best first.
func Nearest(word string, names []string, n int) []string {
	word = strings.ToLower(Head(word, 100))
	distance := map[string]int{}
	var near []string
	for _, name := range names {
		lower := strings.ToLower(name)
		d := levenshtein.ComputeDistance(word, lower)
		nested := min(len(word), len(lower)) >= 3 && (strings.Contains(lower, word) || strings.Contains(word, lower))
		if nested || d <= max(len(word), len(lower))/2 {
			distance[name] = d
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(n, len(near))]
}

// Suggest ends a message about an unknown word: with the nearest name, or else
// with the names there are.
func Suggest(word string, names []string) string {
	const most = 20
	switch near := Nearest(word, names, 3); {
	case len(near) > 0:
		return `did you mean "` + strings.Join(near, `" or "`) + `"?`
	case len(names) == 0:
		return "there are none"
	case len(names) > most:
		return "use one such as " + strings.Join(names[:most], ", ")
	default:
		return "use one of " + strings.Join(names, ", ")
	}
}
