package directive

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// InputFor returns the input as a version is to see it: its entry of
// rollout.inputs if it has one, and without the dispatcher's fields.
func (d Directives) InputFor(version string) *structpb.Struct {
	input := d.input
	if own, ok := d.inputs[version]; ok {
		input = own.Struct()
	}
	return wire.Without(input, fieldLogicVersion, fieldRecordName, fieldRollout)
}

// Named returns the versions that the rollout names, which must all be bundled.
func (d Directives) Named() []string {
	if d.Rollout == nil {
		return nil
	}
	return slices.AppendSeq([]string{d.Rollout.From()}, maps.Keys(d.inputs))
}

// CheckTarget refuses a second input for the target. Whichever of the two were
// used, the other would be ignored, or take over when the rollout is removed.
func (d Directives) CheckTarget(target string) problem.List {
	var problems problem.List
	if _, ok := d.inputs[target]; ok {
		problems.Addf(fieldpath.At(fieldRollout).Field(fieldInputs).Field(target), "%s is the target, which reads the input itself: remove this entry", target)
	}
	return problems
}

func (r *Reader) readInputs(d *Directives, inputs wire.Value, problems *problem.List) {
	for version, input := range inputs.Fields() {
		at := fieldpath.At(fieldRollout).Field(fieldInputs).Field(version)
		r.checkVersion(version, at, problems)
		if input.Kind() != wire.Object {
			problems.Addf(at, "must be an object: a whole input")
			continue
		}
		// An old input may be pasted in whole, but it directs nothing here.
		if v := input.At(fieldLogicVersion); v.IsSet() && v.Text() != version {
			problems.Addf(at.Field(fieldLogicVersion), "must be %s, or left out", version)
		}
		if v := input.At(fieldRecordName); v.IsSet() && v.Text() != d.RecordName {
			problems.Addf(at.Field(fieldRecordName), "must be the step's own recordName, or left out")
		}
		if input.At(fieldRollout).IsSet() {
			problems.Addf(at.Field(fieldRollout), "must be left out: a step has one rollout")
		}
		if d.inputs == nil {
			d.inputs = map[string]wire.Value{}
		}
		d.inputs[version] = input
	}
}
