package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// A document is a config's text with the place of each token. Edits splice the
// text, because printing a syntax tree again loses the author's layout.
type document struct {
	file, source string
	root         ast.Node
	tree         *node
	spans        []span // of the content, without comments
	index        map[tokenID]int
}

type span struct {
	from, to int
	comma    bool
}

type tokenID struct {
	token.Position
	token.Type
}

func newDocument(file, source string) (*document, error) {
	root, err := parse(source, true)
	var tree *node
	if err == nil {
		tree, err = resolve(root, true)
	}
	if err == nil {
		err = tree.fill(new(Config), true)
	}
	if err != nil {
		return nil, locate(file, source, err)
	}
	d := &document{file: file, source: source, root: root, tree: tree, index: map[tokenID]int{}}
	// The lexer's offsets drift after escapes and tabs, so look for each token in turn.
	quoted := regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`)
	at := 0
	for _, t := range lexer.Tokenize(source) {
		words := strings.Fields(t.Origin)
		if t.Type == token.DoubleQuoteType || t.Type == token.SingleQuoteType {
			words = []string{quoted.FindString(source[at:])}
		}
		from := len(source)
		for _, word := range words {
			if i := strings.Index(source[at:], word); i >= 0 {
				from, at = min(from, at+i), at+i+len(word)
			}
		}
		if from < at && t.Type != token.CommentType && t.Type != token.DocumentHeaderType && t.Type != token.DocumentEndType {
			d.index[tokenID{*t.Position, t.Type}] = len(d.spans)
			d.spans = append(d.spans, span{from, at, t.Type == token.CollectEntryType})
		}
	}
	return d, nil
}

// place returns a token's index in spans.
func (d *document) place(t *token.Token) int { return d.index[tokenID{*t.Position, t.Type}] }

// An entry is one key and value of a mapping.
type entry struct {
	*ast.MappingValueNode
	first, last int  // its tokens, in spans
	flow        bool // it is inside { }
}

// entries lists the mapping at value, which ends with the token at last.
func (d *document) entries(value ast.Node, last int) (*ast.MappingNode, []entry) {
	if anchor, ok := value.(*ast.AnchorNode); ok {
		value = anchor.Value
	}
	mapping, ok := value.(*ast.MappingNode)
	if !ok {
		return nil, nil
	}
	if mapping.IsFlowStyle {
		last = d.place(mapping.End) - 1
	}
	list := make([]entry, len(mapping.Values))
	for i, pair := range slices.Backward(mapping.Values) {
		if d.spans[last].comma {
			last--
		}
		list[i] = entry{pair, d.place(pair.Key.GetToken()), last, mapping.IsFlowStyle}
		last = max(0, list[i].first-1)
	}
	return mapping, list
}

// find follows keys as far as they exist. It returns the last entry reached, the
// keys that remain, and the mapping in which the first of them is missing.
func (d *document) find(keys []string) (at entry, rest []string, in *ast.MappingNode, siblings []entry) {
	in, siblings = d.entries(d.root, len(d.spans)-1)
	for ; len(keys) > 0; keys = keys[1:] {
		// Filling a Config gave each key's token its usual spelling.
		i := slices.IndexFunc(siblings, func(e entry) bool { return e.Key.GetToken().Value == keys[0] })
		if i < 0 {
			break
		}
		at = siblings[i]
		in, siblings = d.entries(at.Value, at.last)
	}
	return at, keys, in, siblings
}

// set returns the text with value under keys.
func (d *document) set(keys []string, value any, quoted bool) (string, error) {
	at, rest, in, siblings := d.find(keys)
	for _, key := range slices.Backward(rest) {
		value = yaml.MapSlice{{Key: key, Value: value}}
	}
	if at.MappingValueNode != nil && (len(rest) == 0 || len(siblings) == 0) {
		return d.replace(at, value, quoted)
	}
	if in != nil && in.IsFlowStyle {
		pair, err := d.render(value, true)
		pair, to := strings.TrimSuffix(strings.TrimPrefix(pair, "{"), "}"), d.spans[d.place(in.Start)].to
		if len(siblings) > 0 {
			last := siblings[len(siblings)-1]
			to = d.spans[last.last].to
			if indent, starts := d.indent(last); starts {
				pair = ",\n" + indent + pair
			} else {
				pair = ", " + pair
			}
		}
		return d.source[:to] + pair + d.source[to:], err
	}
	lines, err := d.render(value, quoted)
	if quoted {
		lines = strings.TrimSuffix(strings.TrimPrefix(lines, "{"), "}")
	}
	indent, to := "", len(d.source)
	if len(siblings) > 0 {
		last := siblings[len(siblings)-1]
		indent, _ = d.indent(last)
		to = d.blockEnd(last)
	}
	head := d.source[:to]
	if head != "" && !strings.HasSuffix(head, "\n") {
		head += "\n"
	}
	return head + indent + strings.ReplaceAll(lines, "\n", "\n"+indent) + "\n" + d.source[to:], err
}

// replace gives an entry a new value. A comment after it stays on the key's line.
func (d *document) replace(e entry, value any, quoted bool) (string, error) {
	from, to := d.spans[d.place(e.Start)].to, d.spans[e.last].to
	if quoted || e.flow {
		written, err := d.render(value, true)
		return d.source[:from] + " " + written + d.source[to:], err
	}
	written, err := d.render(map[string]any{"_": value}, false)
	indent, _ := d.indent(e)
	first, more, several := strings.Cut(strings.TrimPrefix(written, "_:"), "\n")
	if several {
		more = strings.ReplaceAll("\n"+more, "\n", "\n"+indent)
	}
	eol := d.lineEnd(to)
	return d.source[:from] + first + d.source[to:eol] + more + d.source[eol:], err
}

// delete returns the text without the entry under keys.
func (d *document) delete(keys []string) (string, bool) {
	e, rest, _, _ := d.find(keys)
	if len(rest) > 0 {
		return "", false
	}
	indent, starts := d.indent(e)
	head, tail := d.source[:d.spans[e.first].from], d.source[d.spans[e.last].to:]
	if !e.flow {
		return strings.TrimSuffix(head, indent) + d.source[min(d.lineEnd(d.spans[e.last].to)+1, len(d.source)):], true
	}
	if next := d.spans[e.last+1]; next.comma {
		tail = strings.TrimLeft(d.source[next.to:], " ")
	} else if previous := d.spans[e.first-1]; previous.comma {
		head = head[:previous.from] + head[previous.to:]
		if !starts {
			head = strings.TrimRight(head, " ")
		}
	}
	if starts && strings.HasPrefix(tail, "\n") {
		head, tail = strings.TrimSuffix(head, indent), tail[1:]
	}
	return head + tail, true
}

// indent returns the blanks that open an entry's line, and whether the key follows them.
func (d *document) indent(e entry) (indent string, starts bool) {
	head := d.source[:d.spans[e.first].from]
	head = head[strings.LastIndexByte(head, '\n')+1:]
	rest := strings.TrimLeft(head, " \t")
	return head[:len(head)-len(rest)], rest == ""
}

func (d *document) lineEnd(from int) int {
	line, _, _ := strings.Cut(d.source[from:], "\n")
	return from + len(line)
}

// blockEnd is the start of the line after an entry and the comments indented under it.
func (d *document) blockEnd(e entry) int {
	indent, _ := d.indent(e)
	to := d.lineEnd(d.spans[e.last].to)
	for strings.HasPrefix(d.source[to:], "\n"+indent+" ") {
		to = d.lineEnd(to + 1)
	}
	return min(to+1, len(d.source))
}

// render writes value as YAML with the file's indentation or, quoted, as JSON.
func (d *document) render(value any, quoted bool) (string, error) {
	options := []yaml.EncodeOption{yaml.JSON()}
	if !quoted {
		step := 0
		_, top := d.entries(d.root, len(d.spans)-1)
		for _, e := range top {
			if _, inner := d.entries(e.Value, e.last); len(inner) > 0 && !inner[0].flow {
				outer, _ := d.indent(e)
				indent, _ := d.indent(inner[0])
				step = cmp.Or(step, len(indent)-len(outer))
			}
		}
		options = []yaml.EncodeOption{yaml.Indent(cmp.Or(step, 2)), yaml.IndentSequence(true)}
	}
	written, err := yaml.MarshalWithOptions(value, options...)
	return strings.TrimSuffix(string(written), "\n"), err
}
