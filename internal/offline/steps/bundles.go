package steps

import (
	"cmp"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// Bundles are the functions whose releases the user gave. The zero value has none.
type Bundles struct {
	ByFunction map[string]*dispatch.Dispatcher
	// BuiltIn has this program's own logic, which a repository may use beside its Bundles.
	BuiltIn *dispatch.Dispatcher
}

// Functions returns the names of the Bundles, sorted.
func (b Bundles) Functions() []string { return slices.Sorted(maps.Keys(b.ByFunction)) }

// DispatcherOf returns the dispatcher for one of our steps. That is the Bundle of the step's Function, if there is one.
func (r *Resolver) DispatcherOf(step *fleet.Step) *dispatch.Dispatcher {
	return cmp.Or(r.absentBundle(step), r.givenDispatcher(step))
}

func (r *Resolver) givenDispatcher(step *fleet.Step) *dispatch.Dispatcher {
	if d := r.Bundles.ByFunction[step.FunctionRef.Name]; d != nil {
		return d
	}
	group := inputGroup(step)
	hasBuiltInInput := group == manifest.Group(v1beta1.APIVersion) || group == incumbentGroup
	version := step.InputField("logicVersion").Text()
	// A Bundle may hold releases that take the built-in input, and be installed under another name than its own.
	if builtIn := r.Bundles.BuiltIn; builtIn != nil && hasBuiltInInput && (has(builtIn, version) || !has(r.Dispatcher, version)) {
		return builtIn
	}
	return r.Dispatcher
}

// HasVersion reports whether a step's dispatcher has a version.
func (r *Resolver) HasVersion(step *fleet.Step, version string) bool {
	return has(r.DispatcherOf(step), version)
}

func has(d *dispatch.Dispatcher, version string) bool {
	return slices.Contains(d.Bundle().Versions(), version)
}

// Versions returns the versions in this build, oldest first. With Bundles, it returns those of each in turn. The built-in ones
// then come first, if a step uses them. A name is listed once.
func (r *Resolver) Versions() []dispatch.Version {
	if r.Bundles.BuiltIn == nil {
		return r.Dispatcher.Versions()
	}
	var versions []dispatch.Version
	if r.usesBuiltIn() {
		versions = r.Bundles.BuiltIn.Versions()
	}
	for _, function := range r.Bundles.Functions() {
		for _, v := range r.Bundles.ByFunction[function].Versions() {
			if !slices.ContainsFunc(versions, func(listed dispatch.Version) bool { return listed.Name == v.Name }) {
				versions = append(slices.Clip(versions), v)
			}
		}
	}
	return versions
}

func (r *Resolver) usesBuiltIn() bool {
	return slices.ContainsFunc(slices.Concat(r.Fleet.Compositions, r.Fleet.Revisions), func(c *fleet.Composition) bool {
		return slices.ContainsFunc(r.Steps(c, Ours, Incumbent), func(step *fleet.Step) bool { return r.DispatcherOf(step) == r.Bundles.BuiltIn })
	})
}

// MayRun reports whether a version could run for an XR. It could not if it is only in the Bundle of a Function that the XR does
// not call.
func (r *Resolver) MayRun(xr *fleet.XR, version string) bool {
	return r.Bundles.BuiltIn == nil || xr.Composition == nil ||
		slices.ContainsFunc(r.Steps(xr.Composition, Ours), func(step *fleet.Step) bool { return r.HasVersion(step, version) })
}
