package schema

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Simplify returns the schema of a tool's arguments in a form that providers
// take: an object with no references, unions or type lists, whose properties keep
// their order. What that form cannot say goes into descriptions. It is for the
// model's eyes only, and arguments are still checked against the original.
func Simplify(original json.RawMessage) json.RawMessage { return simplify(original, false) }

// Bare is [Simplify] for providers that know only type, description, properties,
// required, enum and items, and want a type everywhere.
func Bare(original json.RawMessage) json.RawMessage { return simplify(original, true) }

// simplify leaves out the deepest levels of a schema whose references multiply,
// so that time and output stay in proportion to the input.
func simplify(original []byte, bare bool) []byte {
	if json.Valid(original) {
		r := reader{root: gjson.ParseBytes(original), members: map[string]map[string]gjson.Result{}}
		for _, r.maxDepth = range []int{16, 8, 5, 3, 2, 1} {
			r.budget = 1<<20 + 32*len(original)
			root := r.read(r.root, 0)
			if r.budget < 0 {
				continue
			}
			root.kind, root.enum, root.limits, root.others = "object", nil, nil, nil
			if out := root.write(nil, bare, true); len(out) <= 32<<10+4*len(original) {
				return out
			}
		}
	}
	return []byte(`{"type":"object","properties":{}}`)
}

// A shape is a schema with one type, and nothing left to look up.
type shape struct {
	kind        string // empty for any value
	description string
	notes       []string // sentences for what the keywords cannot say
	enum        []gjson.Result
	limits      []limit
	names       []string // of the properties, in order
	properties  map[string]*shape
	required    []string
	items       *shape
	others      *shape // additionalProperties
}

// A limit is a keyword that is passed on as it stands.
type limit struct{ name, value string }

// A reader turns one schema into shapes.
type reader struct {
	root     gjson.Result
	members  map[string]map[string]gjson.Result // by reference, so that each is scanned once
	within   []string                           // the references being read
	open     int                                // the schemas being read
	maxDepth int                                // of properties and items
	budget   int                                // bytes left to read
}

func (r *reader) read(node gjson.Result, depth int) *shape {
	const perNode, perLevel = 64, 5 // a level may take a union, a reference and so on
	s := new(shape)
	if r.budget -= perNode + len(node.Raw); r.budget < 0 || r.open > perLevel*r.maxDepth || !node.IsObject() {
		return s
	}
	r.open++
	defer func() { r.open-- }()
	var kinds []string
	var parts []*shape // that the value must also fit
	for key, value := range node.All() {
		switch name := key.Str; name {
		case "type":
			for _, kind := range value.Array() {
				kinds = append(kinds, knownKind(kind.Str))
			}
		case "description":
			s.description = value.Str
		case "const":
			s.enum = []gjson.Result{value}
		case "enum":
			s.enum = value.Array()
		case "required":
			for _, name := range value.Array() {
				s.required = append(s.required, name.Str)
			}
		case "properties", "items", "prefixItems", "additionalProperties":
			r.readChildren(s, name, value, depth+1)
		case "$ref":
			parts = append(parts, r.follow(value.Str, depth))
		case "allOf":
			parts = append(parts, r.readAll(value, depth)...)
		case "anyOf", "oneOf":
			parts = append(parts, either(r.readAll(value, depth)))
		default:
			if isLimit(name, value) {
				s.limits = append(s.limits, limit{name, value.Get("@ugly").Raw})
			}
		}
	}
	s.setKinds(kinds)
	s.include(parts)
	s.kind = cmp.Or(s.kind, s.impliedKind())
	return s
}

func (r *reader) readAll(list gjson.Result, depth int) []*shape {
	var shapes []*shape
	for _, node := range list.Array() {
		shapes = append(shapes, r.read(node, depth))
	}
	return shapes
}

func (r *reader) readChildren(s *shape, keyword string, value gjson.Result, depth int) {
	switch {
	case depth > r.maxDepth && keyword == "properties":
		s.kind = "object"
	case depth > r.maxDepth || value.Type != gjson.JSON:
	case keyword == "properties":
		for name, property := range value.All() {
			if property.Type != gjson.False && value.IsObject() {
				s.setProperty(name.Str, r.read(property, depth))
			}
		}
	case keyword == "additionalProperties":
		s.others = r.read(value, depth)
	default: // one schema, or a tuple's
		s.items = either(r.readAll(value, depth))
	}
}

// follow reads what a reference points to. A recursive one is unfolded once.
func (r *reader) follow(ref string, depth int) *shape {
	ref, _ = url.PathUnescape(ref)
	target := r.lookUp(ref)
	if n := slices.Index(r.within, ref); n >= 0 && slices.Contains(r.within[n+1:], ref) || ref == "#" && slices.Contains(r.within, ref) {
		r.budget -= len(target.Raw)
		return &shape{kind: cmp.Or(knownKind(target.Get("type").Str), "object"), notes: []string{"Nests in the same way."}}
	}
	r.within = append(r.within, ref)
	defer func() { r.within = r.within[:len(r.within)-1] }()
	return r.read(target, depth)
}

func (r *reader) lookUp(ref string) gjson.Result {
	const maxSteps = 64
	cut := strings.LastIndexByte(ref, '/')
	if ref == "#" {
		return r.root
	} else if cut < 0 || strings.Count(ref, "/") > maxSteps {
		return gjson.Result{}
	}
	parent := ref[:cut]
	if r.members[parent] == nil {
		members := map[string]gjson.Result{}
		for key, value := range r.lookUp(parent).All() {
			members[strings.ReplaceAll(strings.ReplaceAll(key.String(), "~", "~0"), "/", "~1")] = value
		}
		r.members[parent] = members
	}
	return r.members[parent][ref[cut+1:]]
}

func isLimit(name string, value gjson.Result) bool {
	switch name {
	case "default":
		return value.Type != gjson.Null
	case "format", "pattern":
		return value.Type == gjson.String
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems":
		return value.Type == gjson.Number
	}
	return false
}

func knownKind(kind string) string {
	if slices.Contains(jsonTypes, kind) {
		return kind
	}
	return ""
}

func (s *shape) setProperty(name string, property *shape) {
	if s.properties == nil {
		s.properties = map[string]*shape{}
	}
	if s.properties[name] == nil {
		s.names = append(s.names, name)
	}
	s.properties[name] = property
}

// impliedKind returns the type that the other keywords point to, if they do.
func (s *shape) impliedKind() string {
	switch {
	case len(s.names) > 0 || s.others != nil:
		return "object"
	case s.items != nil:
		return "array"
	}
	var kinds []string
	for _, value := range s.enum {
		kinds = append(kinds, kindOf(value))
	}
	if kinds = realKinds(kinds); len(kinds) > 0 {
		return kinds[0]
	} else if len(s.enum) > 0 {
		return "null"
	}
	return ""
}

func kindOf(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return "string"
	case value.Type == gjson.Number && strings.ContainsAny(value.Raw, ".eE"):
		return "number"
	case value.Type == gjson.Number:
		return "integer"
	case value.IsBool():
		return "boolean"
	case value.IsArray():
		return "array"
	case value.IsObject():
		return "object"
	}
	return "null"
}
