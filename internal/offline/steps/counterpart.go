package steps

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// Counterpart returns what one of our steps of a Composition is in another revision of it, or nil. That is the step with its
// recordName, or else with its name, or else the only one of ours if each has only one.
func (r *Resolver) Counterpart(other, composition *fleet.Composition, step *fleet.Step) *fleet.Step {
	candidates, recordName := r.Steps(other, Ours), r.Choice(composition, step).Directives.RecordName
	for _, matches := range []func(*fleet.Step) bool{
		func(s *fleet.Step) bool {
			return recordName != "" && r.Choice(other, s).Directives.RecordName == recordName
		},
		func(s *fleet.Step) bool { return s.Name == step.Name },
		func(*fleet.Step) bool { return len(candidates) == 1 && len(r.Steps(composition, Ours)) == 1 },
	} {
		if i := slices.IndexFunc(candidates, matches); i >= 0 {
			return candidates[i]
		}
	}
	return nil
}
