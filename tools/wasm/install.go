package wasm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/files"
	"github.com/goagent/go-agent/internal/schema"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
	"github.com/goagent/go-agent/tools/wasm/internal/worker"
)

const (
	maxCode        = 64 << 20
	maxSchema      = 256 << 10
	maxDescription = 4096 // the rest is cut
)

// A Source says where a tool comes from.
type Source struct {
	// File is the .wasm file.
	File string
	// Name replaces the file's stem as the tool's name.
	Name string
	// Capabilities is the capabilities file. By default it is STEM.capabilities.json
	// or capabilities.json, beside File or at the root of its crate.
	Capabilities string
}

// A Candidate is a tool that has been checked and can be installed. Its fields are
// for showing to the user.
type Candidate struct {
	Name, Description string
	// Capabilities is the file that was read. With none, nothing is granted.
	Capabilities string
	Grants       []Grant
	// Unsupported names what the file asks for and the sandbox never grants.
	Unsupported []string
	// Update says that a tool of this name is installed.
	Update bool

	record record
	code   []byte
}

// NeedsConsent reports whether the tool is new, or asks for more than it has.
func (c *Candidate) NeedsConsent() bool {
	return !c.Update || slices.ContainsFunc(c.Grants, func(g Grant) bool { return g.New })
}

// Inspect compiles a tool and asks it for its description and schema, with
// nothing granted. It refuses a file that could not run.
func (s *Store) Inspect(ctx context.Context, from Source) (*Candidate, error) {
	code, err := files.Read(from.File, maxCode)
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(filepath.Base(from.File), filepath.Ext(from.File))
	c := &Candidate{Name: cmp.Or(from.Name, stem), Capabilities: from.Capabilities, code: code}
	if err := tools.CheckName(c.Name); err != nil {
		return nil, fmt.Errorf("%w; choose another with --name", err)
	}
	if c.Capabilities == "" {
		c.Capabilities = findCapabilities(from.File, stem, c.Name)
	}
	asked, err := readCapabilities(c.Capabilities)
	if err != nil {
		return nil, err
	}
	old, err := s.read(c.Name)
	if c.Update = err == nil; !c.Update && old.Name != "" {
		return nil, fmt.Errorf("the name %s differs only in case from %s, which is installed; choose another with --name", c.Name, old.Name)
	}
	settings, err := s.settings(c.Name)
	if err != nil {
		return nil, fmt.Errorf("cannot install %s: %w", from.File, err)
	}
	sum := sha256.Sum256(code)
	c.record = record{
		Version: recordVersion, Name: c.Name, ID: cmp.Or(old.ID, rand.Text()), SHA256: hex.EncodeToString(sum[:]),
		Grants: asked.grants, Hints: asked.hints,
	}
	if err := s.describe(ctx, from.File, &c.record, settings); err != nil {
		if c.record.SHA256 != old.SHA256 {
			_ = os.RemoveAll(s.cacheDir(c.record))
		}
		return nil, fmt.Errorf("cannot install %s: %w", from.File, err)
	}
	c.record.Description = strings.TrimSpace(text.Clean(text.Head(cmp.Or(asked.description, c.record.Description), maxDescription)))
	c.Description, c.Grants, c.Unsupported = c.record.Description, asked.grants.describe(old.Grants, settings.PrivateHosts), asked.unsupported
	return c, nil
}

// describe fills in what the tool says of itself.
func (s *Store) describe(ctx context.Context, file string, r *record, settings Settings) error {
	limits := Settings{MemoryMiB: settings.MemoryMiB, Timeout: settings.Timeout, MaxRequests: settings.MaxRequests}
	powerless := &call{sandbox: newSandbox(s, record{Name: r.Name, SHA256: r.SHA256}, limits)}
	reply, err := powerless.run(ctx, file, worker.Message{Kind: worker.Describe})
	if err != nil {
		return err
	}
	if len(reply.Body) > maxSchema {
		return fmt.Errorf("its schema passes the limit of %s", text.Size(maxSchema))
	}
	var compact bytes.Buffer
	if json.Compact(&compact, bytes.ToValidUTF8(reply.Body, []byte("\uFFFD"))) != nil || !gjson.ParseBytes(reply.Body).IsObject() {
		return errors.New("its schema is not a JSON object")
	}
	r.Description, r.schema = reply.Text, hoistDefinitions(compact.Bytes())
	_, err = schema.Compile(r.schema)
	return err
}

// Install adds the tool, or replaces the one of its name and keeps its secrets.
func (s *Store) Install(c *Candidate) error {
	r := c.record
	_, unreadable := s.read(r.Name)
	if err := files.Write(s.codeFile(r), c.code); err != nil {
		return err
	}
	if err := s.write(r); err != nil {
		return err
	}
	s.removeCode(r.Name, s.codeFile(r))
	if unreadable != nil && !errors.Is(unreadable, ErrNotInstalled) {
		return s.removeLostSecrets(r.Name)
	}
	return nil
}

func readCapabilities(file string) (capabilities, error) {
	if file == "" {
		return parseCapabilities("{}")
	}
	source, err := files.ReadText(file, maxCapabilities)
	if err != nil {
		return capabilities{}, err
	}
	c, err := parseCapabilities(source)
	if err != nil {
		return c, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}

// findCapabilities looks beside the file, and then in the crate that it was built in.
func findCapabilities(file, stem, name string) string {
	const depth = 3 // target/TRIPLE/release
	dir := filepath.Dir(file)
	folders := []string{dir}
	for range depth {
		dir = filepath.Join(dir, "..")
		if _, err := os.Stat(filepath.Join(dir, "Cargo.toml")); err == nil {
			folders = append(folders, dir)
			break
		}
	}
	// Cargo builds the crate my-tool as my_tool.wasm.
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "-", "_") }
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, prefix := range []string{stem + ".", name + ".", ""} {
			for _, entry := range entries {
				if fold(entry.Name()) == fold(prefix)+"capabilities.json" {
					return filepath.Join(folder, entry.Name())
				}
			}
		}
	}
	return ""
}
