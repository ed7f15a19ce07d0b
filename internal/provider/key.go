package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/goagent/go-agent/internal/config"
	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/secret"
	"github.com/goagent/go-agent/internal/text"
)

const (
	keyCommandTimeout = 2 * time.Minute // long enough to type a passphrase
	maxKeyOutput      = 64 << 10
)

func (c *Connection) readKey(ctx context.Context) error {
	key, err := c.expand("api_key", c.APIKey)
	switch {
	case c.APIKey != "" && len(c.APIKeyCommand) > 0:
		return errors.New("give api_key or api_key_command, not both")
	case isBareVariable(c.APIKey):
		return fmt.Errorf("a variable needs braces: write api_key: ${%s}", c.APIKey[1:])
	case len(c.APIKeyCommand) > 0:
		key, err = c.commandKey(ctx)
	}
	if err != nil {
		return err
	}
	// Keys get copied with the header's first word, and cmd.exe and Docker keep a value's quotes.
	c.base.APIKey = strings.TrimPrefix(strings.Trim(strings.TrimSpace(key), `"'`), "Bearer ")
	c.hide(c.base.APIKey)
	if strings.ContainsFunc(c.base.APIKey, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("the key from %s has a line break or a character outside ASCII; copy it again", c.KeySource())
	}
	return nil
}

// isBareVariable is true of $MY_KEY, and not of a key that happens to start with $.
func isBareVariable(key string) bool {
	name, ok := strings.CutPrefix(key, "$")
	return ok && strings.Contains(name, "_") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// KeySource says where p's key comes from, and never what it is.
func (p Provider) KeySource() string {
	switch variable := keyVariable(p.APIKey); {
	case len(p.APIKeyCommand) > 0:
		return "api_key_command"
	case variable != "":
		return variable
	case p.APIKey != "":
		return "the config"
	}
	return ""
}

// KeyVariables names the variables that p's key is read from, be it in api_key or
// in a header.
func (p Provider) KeyVariables() []string {
	names := config.Variables(p.APIKey)
	for header, value := range p.Headers {
		if secret.NamesCredential(header) {
			names = append(names, config.Variables(value)...)
		}
	}
	return names
}

// KeyUnset reports whether p's key is to come from a variable that is not set.
func (s *Set) KeyUnset(p Provider) bool {
	variable := keyVariable(p.APIKey)
	return variable != "" && s.variable(variable) == ""
}

func keyVariable(reference string) string {
	name, ok := strings.CutPrefix(reference, "${")
	if end := strings.IndexAny(name, ":}"); ok && end >= 0 {
		return name[:end]
	}
	return ""
}

func (s *Set) needsCommand(p Provider) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(p.APIKeyCommand) > 0 && s.keys[strings.Join(p.APIKeyCommand, "\x00")] == ""
}

// commandKey runs each command once, and one at a time, since it may ask for a passphrase.
func (c *Connection) commandKey(ctx context.Context) (key string, err error) {
	args := make([]string, len(c.APIKeyCommand))
	for i, arg := range c.APIKeyCommand {
		if args[i], err = c.expand("api_key_command", files.ExpandHome(arg)); err != nil {
			return "", err
		}
	}
	s, id := c.set, strings.Join(c.APIKeyCommand, "\x00")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keys[id] == "" {
		if key, err = s.runKeyCommand(ctx, args); err != nil {
			return "", fmt.Errorf("api_key_command %s: %w", c.APIKeyCommand[0], cmp.Or(ctx.Err(), err))
		}
		if s.keys == nil {
			s.keys = map[string]string{}
		}
		s.keys[id] = key
	}
	return s.keys[id], nil
}

// runKeyCommand returns the first line printed, where password managers put the
// secret. Unlike a tool's process, this one is the user's own helper: it needs their
// environment and terminal, and may leave an agent running. So proc does not start it.
func (s *Set) runKeyCommand(ctx context.Context, args []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, keyCommandTimeout, fmt.Errorf("no key after %v", keyCommandTimeout))
	defer cancel()
	stdout, stderr := &head{stop: cancel}, &head{stop: func() {}}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.environWithoutKeys(), stdout, stderr, 200*time.Millisecond
	if _, err := os.Stat(s.Dir); err == nil {
		cmd.Dir = s.Dir
	}
	if s.Terminal != nil {
		if in, out := s.Terminal(); out != nil {
			cmd.Stdin, cmd.Stderr = in, out
		}
	}
	err := cmd.Run()
	printed, _ := text.Decode(stdout.data)
	key, _, _ := strings.Cut(strings.TrimSpace(printed), "\n")
	key = strings.TrimSpace(key)
	switch {
	case len(stdout.data) > maxKeyOutput:
		return "", fmt.Errorf("its output is %w of %s", files.ErrTooLarge, text.Size(maxKeyOutput))
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("no such program in PATH; write the program and each argument as its own item, as in [pass, show, my_llm]")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", errors.New(strings.TrimSuffix(fmt.Sprintf("%v: %s", err, text.Line(text.Redact(string(stderr.data), key), 300)), ": "))
	case key == "":
		return "", errors.New("it printed no key")
	}
	return key, nil
}

func (s *Set) environWithoutKeys() []string {
	keys := s.keyVariables()
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name != "" && slices.Contains(keys, name)
	})
}

// A head keeps the start of a command's output, and calls stop past the limit.
type head struct {
	data []byte
	stop func()
}

func (h *head) Write(p []byte) (int, error) {
	if len(h.data) <= maxKeyOutput {
		h.data = append(h.data, p...)
	}
	if len(h.data) > maxKeyOutput {
		h.stop()
	}
	return len(p), nil
}
