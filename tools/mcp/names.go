package mcp

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"

	"github.com/goagent/go-agent/internal/text"
)

const maxName, maxPrefix = 64, 40

// Prefix returns what the names of a server's tools start with, such as "files_".
func Prefix(server string) string {
	prefix := strings.Trim(clean(server), "_")
	if prefix == "" || !unicode.IsLetter(rune(prefix[0])) {
		prefix = strings.TrimSuffix("mcp_"+prefix, "_")
	}
	if len(prefix) > maxPrefix || !isASCII(server) {
		prefix = withHash(prefix, server, maxPrefix)
	}
	return prefix + "_"
}

// names gives each tool a name that providers take. It does not depend on the
// order of the list, so that an allowed or remembered name keeps its meaning.
func names(prefix string, specs []spec, taken func(string) bool) []string {
	names, uses := make([]string, len(specs)), make(map[string]int, len(specs))
	for i, s := range specs {
		names[i] = prefix + clean(s.name)
		uses[names[i]]++
	}
	for i, name := range names {
		own := specs[i].name
		clashes := uses[name] > 1 && name[len(prefix):] != own || taken != nil && taken(name)
		if clashes || len(name) > maxName || !isASCII(own) {
			names[i] = withHash(name, prefix+own, maxName)
		}
	}
	return names
}

// clean puts "_" for the ASCII characters that providers refuse, and drops others.
func clean(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r > unicode.MaxASCII:
			return -1
		case r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		}
		return '_'
	}, name)
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

func withHash(name, original string, limit int) string {
	hash := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(original)))
	return strings.TrimSuffix(text.Head(name, limit-len(hash)), "_") + hash
}
