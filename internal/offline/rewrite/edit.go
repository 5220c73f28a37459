package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Value is something to write: a Text, a Mapping or a List.
type Value interface {
	// build returns the value's node, for a collection that is indented by outer, and its JSON value.
	build(s style, outer string) (*node, any)
}

// Text is a string.
type Text string

// A Mapping holds fields in order.
type Mapping []Field

// A List holds mappings.
type List []Mapping

// A Field is a key with its value. It is made by New, or by Object.Cut.
type Field struct {
	name  string
	value Value

	cut      *entry
	cutValue any
}

// New returns a field that the file does not have yet.
func New(name string, value Value) Field { return Field{name: name, value: value} }

// Renamed returns a field that was cut, under another key.
func (f Field) Renamed(name string) Field {
	if f.cut != nil {
		f.cut.key, f.cut.name = strings.Replace(f.cut.key, f.name, name, 1), name
	}
	f.name = name
	return f
}

func (t Text) build(s style, _ string) (*node, any) {
	return &node{value: string(t), text: s.quote(string(t), "")}, string(t)
}

func (m Mapping) build(s style, outer string) (*node, any) {
	if len(m) == 0 {
		return &node{kind: mapping, isFlow: true, head: "{", foot: "}"}, map[string]any{}
	}
	n, value := s.collection(mapping, outer), map[string]any{}
	m.insert(s, n, 0, value)
	return n, value
}

func (l List) build(s style, outer string) (*node, any) {
	if len(l) == 0 {
		return &node{kind: sequence, isFlow: true, head: "[", foot: "]"}, []any{}
	}
	n, values := s.collection(sequence, outer), make([]any, len(l))
	for i, fields := range l {
		e := &entry{lead: s.lead(n.indent, i == 0), value: s.collection(mapping, n.indent)}
		value := map[string]any{}
		if !s.isFlow {
			e.lead, e.value.indent = e.lead+"- ", n.indent+"  "
		}
		fields.insert(s, e.value, 0, value)
		if !s.isFlow {
			e.value.entries[0].lead = ""
		}
		n.entries, values[i] = append(n.entries, e), value
	}
	return n, values
}

// insert puts the fields into a mapping's node at an index, and into its value.
func (m Mapping) insert(s style, into *node, at int, value map[string]any) {
	for i, f := range m {
		e := f.cut
		if value[f.name] = f.cutValue; f.value != nil {
			e = &entry{name: f.name}
			e.value, value[f.name] = f.value.build(s, into.indent)
			e.key = s.key(f.name, e.value)
		}
		if e == nil {
			continue // Cut has reported why.
		}
		if !hasBreak(e.lead) {
			e.lead = s.lead(into.indent, at+i == 0)
			if e.oldIndent != nil {
				e.lead = s.lead(*e.oldIndent, at+i == 0)
			}
		}
		if !s.isFlow && e.value.isFlow && strings.HasSuffix(e.key, ":") {
			e.key += " " // Only a flow mapping may have "key":[1].
		}
		into.entries = slices.Insert(into.entries, min(at+i, len(into.entries)), e)
	}
}

// A place is where a path leads, in the text and in the value.
type place struct {
	node  *node
	outer string // The indent of the collection that holds node.
	value any
}

// find follows a path through aliases and merges. The node is nil if there is nothing at the path.
func (o *Object) find(path fieldpath.Path) place {
	p := place{node: o.root, value: o.want}
	for _, segment := range path {
		e := p.node.field(segment.Key)
		if segment.IsIndex && p.node.kind == sequence && segment.Index < len(p.node.entries) {
			e = p.node.entries[segment.Index]
		}
		if e == nil {
			return place{}
		}
		value, _ := fieldpath.Child(p.value, segment)
		p = place{node: e.value.resolve(), outer: p.node.indent, value: value}
	}
	return p
}

// findMapping returns the mapping at a path, with its value. If there is none, it notes an error for Result.
func (o *Object) findMapping(path fieldpath.Path) (place, map[string]any) {
	p := o.find(path)
	value, _ := p.value.(map[string]any)
	if value == nil {
		o.failf(path, "%s must be an object", path)
		return p, nil
	}
	return p, value
}

func (o *Object) failf(at fieldpath.Path, format string, args ...any) {
	if o.file.err == nil {
		o.file.err = o.errorf(at, format, args...)
	}
}

// Has reports whether there is a field or an item at a path, after the changes so far.
func (o *Object) Has(path fieldpath.Path) bool { return o.find(path).node != nil }

// Keys returns the fields that are written in the mapping at a path, in their order.
func (o *Object) Keys(path fieldpath.Path) []string {
	var keys []string
	if n := o.find(path).node; n != nil && n.kind == mapping {
		for _, e := range n.entries {
			keys = append(keys, e.name)
		}
	}
	return keys
}

// Set gives a field a Text, an empty Mapping or an empty List. It keeps the old value's quotes, anchor and comment. If there
// is no such field, it adds one after the field named after, or first if after is "".
func (o *Object) Set(path fieldpath.Path, value Value, after string) {
	parentPath, name := path[:len(path)-1], path[len(path)-1].Key
	parent, object := o.findMapping(parentPath)
	if object == nil {
		return
	}
	if _, exists := object[name]; !exists && parent.node.index(name) < 0 {
		o.Insert(parentPath, after, New(name, value))
		return
	}
	e, s := parent.node.field(name), o.styleOf(parent)
	old := *e.value
	var replacement *node
	replacement, object[name] = value.build(s, parent.node.indent)
	if text, ok := value.(Text); ok {
		replacement.text = s.quote(string(text), old.text)
	}
	if old.kind == scalar {
		replacement.head = old.head + replacement.head
	}
	if old.text == "" && strings.HasSuffix(e.key, ":") {
		e.key += " "
	}
	*e.value = *replacement
}

// Insert adds fields to the mapping at a path, after the field named after, or first if after is "".
func (o *Object) Insert(path fieldpath.Path, after string, fields ...Field) {
	p, object := o.findMapping(path)
	if object == nil {
		return
	}
	s := o.styleOf(p)
	at := p.node.index(after) + 1
	// A "<<" key overwrites the fields above it.
	for i, e := range p.node.entries {
		if e.isMerge {
			at = max(at, i+1)
		}
	}
	Mapping(fields).insert(s, p.node, at, object)
	if entries := p.node.entries; at == 0 && len(entries) > len(fields) && !hasBreak(entries[len(fields)].lead) {
		// The new field takes the old first one's place after the dash or the bracket.
		first := entries[len(fields)]
		entries[0].lead, first.lead = first.lead, s.lead(p.node.indent, false)
	}
}

// findList returns the list at a path, and the mapping that holds it. If the list has no items, the edit fails and values is nil.
func (o *Object) findList(path fieldpath.Path) (parent place, object map[string]any, list place, values []any) {
	parent, object = o.findMapping(path[:len(path)-1])
	list = o.find(path)
	if values, _ = list.value.([]any); object == nil || len(values) == 0 {
		o.failf(path, "%s must be a list", path)
		values = nil
	}
	return parent, object, list, values
}

// Prepend adds a first item to the list at a path, which must have one already.
func (o *Object) Prepend(path fieldpath.Path, item Mapping) {
	parent, object, list, values := o.findList(path)
	if values == nil {
		return
	}
	if list.node.isFlow && !parent.node.isFlow {
		// The item may hold fields that were cut from block style, which cannot stand between brackets.
		o.failf(path, "cannot add to %s while it is written in brackets: write it as a block list", path)
		return
	}
	s := o.styleOf(parent)
	field, first := parent.node.field(path[len(path)-1].Key), list.node.entries[0]
	if s.isFlow {
		s.isOneLine = !hasBreak(first.lead)
	}
	built, value := List{item}.build(s, parent.node.indent)
	if !s.isFlow && field.value == list.node {
		// A block list starts at its first dash, so the text above that is in the key. It belongs to the old first item.
		if i := strings.IndexAny(field.key, "\r\n"); i >= 0 && list.node.head == "" {
			field.key, first.lead = field.key[:i], field.key[i:]+first.lead
		}
	} else if s.isOneLine {
		first.lead = s.space
	}
	list.node.entries = slices.Concat(built.entries, list.node.entries)
	added, _ := value.([]any)
	object[field.name] = append(added, values...)
}

// Cut takes a field out of its mapping, with its comments, so that it can be inserted elsewhere.
func (o *Object) Cut(path fieldpath.Path) Field {
	parentPath, name := path[:len(path)-1], path[len(path)-1].Key
	parent, object := o.findMapping(parentPath)
	if object == nil {
		return Field{name: name}
	}
	i := parent.node.index(name)
	if i < 0 {
		o.failf(path, "cannot move %s, because a << key brings it: write it out in %s", path, parentPath)
		return Field{name: name}
	}
	f := Field{name: name, cut: parent.node.entries[i], cutValue: object[name]}
	f.cut.oldIndent = new(parent.node.indent)
	parent.node.entries = slices.Delete(parent.node.entries, i, i+1)
	delete(object, name)
	if i == 0 && len(parent.node.entries) > 0 && !hasBreak(f.cut.lead) && !strings.Contains(parent.node.entries[0].lead, "#") {
		parent.node.entries[0].lead = f.cut.lead
	}
	return f
}

var comment = regexp.MustCompile(`#[^\r\n]*`)

// Remove deletes a field whose value is a scalar or is empty. Its comments stay, on lines of their own.
func (o *Object) Remove(path fieldpath.Path) {
	parent := o.find(path[:len(path)-1]).node
	if parent == nil {
		return
	}
	i, e := parent.index(path[len(path)-1].Key), o.Cut(path).cut
	if e == nil {
		return
	}
	var lines strings.Builder
	for _, text := range comment.FindAllString(strings.Join([]string{e.lead, e.key, e.value.head, e.value.foot, e.gap, e.tail}, "\n"), -1) {
		lines.WriteString(o.newline + parent.indent + text)
	}
	if i > 0 {
		parent.entries[i-1].tail += lines.String()
	} else {
		parent.head += lines.String()
	}
}
