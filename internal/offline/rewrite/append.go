package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// Number is a whole number.
type Number int

func (n Number) build(style, string) (*node, any) {
	return &node{value: strconv.Itoa(int(n)), text: strconv.Itoa(int(n))}, float64(n)
}

// Append adds items to the end of the list at a path, which must have one already.
func (o *Object) Append(path fieldpath.Path, items List) {
	parent, object, list, values := o.findList(path)
	if values == nil {
		return
	}
	s, field, entries := o.styleOf(parent), parent.node.field(path[len(path)-1].Key), list.node.entries
	if list.node.isFlow {
		s.isFlow, s.isOneLine, s.trailingComma = true, !hasBreak(entries[len(entries)-1].lead), list.node.trailingComma
	} else if dash := firstDash.FindStringSubmatch(field.key + list.node.head + entries[0].lead); dash != nil {
		s.dashIndent = strings.TrimPrefix(dash[1], parent.node.indent)
	}
	built, value := items.build(s, parent.node.indent)
	if s.isOneLine {
		built.entries[0].lead = s.space
	}
	added, _ := value.([]any)
	list.node.entries, object[field.name] = slices.Concat(entries, built.entries), slices.Concat(values, added)
}
