package directive

import (
	"errors"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// readPipeline is Read for an input of kind Pipeline. No version runs for it, so all of its fields are the dispatcher's.
func (r *Reader) readPipeline(d Directives) (Directives, problem.List) {
	var problems problem.List
	var unknown []string
	input := wire.Read(d.input)
	for key := range input.Fields() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", fieldRollout}, key) {
			unknown = append(unknown, key)
		}
	}
	slices.Sort(unknown)
	for _, key := range unknown {
		problems.Addf(fieldpath.At(key), "is not a field of kind Pipeline, which has only rollout")
	}
	v := input.At(fieldRollout)
	if !v.IsSet() {
		return d, problems
	}
	if v.At("from").IsSet() {
		problems.Addf(fieldpath.At(fieldRollout, "from"), "names a logic version, and a pipeline has none: remove it")
		v = wire.Read(wire.Without(v.Struct(), "from"))
	}
	c := r.compile(v)
	if d.Rollout = c.plan; !c.plan.HoldsEdits() {
		problems.Addf(fieldpath.At(fieldRollout, "edits"), "cannot be false, as every change to a pipeline is an edit: remove it")
	}
	return d, append(problems, c.problems...)
}

// ErrSecondPipeline and ErrOwnRollout follow the name of a step that cannot be in a pipeline that another step rolls out.
var (
	ErrSecondPipeline = errors.New("is a second step of kind Pipeline: remove one")
	ErrOwnRollout     = errors.New("has a rollout of its own, and an XR cannot follow two: move its fields to the step of kind Pipeline, " +
		"and leave rollout: {}")
)

// HasOwnRollout reports whether an input has a rollout other than {}.
func HasOwnRollout(input wire.Value) bool {
	for range input.At(fieldRollout).Fields() {
		return true
	}
	return false
}
