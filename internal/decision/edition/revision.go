package edition

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Step identifies the pipeline step that is being run. A request does not give the step's name.
type Step struct {
	Composition string
	RecordName  string
	// Revision is the XR's current CompositionRevision. It may be missing.
	Revision wire.Value
}

// InputIn returns the content of an edition's input, from the old CompositionRevision that a record names.
//
// People can edit records. So the revision must belong to the XR's Composition, and the input must have been this step's,
// or that of a step which has since been renamed or removed.
func (s Step) InputIn(old wire.Value, name Name) (*structpb.Struct, error) {
	if old.At("metadata", "labels", lookup.CompositionNameLabel).Text() != s.Composition {
		return nil, fmt.Errorf("does not belong to Composition %.253q", s.Composition)
	}
	own, others := s.namesIn(s.Revision)
	if own == "" {
		own, others = s.namesIn(old)
	}
	// The step's own name is tried first, so that the usual case computes one digest.
	for _, wantOwn := range []bool{true, false} {
		for step := range old.At("spec", "pipeline").Items() {
			stepName := step.At("step").Text()
			if (stepName == own) != wantOwn || others[stepName] {
				continue
			}
			if content := Content(step.At("input").Struct()); digestOf(content) == name.Digest() {
				return content, nil
			}
		}
	}
	return nil, errors.New("does not have that input for this step")
}

// namesIn returns this step's name in a revision, and the names of the other steps. Only one step of a pipeline can roll
// out edits under a given recordName, which identifies it.
func (s Step) namesIn(revision wire.Value) (own string, others map[string]bool) {
	others = map[string]bool{}
	for step := range revision.At("spec", "pipeline").Items() {
		input := step.At("input")
		if own == "" && input.At(FieldRollout, "edits").Decode() == true && input.At(FieldRecordName).Text() == s.RecordName {
			own = step.At("step").Text()
		} else {
			others[step.At("step").Text()] = true
		}
	}
	return own, others
}
