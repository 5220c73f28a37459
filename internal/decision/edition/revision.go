package edition

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Step finds the editions of one pipeline step in the revisions of the XR's Composition.
//
// People can edit records and pins. So a revision must belong to the XR's Composition, and an input must be this step's.
type Step struct {
	XR      composite.XR
	Lookups *lookup.Log

	Target     Edition
	RecordName string
	Pipelines  *PipelineNames // It may be nil.
	// VersionIn returns the logic version that an input names in a revision, or "" if neither of them names one.
	VersionIn func(input, revision wire.Value) string

	// A request does not name its step, so these come from the XR's revision when they are first needed.
	name   string
	place  int // How many steps come before it that are alike.
	others map[string]wire.Value

	// found is the last old edition that was found, and owner is its owner. A waiting XR asks for both.
	found Edition
	owner Owner
}

var (
	errPending  = errors.New("has not been fetched yet")
	errNoInput  = errors.New("does not have that input for this step")
	errNotFound = errors.New("was not found. Deleting a Composition deletes its revisions, and so does Crossplane's collection " +
		"of revisions unless spec.unusedRevisionHistoryLimit is 0")
)

// Revision returns a revision of the XR's Composition. Its error follows the revision's name.
func (s *Step) Revision(name string) (wire.Value, error) {
	revision, isFetched := s.Lookups.Revision(name)
	switch composition := s.XR.Composition(); {
	case !isFetched:
		return revision, errPending
	case !revision.Exists():
		return revision, errNotFound
	case revision.At("metadata", "labels", lookup.CompositionNameLabel).Text() != composition:
		return wire.Value{}, fmt.Errorf("does not belong to Composition %.253q", composition)
	}
	return revision, nil
}

// Load gets an edition's input. It fetches nothing if that is today's input.
func (s *Step) Load(source Source) Edition {
	if source.Name.Digest() == s.Target.Name.Digest() {
		return Edition{Source: source, Input: s.Target.Input}
	}
	input, _, err := s.find(source)
	return Edition{Source: source, Input: input, Err: err}
}

// LoadTarget is Load for an edition that another XR speaks of. It must have been its revision's target.
func (s *Step) LoadTarget(source Source) Edition {
	e := s.In(source.Revision, source.Name.Version())
	if e.Err == nil && e.Name != source.Name {
		e.Err = missing(source, errNoInput)
	}
	e.Source = source
	return e
}

// In returns the edition that a revision asks of this step. If it names no logic version, the edition has this one.
func (s *Step) In(name, version string) Edition {
	s.findName()
	revision, err := s.Revision(name)
	if err == nil && s.Target.Name.IsPipeline() {
		return s.Pipelines.Of(revision)
	}
	var best Edition
	place := -1
	for step := range revision.At("spec", "pipeline").Items() {
		input := step.At("input")
		if !s.isAlike(input) && !step.At("step").Is(s.name) {
			continue
		}
		place++
		e := Read(cmp.Or(s.VersionIn(input, revision), version), input.Struct())
		e.Revision = name
		switch owner := s.ownerOf(step, revision, e.Name); {
		case owner == ThisStep:
			return e
		case owner == Unknown && place == s.place:
			best = e // It may have been renamed. One in another place is a step that has been removed.
		}
	}
	if best.Name != "" {
		return best
	}
	return Edition{Err: fmt.Errorf("CompositionRevision %.253q %w", name, cmp.Or(err, errors.New("does not have this step")))}
}

// An Owner says whose input a record names.
type Owner int

// The owners.
const (
	Unknown     Owner = iota // The revisions do not tell, as after a step has been renamed.
	ThisStep                 // The step that is being run.
	AnotherStep              // Another step that the pipeline still has.
)

// OwnerOf says whose input an edition has. An unnamed step is known by its place, which changes when another is added.
func (s *Step) OwnerOf(source Source) Owner {
	if source.Name.Digest() == s.Target.Name.Digest() {
		return ThisStep
	}
	_, owner, _ := s.find(source)
	return owner
}

func (s *Step) find(source Source) (*structpb.Struct, Owner, error) {
	if s.found.Input != nil && s.found.Source == source {
		return s.found.Input, s.owner, nil
	}
	s.findName()
	revision, err := s.Revision(source.Revision)
	if err != nil {
		return nil, Unknown, missing(source, err)
	}
	if s.Target.Name.IsPipeline() {
		if e := s.Pipelines.Of(revision); e.Name == source.Name {
			return e.Input, ThisStep, nil
		}
		return nil, Unknown, missing(source, errNoInput)
	}
	// The step's own name is tried first, so that the usual case computes one digest.
	for _, wantOwn := range []bool{true, false} {
		for step := range revision.At("spec", "pipeline").Items() {
			if step.At("step").Is(s.name) != wantOwn {
				continue
			}
			input := inputOf(step)
			if input.digest != source.Name.Digest() {
				continue
			}
			if owner := s.ownerOf(step, revision, source.Name); owner != AnotherStep {
				s.found, s.owner = Edition{Source: source, Input: input.content}, owner
				return input.content, owner, nil
			}
			return nil, AnotherStep, missing(source, errNoInput)
		}
	}
	return nil, Unknown, missing(source, errNoInput)
}

// ownerOf says which of today's steps an old revision's step has become.
func (s *Step) ownerOf(old, revision wire.Value, name Name) Owner {
	recordName := recordNameOf(old)
	if recordName != "" && recordName == s.RecordName {
		return ThisStep
	}
	for _, other := range s.others {
		isAlike := recordNameOf(other) == recordName
		if isAlike && (recordName != "" || other.At("step").Is(old.At("step").Text()) && recordName == s.RecordName ||
			inputOf(other).digest == name.Digest()) {
			return AnotherStep
		}
	}
	// A step that has another recordName now has left one fewer with the old one.
	count := func(steps iter.Seq[wire.Value]) (n int) {
		for step := range steps {
			if recordNameOf(step) == recordName && step.At("input", "kind").Text() == old.At("input", "kind").Text() {
				n++
			}
		}
		return n
	}
	switch {
	case recordName != s.RecordName && count(maps.Values(s.others)) >= count(revision.At("spec", "pipeline").Items()):
		return AnotherStep
	case old.At("step").Is(s.name):
		return ThisStep
	}
	return Unknown
}

func inputOf(step wire.Value) digested { return contentOf(step.At("input").Struct()) }

func recordNameOf(step wire.Value) string { return step.At("input", FieldRecordName).Text() }

func missing(source Source, why error) error {
	return fmt.Errorf("edition %.100s needs its input from CompositionRevision %.253q, which %w", source.Name, source.Revision, why)
}

// findName looks for this step in the XR's revision, by its input.
func (s *Step) findName() {
	if s.others != nil || s.XR.Revision() == "" || s.Target.Name.IsPipeline() {
		return
	}
	current, _ := s.Lookups.Revision(s.XR.Revision())
	var alike []wire.Value
	s.others = map[string]wire.Value{}
	for step := range current.At("spec", "pipeline").Items() {
		if s.others[step.At("step").Text()] = step; s.isAlike(step.At("input")) {
			alike = append(alike, step)
		}
	}
	for i, step := range alike {
		if len(alike) == 1 || inputOf(step).digest == s.Target.Name.Digest() {
			s.name, s.place = step.At("step").Text(), i
			delete(s.others, s.name)
			return
		}
	}
}

// isAlike reports whether an input has this step's recordName and kind.
func (s *Step) isAlike(input wire.Value) bool {
	return input.At(FieldRecordName).Text() == s.RecordName && input.At("kind").Text() == wire.Read(s.Target.Input).At("kind").Text()
}

// Followers returns the steps that follow this one in the XR's revision, and false if that does not tell.
func (s *Step) Followers() ([]wire.Value, bool) {
	if s.findName(); s.name == "" {
		return nil, false
	}
	current, _ := s.Lookups.Revision(s.XR.Revision())
	steps := slices.Collect(current.At("spec", "pipeline").Items())
	return steps[1+slices.IndexFunc(steps, func(step wire.Value) bool { return step.At("step").Is(s.name) }):], true
}

// LoadOther gets the input of another step's edition.
func (s *Step) LoadOther(source Source) Edition {
	revision, err := s.Revision(source.Revision)
	for step := range revision.At("spec", "pipeline").Items() {
		if input := inputOf(step); input.digest == source.Name.Digest() {
			return Edition{Source: source, Input: input.content}
		}
	}
	return Edition{Source: source, Err: missing(source, cmp.Or(err, errNoInput))}
}
