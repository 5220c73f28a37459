// Package inputcheck describes what a version finds when it checks an input without running it. The built-in logic can
// do that, for lint.
package inputcheck

import (
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// A Checker is a version that can judge an input with no XR at hand.
type Checker interface {
	// Check takes an input without the dispatcher's fields.
	Check(input map[string]any) Report
}

// A Report is what a Checker found.
type Report struct {
	Errors   problem.List
	Warnings problem.List // Such as patches that this version gets wrong.
	Fields   []FieldUse
	Bases    []Base
	Flows    flow.Graph // Where the input's values come from and go, for following secrets.
}

// A FieldUse is a field path that can be held against a schema.
type FieldUse struct {
	At    fieldpath.Path    // The input field that spells the path.
	Owner string            // As in problem.Problem.
	Path  fieldpath.Path    // A field "*" stands for any key or index.
	Of    patchtrace.Object // Composite or Composed.
	// APIVersion and Kind are those of a Composed object.
	APIVersion, Kind string
}

// A Base is a template's base, as written.
type Base struct {
	At     fieldpath.Path
	Owner  string
	Object map[string]any
}
