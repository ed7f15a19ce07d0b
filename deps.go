//go:build deps

// Package deps pins the libraries of the design until the code imports them.
package deps

import (
	_ "charm.land/bubbles/v2/textarea"
	_ "charm.land/bubbletea/v2"
	_ "charm.land/lipgloss/v2"
	_ "codeberg.org/readeck/go-readability/v2"
	_ "github.com/JohannesKaufmann/html-to-markdown/v2"
	_ "github.com/PuerkitoBio/goquery"
	_ "github.com/alecthomas/chroma/v3/lexers"
	_ "github.com/charmbracelet/x/vt"
	_ "github.com/creack/pty"
	_ "github.com/gofrs/flock"
	_ "github.com/google/go-cmp/cmp"
	_ "github.com/modelcontextprotocol/go-sdk/mcp"
	_ "github.com/sashabaranov/go-openai"
	_ "github.com/tetratelabs/wazero"
	_ "github.com/tidwall/sjson"
	_ "github.com/yuin/goldmark"
	_ "golang.org/x/sync/errgroup"
	_ "pgregory.net/rapid"
)
