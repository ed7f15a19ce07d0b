package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// setKinds takes the first type of a list, and mentions the others.
func (s *shape) setKinds(listed []string) {
	kinds := realKinds(listed)
	switch {
	case len(kinds) > 1:
		s.notes = append(s.notes, "May also be: "+strings.Join(kinds[1:], ", ")+".")
		fallthrough
	case len(kinds) == 1:
		s.kind = kinds[0]
	case slices.Contains(listed, "null"):
		s.kind = "null"
	}
}

// realKinds drops null, since a model can leave an argument out instead, and
// integer beside number.
func realKinds(kinds []string) []string {
	fractions := slices.Contains(kinds, "number")
	return unique(slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool {
		return kind == "" || kind == "null" || kind == "integer" && fractions
	}), itself)
}

// include makes s say all that the parts say. Where they differ, s wins.
func (s *shape) include(parts []*shape) {
	for _, part := range parts {
		s.kind, s.description = cmp.Or(s.kind, part.kind), cmp.Or(s.description, part.description)
		s.items, s.others = cmp.Or(s.items, part.items), cmp.Or(s.others, part.others)
		s.notes, s.required = append(s.notes, part.notes...), append(s.required, part.required...)
		s.limits = unique(append(s.limits, part.limits...), func(l limit) string { return l.name })
		if s.enum == nil {
			s.enum = part.enum
		}
		for _, name := range part.names {
			if own := s.properties[name]; own != nil {
				own.include([]*shape{part.properties[name]})
			} else {
				s.setProperty(name, part.properties[name])
			}
		}
	}
}

// either returns one shape for a union: its branches of the first type, merged.
func either(branches []*shape) *shape {
	s := new(shape)
	var kinds []string
	for _, b := range branches {
		kinds = append(kinds, b.kind)
	}
	s.setKinds(kinds)
	branches = slices.DeleteFunc(branches, func(b *shape) bool {
		return b.kind != s.kind && b.kind != "" && (b.kind != "integer" || s.kind != "number")
	})
	if len(branches) == 1 {
		branches[0].notes = append(branches[0].notes, s.notes...)
		return branches[0]
	}
	if len(branches) > 1 {
		tag, cases := describeCases(branches)
		s.mergeValues(branches)
		s.mergeProperties(branches)
		if tag != "" {
			s.properties[tag].notes = append(s.properties[tag].notes, cases)
			s.description = ""
		} else if cases != "" {
			s.notes = append(s.notes, cases)
		}
	}
	return s
}

// mergeValues allows the values that any branch allows.
func (s *shape) mergeValues(branches []*shape) {
	var items, others []*shape
	var meanings []string
	s.limits = slices.Clone(branches[0].limits)
	for _, b := range branches {
		s.description = cmp.Or(s.description, b.description)
		s.enum, s.notes = append(s.enum, b.enum...), append(s.notes, b.notes...)
		s.limits = slices.DeleteFunc(s.limits, func(l limit) bool { return !slices.Contains(b.limits, l) })
		if len(b.enum) == 1 && b.description != "" {
			meanings = append(meanings, b.enum[0].String()+": "+b.description)
		}
		if b.items != nil {
			items = append(items, b.items)
		}
		if b.others != nil {
			others = append(others, b.others)
		}
	}
	if slices.ContainsFunc(branches, func(b *shape) bool { return b.enum == nil }) {
		s.enum = nil
	} else if slices.ContainsFunc(branches, func(b *shape) bool { return b.description != s.description }) && len(meanings) > 0 {
		s.description, s.notes = "", append(s.notes, strings.Join(meanings, "\n"))
	}
	if items != nil {
		s.items = either(items)
	}
	if others != nil {
		s.others = either(others)
	}
}

// mergeProperties offers every branch's properties, and requires those that all do.
func (s *shape) mergeProperties(branches []*shape) {
	versions, needed := map[string][]*shape{}, map[string]int{}
	var names []string
	for _, b := range branches {
		names = append(names, b.names...)
		for _, name := range b.names {
			versions[name] = append(versions[name], b.properties[name])
		}
		for _, name := range unique(b.required, itself) {
			if needed[name]++; needed[name] == len(branches) {
				s.required = append(s.required, name)
			}
		}
	}
	for _, name := range unique(names, itself) {
		s.setProperty(name, either(versions[name]))
	}
}

// describeCases says which properties go together in a union of objects. Its tag
// is the property, such as "action", that has one value in each branch.
func describeCases(branches []*shape) (tag, cases string) {
	for _, name := range branches[0].names {
		untagged := func(b *shape) bool { return b.properties[name] == nil || len(b.properties[name].enum) != 1 }
		if !slices.ContainsFunc(branches, untagged) && slices.ContainsFunc(branches, func(b *shape) bool {
			return b.properties[name].enum[0].Raw != branches[0].properties[name].enum[0].Raw
		}) {
			tag = name
			break
		}
	}
	var lines []string
	for _, b := range branches {
		required := slices.DeleteFunc(unique(b.required, itself), func(name string) bool { return name == tag })
		if tag == "" {
			lines = append(lines, strings.Join(required, " and "))
			continue
		}
		arguments, needed := required, setOf(b.required)
		for _, name := range b.names {
			if name != tag && !needed[name] {
				arguments = append(arguments, name+"?")
			}
		}
		line := b.properties[tag].enum[0].String() + "(" + strings.Join(arguments, ", ") + ")"
		if b.description != "" {
			line += ": " + b.description
		}
		lines = append(lines, line)
	}
	switch lines = unique(lines, itself); {
	case tag != "":
		return tag, "Each value takes these arguments (? is optional):\n" + strings.Join(lines, "\n")
	case len(lines) > 1 && !slices.Contains(lines, ""):
		return "", "Give " + strings.Join(lines, ", or ") + "."
	}
	return "", ""
}

// unique returns the first item for each key, in order.
func unique[T any](items []T, key func(T) string) []T {
	var kept []T
	seen := map[string]bool{}
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k], kept = true, append(kept, item)
		}
	}
	return kept
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

func itself(s string) string { return s }

func rawJSON(value gjson.Result) string { return value.Raw }
