// Package secret says which settings of a provider or a tool must be masked.
// Masking them all would take folders and regions out of results and messages.
package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ShortestKey is the length from which a value is more likely a key than a word.
const ShortestKey = 12

// InSetting returns the secrets in a value that was written under a name: all of
// it if it or the name suggests a credential, and those in a URL.
func InSetting(name, value string) (found []string) {
	value = strings.TrimSpace(value)
	if hasScheme(value) || NamesCredential(name) && !isPlain(value) && !isOption(name, value) {
		found = append(found, value)
		if i := strings.LastIndexByte(value, ' '); i >= 0 { // after "Bearer"
			found = append(found, value[i+1:])
		}
	}
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		if password, _ := u.User.Password(); password != "" {
			found = append(found, password)
		} else if name := u.User.Username(); len(name) >= ShortestKey { // alone, it is a token
			found = append(found, name)
		}
		for key, values := range u.Query() {
			found = append(found, InSetting(key, values[0])...)
		}
	}
	return found
}

// InVariable is InSetting for a value from the environment. That is where people
// keep their secrets, so a long one counts whatever its name.
func InVariable(name, value string) []string {
	value = strings.TrimSpace(value)
	found := InSetting(name, value)
	public := slices.Contains([]string{"HOME", "USERPROFILE", "PWD", "PATH", "USER", "LANG", "TZ"}, name)
	if !public && !isPlain(value) && (len(value) >= ShortestKey || NamesCredential(name)) {
		found = append(found, value)
	}
	return found
}

// InRequest is InSetting for a header, query or field that a provider may quote
// back. Gateways take keys under any name, and these are masked only in errors and
// logs, where too much does little harm. So the name need only hint at one.
func InRequest(name, value string) []string {
	name = strings.ToLower(name)
	if slices.ContainsFunc([]string{"key", "token", "secret", "auth", "pass"}, func(hint string) bool { return strings.Contains(name, hint) }) {
		_, credential, _ := strings.Cut(value, " ") // after "Bearer"
		return []string{value, credential}
	}
	return InSetting(name, value)
}

// InCommand returns the secrets in --key=value, --key value, headers and URLs.
func InCommand(args []string) (found []string) {
	for i, arg := range args {
		found = append(found, InSetting("", arg)...)
		switch cut := strings.IndexAny(arg, "=: \n"); {
		case cut > 0 && (arg[cut] == '=' || arg[cut] == ':'):
			found = append(found, InSetting(arg[:cut], arg[cut+1:])...)
		case cut < 0 && strings.HasPrefix(arg, "-") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			found = append(found, InSetting(arg, args[i+1])...)
		}
	}
	return found
}

// hasScheme is true of a value such as "Bearer TOKEN", and not of prose such as "Basic plan".
func hasScheme(value string) bool {
	scheme, token, _ := strings.Cut(value, " ")
	return slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) &&
		len(token) >= ShortestKey && !strings.Contains(token, " ")
}

// isPlain is true of a switch, a file, and an address with no room for a key.
func isPlain(value string) bool {
	if filepath.IsAbs(value) { // or base64 that starts with a slash
		_, err := os.Stat(value)
		if parent := filepath.Dir(value); err != nil && parent != filepath.Dir(parent) {
			_, err = os.Stat(parent) // the tool may be about to make the file
		}
		return err == nil
	}
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		return strings.TrimSuffix(value, "/") == u.Scheme+"://"+u.Host
	}
	return slices.Contains([]string{"", "true", "false", "none"}, strings.ToLower(value))
}

// isOption is true of a short word or number, as in sort_key: name or
// TOKEN_LIMIT=4096. A password may be either.
func isOption(name, value string) bool {
	name = strings.ToLower(name)
	if len(value) >= ShortestKey || strings.Contains(name, "pass") || strings.Contains(name, "pw") || strings.Contains(name, "secret") {
		return false
	}
	return strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_") == "" || strings.Trim(value, "0123456789") == ""
}
