package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/goagent/go-agent/internal/cache"
	"github.com/goagent/go-agent/internal/proc"
	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

const (
	freshFor = 24 * time.Hour
	keptFor  = 7 * freshFor

	maxTools     = 50_000
	maxListBytes = 64 << 20
)

// A list is a server's tools at one time.
type list struct {
	specs   []spec
	fetched time.Time
}

// A spec is a tool as its server names and describes it.
type spec struct {
	name, description, schema string
	readOnly                  bool
}

// tools converts the known list. The caller holds listMu.
func (c *Client) tools() []tools.Tool {
	s := c.server
	specs := slices.DeleteFunc(slices.Clone(c.list.specs), func(t spec) bool {
		return len(s.Include) > 0 && !tools.Match(s.Include, t.name) || tools.Match(s.Exclude, t.name)
	})
	converted, source := make([]tools.Tool, len(specs)), "MCP server "+s.Name
	for i, name := range names(Prefix(s.Name), specs, c.options.Taken) {
		t := &specs[i]
		converted[i] = tools.Tool{
			Name: name, Description: t.description, Schema: json.RawMessage(t.schema), Source: source,
			NeedsApproval: tools.Always, ReadOnly: t.readOnly,
			Timeout: s.StartTimeout + s.Timeout + 5*time.Second, // a backstop: call keeps each limit itself
			Func: func(ctx context.Context, args json.RawMessage) (tools.Output, error) {
				return c.call(ctx, t.name, args)
			},
		}
	}
	return converted
}

// fetchList reads every page, and tells the cache and the watcher of a change.
func (c *Client) fetchList(ctx context.Context, session *sdk.ClientSession) error {
	fetched := &list{fetched: time.Now()}
	seen, size := map[string]bool{}, 0
	for cursor := ""; ; {
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
			break // it has only prompts or resources
		}
		if err != nil {
			return err
		}
		for _, t := range page.Tools {
			if s := c.newSpec(t); s.name != "" && !strings.Contains(s.name, separator) && !seen[s.name] {
				fetched.specs, seen[s.name] = append(fetched.specs, s), true
				size += len(s.name) + len(s.description) + len(s.schema)
			}
		}
		if len(seen) > maxTools || size > maxListBytes {
			return fmt.Errorf("its list passes the limit of %d tools or %s", maxTools, text.Size(maxListBytes))
		}
		if page.NextCursor == "" || page.NextCursor == cursor {
			break
		}
		cursor = page.NextCursor
	}

	c.listMu.Lock()
	defer c.listMu.Unlock()
	changed := c.list == nil || !slices.Equal(c.list.specs, fetched.specs)
	if changed || time.Since(c.list.fetched) > time.Hour {
		c.list = fetched
		c.saveList()
	}
	if changed && c.watcher != nil {
		c.watcher(c.tools())
	}
	return nil
}

func (c *Client) newSpec(t *sdk.Tool) spec {
	s := spec{
		name:        t.Name,
		description: text.Clean(c.scrub(cmp.Or(t.Description, t.Title))),
		schema:      c.scrub(verbatim(t.InputSchema)),
		readOnly:    t.Annotations != nil && t.Annotations.ReadOnlyHint,
	}
	if !isASCII(s.name) { // models and searches would otherwise never see it
		s.description = text.Clean(s.name) + ": " + s.description
	}
	if !strings.HasPrefix(s.schema, "{") || !gjson.Valid(s.schema) {
		s.schema = `{"type":"object"}`
	}
	return s
}

// A cached list is fields with a separator between them: a stamp, the time, and
// four for each tool. JSON would take ten times as long to read, at every start.
const (
	listFormat = "tools 1"
	separator  = "\x00"
)

func (c *Client) saveList() {
	if c.options.CacheDir == "" {
		return
	}
	fields := []string{c.stamp, c.list.fetched.Format(time.RFC3339)}
	for _, s := range c.list.specs {
		fields = append(fields, s.name, s.description, s.schema, strconv.FormatBool(s.readOnly))
	}
	(&cache.Cache{Dir: c.options.CacheDir}).Put(c.server.key(), []byte(strings.Join(fields, separator)), keptFor)
}

func (c *Client) loadList() *list {
	data, _ := (&cache.Cache{Dir: c.options.CacheDir}).Get(c.server.key())
	fields := strings.Split(string(data), separator)
	if len(fields)%4 != 2 || fields[0] != c.stamp {
		return nil
	}
	l := &list{specs: make([]spec, 0, len(fields)/4)}
	l.fetched, _ = time.Parse(time.RFC3339, fields[1]) // if not, it is as old as can be
	for f := range slices.Chunk(fields[2:], 4) {
		l.specs = append(l.specs, spec{f[0], f[1], f[2], f[3] == "true"})
	}
	return l
}

// key holds every setting that may change what the server lists.
func (s Server) key() string {
	return fmt.Sprintf("%s %q", listFormat, []any{s.Command, s.Dir, s.Env, s.URL, s.Headers})
}

// stamp changes when the program, or a file that it is given, is edited or upgraded.
func (s Server) stamp() string {
	program, err := proc.Command{Args: s.Command, Dir: s.Dir, Env: s.Env}.LookPath()
	if err != nil {
		return ""
	}
	var stamp strings.Builder
	for _, path := range append([]string{program}, s.Command[1:]...) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.Dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(&stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
