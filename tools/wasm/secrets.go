package wasm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/text"
)

// The length of a secret, in bytes. A shorter one could not be masked.
const (
	minSecret = 4
	MaxSecret = 16 << 10
)

// A Secret is one that a tool's capabilities file names.
type Secret struct {
	Name string
	// Hint, if any, is the file's advice on where to get it.
	Hint string
	// Required says that the tool is unavailable without it.
	Required bool
	Set      bool
}

type secretsFile struct {
	Version int               `json:"version"`
	Owner   string            `json:"owner"` // the tool's record, as stores may share a SecretsDir
	Secrets map[string]string `json:"secrets"`
}

// Secrets lists a tool's secrets, without their values.
func (s *Store) Secrets(tool string) ([]Secret, error) {
	r, err := s.read(tool)
	if err != nil {
		return nil, err
	}
	values, err := s.loadSecrets(r)
	return r.secrets(values), err
}

func (r record) secrets(values map[string]string) []Secret {
	names := slices.AppendSeq(slices.Clone(r.Grants.Secrets), maps.Keys(values))
	slices.Sort(names)
	var list []Secret
	for _, name := range slices.Compact(names) {
		if isSecretName(name) { // and not a pattern
			required := slices.ContainsFunc(r.Grants.Credentials, func(c credential) bool { return c.Secret == name && !c.Optional })
			list = append(list, Secret{Name: name, Hint: r.Hints[name], Required: required, Set: values[name] != ""})
		}
	}
	return list
}

// checkedSecrets returns the tool's secrets, or an error if it lacks a required one.
func (b *sandbox) checkedSecrets() (map[string]string, error) {
	if len(b.Grants.Secrets) == 0 {
		return nil, nil
	}
	values, err := b.store.loadSecrets(b.record)
	if err != nil {
		return nil, err
	}
	for _, c := range b.Grants.Credentials {
		if !c.Optional && values[c.Secret] == "" {
			return nil, fmt.Errorf("it needs a secret; run 'agent tool secret set %s %s'", b.Name, c.Secret)
		}
	}
	return values, nil
}

// SetSecret gives one tool a secret that its capabilities file names. This is the
// only way for a tool to get one: no variable is ever read for it.
func (s *Store) SetSecret(tool, name, value string) error {
	return s.changeSecrets(tool, func(r record, values map[string]string) error {
		switch {
		case len(r.Grants.Secrets) == 0:
			return fmt.Errorf("%s uses no secrets", tool)
		case !isSecretName(name) || !r.Grants.namesSecret(name): // unquoted, as it may be the value by mistake
			return fmt.Errorf("%s has no secret of that name; it has %s", tool, text.Line(strings.Join(r.Grants.Secrets, ", "), 500))
		case len(value) < minSecret || len(value) > MaxSecret || strings.ContainsFunc(value, unicode.IsControl):
			return fmt.Errorf("a secret is one line of %d bytes to %s", minSecret, text.Size(MaxSecret))
		}
		values[name] = value
		return nil
	})
}

// RemoveSecret takes a secret away from a tool.
func (s *Store) RemoveSecret(tool, name string) error {
	return s.changeSecrets(tool, func(_ record, values map[string]string) error {
		if values[name] == "" {
			return fmt.Errorf("%s has no secret of that name set", tool)
		}
		delete(values, name)
		return nil
	})
}

func (s *Store) changeSecrets(tool string, change func(record, map[string]string) error) error {
	if s.SecretsDir == "" {
		return errors.New("the store has no SecretsDir")
	}
	lock, err := lockFolder(s.SecretsDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	r, err := s.read(tool)
	if err != nil {
		return err
	}
	values, err := s.loadSecrets(r)
	if err == nil {
		err = change(r, values)
	}
	if err != nil {
		return err
	}
	return s.saveSecrets(r, values)
}

func (s *Store) secretsFile(r record) string {
	return filepath.Join(s.SecretsDir, r.Name+"."+r.ID+".json")
}

func (s *Store) loadSecrets(r record) (map[string]string, error) {
	values := map[string]string{}
	if s.SecretsDir == "" {
		return values, nil
	}
	data, err := os.ReadFile(s.secretsFile(r))
	if errors.Is(err, fs.ErrNotExist) {
		return values, nil
	} else if err != nil {
		return nil, err
	}
	var file secretsFile
	if json.Unmarshal(data, &file) != nil || file.Version != recordVersion {
		return nil, fmt.Errorf("%s is damaged or from a newer version of this program; delete it and set the secrets again", s.secretsFile(r))
	}
	maps.Copy(values, file.Secrets)
	return values, nil
}

func (s *Store) saveSecrets(r record, values map[string]string) error {
	switch {
	case s.SecretsDir == "":
		return nil
	case len(values) == 0:
		return os.RemoveAll(s.secretsFile(r))
	}
	data, err := json.Marshal(secretsFile{recordVersion, s.owner(r.Name), values})
	if err != nil {
		return err
	}
	return files.Write(s.secretsFile(r), data)
}

func (s *Store) owner(tool string) string {
	path, _ := filepath.Abs(s.recordFile(tool))
	return path
}

// removeLostSecrets deletes the secrets of a tool whose record, and so its ID,
// cannot be read.
func (s *Store) removeLostSecrets(tool string) error {
	for _, file := range glob(s.SecretsDir, tool+".*.json") {
		data, _ := os.ReadFile(file)
		if owner := gjson.GetBytes(data, "owner").Str; owner != "" && owner == s.owner(tool) {
			if err := os.Remove(file); err != nil {
				return err
			}
		}
	}
	return nil
}
