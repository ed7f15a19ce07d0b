package text

import (
	"maps"
	"slices"
	"strings"
)

// Localised picks the text for a locale such as zh_CN.UTF-8 from a map by
// language, such as {en_US: …, zh_Hans: …}. It falls back on English, then any.
func Localised(texts map[string]string, locale string) string {
	locale, _, _ = strings.Cut(strings.ToLower(strings.ReplaceAll(locale, "-", "_")), ".")
	language, region, _ := strings.Cut(locale, "_")
	script := "hans"
	if region == "tw" || region == "hk" || region == "mo" {
		script = "hant"
	}
	for _, prefix := range []string{language + "_" + region, language + "_" + script, language + "_", "en", ""} {
		for _, key := range slices.Sorted(maps.Keys(texts)) {
			if strings.HasPrefix(strings.ToLower(key), prefix) && texts[key] != "" {
				return texts[key]
			}
		}
	}
	return ""
}
