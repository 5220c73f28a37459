package inputcheck

import (
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
)

// An Outliner is a version that can describe what an input reads and writes, so that lint can compare that with schemas.
type Outliner interface {
	// Outline takes an input without the dispatcher's fields, and returns its templates with their patch sets expanded. The first
	// has no At, and holds the patches that belong to no template.
	Outline(input map[string]any) []Template
}

// A Template is the outline of one template.
type Template struct {
	At          fieldpath.Path
	Name, Owner string
	Base        map[string]any // It is nil if the template only patches.

	IsLoop bool
	Items  fieldpath.Path // Where the XR has the loop's items. It is nil if an expression gives them.

	Condition, ItemsExpression *Expression // Each may be nil.
	Patches                    []Patch
}

// A Patch is the outline of one patch. For the use of a patch set, it has only At, Condition and UsesItem.
type Patch struct {
	At fieldpath.Path

	From    patchtrace.Object // It is empty for a fixed value, an expression and a loop's item.
	Sources []fieldpath.Path  // In these and in Target, a field "*" stands for any key or index.
	To      patchtrace.Object
	Target  fieldpath.Path

	// UsesItem is whether the patch may do something else for each item of a loop.
	UsesItem              bool
	Condition, Expression *Expression // Each may be nil.
}

// An Expression is the outline of a CEL expression.
type Expression struct {
	At       fieldpath.Path
	UsesItem bool

	// Reads lists each field that the expression names, after its parents.
	Reads []Read
	// Comparisons lists where a field is compared with a literal by ==, != or in.
	Comparisons []Comparison

	// The expression's result is known as far as one of these is set.
	Type    string         // As a schema would name it.
	Literal any            // The expression is only this string, number or boolean.
	Field   fieldpath.Path // The expression is only this field.
}

// A Read is a field that an expression names.
type Read struct {
	// Path starts with a variable. A field "*" is a computed key or index. A Wildcard is the variable of a macro such as map, which
	// is an item if the macro runs over a list, but a key if it runs over a map.
	Path  fieldpath.Path
	Place string // Such as "line 1, column 8 of the expression".
}

// A Comparison compares a field with a string, a number or a boolean.
type Comparison struct {
	Read
	Literal any
}
