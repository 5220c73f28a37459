package rewrite

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"
)

// A style is how the text around an insertion is written. New text follows it.
type style struct {
	newline       string
	isFlow        bool
	isOneLine     bool // A flow mapping whose fields share a line.
	isJSON        bool
	trailingComma bool
	space         string // After a colon or a comma. Compact JSON has none.
	step          string // One level of indentation.
	dashIndent    string // Between a key's column and the dashes of its list.
}

// styleOf reads the style of a mapping.
func (o *Object) styleOf(p place) style {
	n := p.node
	// An empty mapping has no style of its own, but the object tells whether it is JSON.
	last := o.root.entries[len(o.root.entries)-1]
	if len(n.entries) > 0 {
		last = n.entries[len(n.entries)-1]
	}
	s := style{
		newline: o.newline, dashIndent: o.dashIndent, isFlow: n.isFlow, trailingComma: n.trailingComma, space: " ",
		isOneLine: n.isFlow && (len(n.entries) == 0 || !hasBreak(last.lead)),
		isJSON:    n.isFlow && strings.HasPrefix(last.key, `"`),
		step:      cmp.Or(strings.TrimPrefix(n.indent, p.outer), "  "),
	}
	if s.isJSON && strings.HasSuffix(last.key, ":") {
		s.space = ""
	}
	return s
}

// dashIndentOf returns how far the first block list in a mapping is indented from its key.
func dashIndentOf(n *node) (indent string, found bool) {
	for _, e := range n.entries {
		if e.value.kind == sequence && !e.value.isFlow {
			lead := e.key + e.value.head + e.value.entries[0].lead
			if dash := firstDash.FindStringSubmatch(lead); dash != nil {
				return strings.TrimPrefix(dash[1], n.indent), true
			}
		}
		if indent, found := dashIndentOf(e.value); found {
			return indent, true
		}
	}
	return "", false
}

var firstDash = regexp.MustCompile(`[\r\n]( *)-`)

// lead returns what goes before a new entry.
func (s style) lead(indent string, isFirst bool) string {
	switch {
	case !s.isOneLine:
		return s.newline + indent
	case isFirst:
		return ""
	}
	return s.space
}

// collection returns an empty mapping or sequence, to be a value in a collection indented by outer.
func (s style) collection(k kind, outer string) *node {
	n := &node{kind: k, isFlow: s.isFlow, indent: outer + s.step}
	switch {
	case !s.isFlow && k == sequence:
		n.indent = outer + s.dashIndent
	case k == sequence:
		n.head, n.foot = "[", s.lead(outer, true)+"]"
	case s.isFlow:
		n.head, n.foot = "{", s.lead(outer, true)+"}"
	}
	if s.isOneLine {
		n.indent = outer
	}
	n.trailingComma = s.isFlow && s.trailingComma
	return n
}

// key returns the text before a value.
func (s style) key(name string, value *node) string {
	if value.kind != scalar && !value.isFlow {
		return s.quote(name, "") + ":"
	}
	return s.quote(name, "") + ":" + s.space
}

var plainWord = regexp.MustCompile(`^\w[\w./-]*$`)

// quote writes text as a scalar, with the quotes of the scalar that it replaces if that had any.
func (s style) quote(text, replaced string) string {
	var read any
	switch {
	case s.isJSON || strings.HasPrefix(replaced, `"`) || !plainWord.MatchString(text):
	case strings.HasPrefix(replaced, "'"):
		return "'" + text + "'"
	case yaml.Unmarshal([]byte(text), &read) == nil && read == text:
		return text
	}
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return string(quoted)
}
