//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package trial

import (
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
)

// A RoundsError means that the steps of a pipeline need Crossplane to fetch more often than it will.
type RoundsError struct{ Rounds int }

func (e *RoundsError) Error() string {
	return fmt.Sprintf("its requirements need one more round of fetching, and the steps before it have used all %d that Crossplane has left", e.Rounds)
}

// Fetch is for the steps of a pipeline, which run their own loops. It adds to next what they want, or returns ErrPending.
//
// A step cannot ask before the one ahead of it has its answers. So each Fetch that wants something new takes one of the
// rounds, which all editions share. They are counted even if Crossplane has sent the answers ahead, so that a pipeline
// which runs now still runs once Crossplane has restarted.
func (t *Trial) Fetch(next *fnv1.RunFunctionRequest, rounds int, wanted ...*fnv1.Requirements) error {
	for _, w := range wanted {
		if hasNew(w.GetResources(), t.required.GetResources()) || hasNew(w.GetExtraResources(), t.required.GetExtraResources()) ||
			hasNew(w.GetSchemas(), t.required.GetSchemas()) {
			if t.rounds >= rounds {
				return &RoundsError{Rounds: rounds}
			}
			t.rounds++
			break
		}
	}
	var err error
	for _, w := range wanted {
		if !t.relayAll(next, w) {
			err = ErrPending
		}
	}
	return err
}

func hasNew[S proto.Message](wanted, required map[string]S) bool {
	for own, selector := range wanted {
		if _, ok := required[keyFor(own, selector)]; !ok {
			return true
		}
	}
	return false
}
