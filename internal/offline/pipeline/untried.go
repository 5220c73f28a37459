package pipeline

import (
	"context"
	"errors"
	"slices"
	"sort"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/fvbommel/sortorder"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// With DecisionsOnly, a command needs nothing but the cluster. Where it lacks a step's logic or Functions, the dispatcher
// decides without running anything.

// cannotRun reports whether the command lacks what it would take to run a step's editions.
func (r *run) cannotRun(composition *fleet.Composition, step *fleet.Step) bool {
	switch {
	case !r.DecisionsOnly || r.Role(composition, step) != steps.Ours:
		return false
	case !step.IsPipeline():
		return r.isOfAnotherBundle(composition, step)
	}
	lacksStep := func(c *fleet.Composition) bool {
		return slices.ContainsFunc(c.Steps, func(s *fleet.Step) bool {
			return r.Role(c, s) == steps.Skipped && !steps.IsAutoReady(c, s) || !s.IsPipeline() && r.cannotRun(c, s)
		})
	}
	if lacksStep(composition) {
		return true
	}
	// The XR may run any earlier revision, or go back to it.
	name := composition.CompositionName()
	inHistory, ok := r.lacksOldStep.Load(name)
	if !ok {
		inHistory, _ = r.lacksOldStep.LoadOrStore(name, slices.ContainsFunc(r.Fleet.History(name), lacksStep))
	}
	return inHistory == true
}

// isOfAnotherBundle reports whether the cluster runs a step with versions that this build lacks.
func (r *run) isOfAnotherBundle(composition *fleet.Composition, step *fleet.Step) bool {
	version := r.recordedVersion(step)
	return r.HasForeignInput(composition, step) || version != "" && !r.HasVersion(step, version)
}

// recordedVersion returns the logic version in the XR's record of a step, or "".
func (r *run) recordedVersion(step *fleet.Step) string {
	var key record.Key
	if name := step.InputField(edition.FieldRecordName).Text(); name != "" {
		key = record.Named(name)
	}
	if records := record.Read(composite.Read(r.observed), key).All(); len(records) > 0 {
		return records[0].Name.Version()
	}
	return ""
}

// unknownVersion stands for the default of a bundle, until it has recorded that.
const unknownVersion = "default"

// bundleFor returns a dispatcher with the versions that a step's bundle is seen to have. It can run none of them.
func (r *run) bundleFor(composition *fleet.Composition, step *fleet.Step) (*dispatch.Dispatcher, error) {
	type key struct {
		composition *fleet.Composition
		recorded    string
	}
	k := key{composition, r.recordedVersion(step)}
	if k.recorded == "" {
		k.recorded = unknownVersion
	}
	cached, _ := r.bundles.Load(k)
	if d, ok := cached.(*dispatch.Dispatcher); ok {
		return d, nil
	}
	names := []string{k.recorded}
	for _, c := range append(r.Fleet.History(composition.CompositionName()), composition) {
		names = append(names, c.Label(annotation.LogicVersion))
		for _, s := range c.Steps {
			names = append(names, s.InputField(edition.FieldLogicVersion).Text(), s.InputField(edition.FieldRollout).At("from").Text())
		}
	}
	sort.Sort(sortorder.Natural(names))
	absent := dispatch.FunctionFunc(func(context.Context, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		return nil, errors.New("this build does not have it: give its bundle with --versions-dir")
	})
	var versions []dispatch.Version
	for _, name := range slices.Compact(names) {
		if name != "" {
			versions = append(versions, dispatch.Version{Name: name, Function: absent})
		}
	}
	d, err := dispatch.New(versions, dispatch.WithDefault(k.recorded))
	if err == nil {
		r.bundles.Store(k, d)
	}
	return d, err
}
