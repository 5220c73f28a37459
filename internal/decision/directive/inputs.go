package directive

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// InputFor returns the input as a version is to see it, without the dispatcher's fields. That is the version's entry of
// rollout.inputs, if it has one. The path says where in the step's input it lies.
func (d Directives) InputFor(version string) (*structpb.Struct, fieldpath.Path) {
	if own, ok := d.inputs[version]; ok {
		return wire.Without(own.Struct(), edition.Directives()...), fieldpath.At(fieldRollout, fieldInputs, version)
	}
	return wire.Without(d.input, edition.Directives()...), nil
}

// Edition returns the name of the edition that this input is under a logic version.
func (d Directives) Edition(version string) edition.Name {
	return edition.Of(version, edition.Content(d.input))
}

// RolloutVersions returns the versions that the rollout names in from and inputs, sorted.
func (d Directives) RolloutVersions() []string {
	versions := slices.Collect(maps.Keys(d.inputs))
	if d.Rollout != nil && d.Rollout.From() != "" {
		versions = append(versions, d.Rollout.From())
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// CheckInputs refuses an entry of rollout.inputs for the target. The target would then have two inputs. Whichever of them
// it used, the other would be ignored, or would take over when the rollout is removed.
func (d Directives) CheckInputs(target string) problem.List {
	var problems problem.List
	if _, ok := d.inputs[target]; ok && !d.Forced {
		problems.Addf(fieldpath.At(fieldRollout, fieldInputs, target), "%s is the target, which reads the input itself: remove this entry",
			target)
	}
	return problems
}

func (r *Reader) readInputs(d *Directives, inputs wire.Value, problems *problem.List) {
	if d.Rollout.Edits() && inputs.IsSet() {
		problems.Addf(fieldpath.At(fieldRollout, fieldInputs), "cannot be used with edits, which reads each XR's old input from its revision")
		return
	}
	for version, input := range inputs.Fields() {
		at := fieldpath.At(fieldRollout).Field(fieldInputs).Field(version)
		r.checkField(version, at, problems)
		if input.Kind() != wire.Object {
			problems.Addf(at, "must be an object: a whole input")
			continue
		}
		// An old input may be pasted in whole, but the dispatcher's fields in it have no effect.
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
