package steps

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sort"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/fvbommel/sortorder"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// With DecisionsOnly, a command needs nothing but the cluster. Where it lacks a step's bundle or Functions, the dispatcher
// decides without running anything.

// CannotRun reports whether a command with DecisionsOnly lacks what it would take to run a step's editions.
func (r *Resolver) CannotRun(composition *fleet.Composition, step *fleet.Step) bool {
	switch {
	case !r.DecisionsOnly || r.Role(composition, step) != Ours:
		return false
	case !step.IsPipeline():
		return r.absentBundle(step) != nil
	}
	lacksStep := func(c *fleet.Composition) bool {
		return slices.ContainsFunc(c.HeldSteps(), func(s *fleet.Step) bool {
			return r.Role(c, s) == Skipped && !IsAutoReady(c, s) || r.CannotRun(c, s)
		})
	}
	// An XR may run any earlier revision, or go back to it.
	name := composition.CompositionName()
	inHistory, ok := r.lacksOldStep.Load(name)
	if !ok {
		inHistory, _ = r.lacksOldStep.LoadOrStore(name, slices.ContainsFunc(r.Fleet.History(name), lacksStep))
	}
	return inHistory == true || lacksStep(composition)
}

// absentBundle returns a dispatcher with the versions that a step's bundle is seen to have, or nil if the command has that bundle.
func (r *Resolver) absentBundle(step *fleet.Step) *dispatch.Dispatcher {
	if !r.DecisionsOnly || inputGroup(step) == manifest.Group(v1beta1.APIVersion) {
		return nil
	}
	r.absentOnce.Do(r.findAbsentBundles)
	return r.absent[step.FunctionRef.Name]
}

// A sighting is what the fleet shows of a bundle.
type sighting struct {
	versions map[string]bool
	defaults []string // The versions that XRs run where nothing names one.
	isAbsent bool
}

func (r *Resolver) findAbsentBundles() {
	seen := map[string]*sighting{}
	for _, c := range slices.Concat(r.Fleet.Compositions, r.Fleet.Revisions) {
		for _, step := range r.stepsOfBundles(c) {
			if seen[step.FunctionRef.Name] == nil {
				seen[step.FunctionRef.Name] = &sighting{versions: map[string]bool{}}
			}
			s := seen[step.FunctionRef.Name]
			s.versions[namedVersion(c, step)], s.versions[step.InputField(edition.FieldRollout).At("from").Text()] = true, true
			s.isAbsent = s.isAbsent || !r.MayCallIncumbent(c, step)
		}
	}
	for _, xr := range r.Fleet.XRs {
		r.readVersionsOf(xr, seen)
	}
	r.absent = map[string]*dispatch.Dispatcher{}
	for function, s := range seen {
		if s.isAbsent {
			r.absent[function] = s.dispatcher()
		}
	}
}

// stepsOfBundles returns our steps that only the built-in logic is at hand for, although their input is not written for it.
func (r *Resolver) stepsOfBundles(c *fleet.Composition) []*fleet.Step {
	return slices.DeleteFunc(r.Steps(c, Ours), func(step *fleet.Step) bool {
		_, isBuiltIn := r.givenDispatcher(step).Versions()[0].Function.(inputcheck.Checker)
		return !isBuiltIn || inputGroup(step) == manifest.Group(v1beta1.APIVersion)
	})
}

func namedVersion(c *fleet.Composition, step *fleet.Step) string {
	if version := step.InputField(edition.FieldLogicVersion).Text(); version != "" {
		return version
	}
	return c.Label(annotation.LogicVersion)
}

// readVersionsOf adds the versions in an XR's records. A bundle may take function-patch-and-transform's input, and then only
// these tell it from the built-in logic.
func (r *Resolver) readVersionsOf(xr *fleet.XR, seen map[string]*sighting) {
	if xr.Composition == nil {
		return
	}
	unnamed := 0
	for _, step := range r.Steps(xr.Composition, Ours) {
		key := record.Named(step.InputField(edition.FieldRecordName).Text())
		if key == record.Named("") && !step.IsPipeline() {
			key, unnamed = record.AtPlace(unnamed), unnamed+1
		}
		s := seen[step.FunctionRef.Name]
		if s == nil || !slices.Contains(r.stepsOfBundles(xr.Composition), step) {
			continue
		}
		for _, stay := range xr.Stays(key) {
			version := stay.Name.Version()
			s.versions[version], s.isAbsent = true, s.isAbsent || !has(r.givenDispatcher(step), version)
			if namedVersion(xr.Composition, step) == "" && !slices.Contains(s.defaults, version) {
				s.defaults = append(s.defaults, version)
			}
		}
	}
}

func (s *sighting) dispatcher() *dispatch.Dispatcher {
	defaultVersion := "default" // It stands for one that no XR has recorded.
	if sort.Sort(sortorder.Natural(s.defaults)); len(s.defaults) > 0 {
		defaultVersion = s.defaults[len(s.defaults)-1]
	}
	s.versions[defaultVersion] = true
	delete(s.versions, "")
	names := slices.Collect(maps.Keys(s.versions))
	sort.Sort(sortorder.Natural(names))
	absent := dispatch.FunctionFunc(func(context.Context, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		return nil, errors.New("its bundle is not given")
	})
	versions := make([]dispatch.Version, len(names))
	for i, name := range names {
		versions[i] = dispatch.Version{Name: name, Function: absent}
	}
	d, _ := dispatch.New(versions, dispatch.WithDefault(defaultVersion)) // The names differ, and the default is among them.
	return d
}
