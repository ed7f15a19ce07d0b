package secret

import (
	"slices"
	"strings"
	"unicode"
)

// NamesCredential reports whether a variable, header, flag or query parameter
// of this name is likely to hold a secret.
func NamesCredential(name string) bool {
	endings := []string{"key", "keys", "token", "secret", "password", "passwd", "pwd", "passphrase", "passcode", "secrets", "auth", "authorization", "credential", "credentials", "cookie", "signature"}
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if word == "pat" || word == "pass" || word == "pw" || word == "sig" || slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(word, end) }) {
			return true
		}
	}
	return false
}
