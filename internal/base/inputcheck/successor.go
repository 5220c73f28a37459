package inputcheck

import (
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// A Successor is a version that can say where an input meets a behaviour that it changes.
type Successor interface {
	// FindOldBehaviours returns warnings for an input that runs under an earlier version. The Kind of each is the name of a change.
	FindOldBehaviours(input map[string]any, around Surroundings) problem.List
}

// Surroundings are what is known of a step beside its input. The zero value knows nothing.
type Surroundings struct {
	StepName   string
	LaterSteps []Step
	// DescribeXRField is nil if there is no schema.
	DescribeXRField func(fieldpath.Path) Field
}

// XRField returns what the XR's schema says of a field.
func (s Surroundings) XRField(path fieldpath.Path) Field {
	if s.DescribeXRField == nil {
		return Field{}
	}
	return s.DescribeXRField(path)
}

// A Step is another step of the pipeline.
type Step struct {
	Name string
	// Resources is the list of templates, as written. It is nil if the step calls another kind of function.
	Resources []any
}

// A Field is what a schema says of a field.
type Field struct {
	Type        string // Such as "integer". It is empty if it is not known.
	IsAlwaysSet bool   // It and its parents are required, or have defaults.
}
