package rewrite

import (
	"regexp"
	"slices"
	"strings"
)

type kind int

const (
	scalar kind = iota
	alias
	mapping
	sequence
)

// A node is a value together with its text. Every byte of a file is in exactly one field of one node or entry, so printing a
// tree that was not changed gives the file back.
type node struct {
	kind   kind
	value  string // What a scalar says, without its quotes.
	isNull bool
	target *node // What an alias stands for.

	head    string // The anchor and tag, and the opening bracket of a flow collection.
	text    string // A scalar or an alias, as written.
	entries []*entry
	foot    string // What follows the last entry of a flow collection, up to and with the closing bracket.

	isFlow        bool
	trailingComma bool
	indent        string // What stands before an entry that starts a line.
}

// An entry is a field of a mapping or an item of a sequence, with the comments that belong to it.
type entry struct {
	name    string
	isMerge bool

	lead  string // The line break, comments and indentation before the key. For an item, this includes the dash.
	key   string // From the start of the key to the start of the value.
	value *node
	gap   string // Between the value and its comma.
	tail  string // The comment after the value, and comments below it that are indented further than the key.

	// oldIndent is the indent of the mapping that the entry was moved from, or nil.
	oldIndent *string
}

func (n *node) resolve() *node {
	if n.kind == alias {
		return n.target
	}
	return n
}

// index returns the place of a field that is written in the mapping itself, or -1.
func (n *node) index(name string) int {
	return slices.IndexFunc(n.entries, func(e *entry) bool { return e.name == name && !e.isMerge })
}

// field returns a field of a mapping, even one that a "<<" key brings, or nil. As in Kubernetes, the last to set a key wins.
func (n *node) field(name string) *entry {
	if n = n.resolve(); n.kind != mapping {
		return nil
	}
	for _, e := range slices.Backward(n.entries) {
		if !e.isMerge && e.name == name {
			return e
		}
		if !e.isMerge {
			continue
		}
		sources := []*entry{e}
		if e.value.kind == sequence {
			sources = e.value.entries
		}
		for _, source := range sources {
			if found := source.value.field(name); found != nil {
				return found
			}
		}
	}
	return nil
}

func (n *node) print(out *strings.Builder, newline string) {
	out.WriteString(n.head + n.text)
	if n.kind == mapping && !n.isFlow && len(n.entries) == 0 {
		// With no fields left, a block mapping would be read as null.
		out.WriteString(newline + n.indent + "{}")
	}
	inComment := strings.Contains(n.head[strings.LastIndexAny(n.head, "\r\n")+1:], "#")
	for i, e := range n.entries {
		text := n.printEntry(e, i < len(n.entries)-1, newline)
		// An entry that used to share a line with its neighbour may need a line of its own in its new place.
		needsLine := (inComment && n.kind == mapping) || (n.kind == mapping && !n.isFlow && (i > 0 || e.oldIndent != nil))
		if needsLine && !hasBreak(e.lead) {
			text = newline + n.indent + strings.TrimLeft(text, " \t")
		}
		out.WriteString(text)
		inComment = n.isFlow && strings.Contains(e.tail, "#")
	}
	if inComment && n.isFlow && !hasBreak(n.foot) {
		out.WriteString(newline + n.indent + " ")
	}
	out.WriteString(n.foot)
}

func (n *node) printEntry(e *entry, hasNext bool, newline string) string {
	var out strings.Builder
	out.WriteString(e.lead + e.key)
	e.value.print(&out, newline)
	out.WriteString(e.gap)
	if n.isFlow && (hasNext || n.trailingComma) {
		out.WriteString(",")
	}
	out.WriteString(e.tail)
	if e.oldIndent == nil {
		return out.String()
	}
	return reindent(out.String(), *e.oldIndent, n.indent)
}

var (
	lineBreak     = regexp.MustCompile(`\r\n|\r|\n`)
	breakThenLine = regexp.MustCompile(`[\r\n][^\r\n]+`)
)

func hasBreak(text string) bool { return strings.ContainsAny(text, "\r\n") }

// reindent changes the indentation of every line but the first. Empty lines, and comments to the left of the old indentation,
// stay as they are.
func reindent(text, from, to string) string {
	return breakThenLine.ReplaceAllStringFunc(text, func(line string) string {
		if rest, ok := strings.CutPrefix(line[1:], from); ok {
			return line[:1] + to + rest
		}
		return line
	})
}
