// Package steps works out who runs each step of a pipeline, when the commands run it on files.
package steps

import (
	"cmp"
	"slices"
	"sync"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Role says who runs a step.
type Role int

// The roles of a step.
const (
	Skipped     Role = iota // Nobody can, or the user said not to.
	Ours                    // The dispatcher.
	Incumbent               // The real function-patch-and-transform. The dispatcher stands in for it, always with v1.
	Environment             // function-environment-configs, for which package envconfig stands in.
	Remote                  // A function whose address the user gave.
)

// A Resolver says who runs each step. Files do not say which Function is this build: it can be installed under any name,
// and a bundle of someone's own logic can have any input. So a step is ours in any of these cases:
//
//   - Its function is in Names or Bundles, or has our package.
//   - Some step in the files gives its function an input that only we can read, or its resources have our record.
//   - It is written for function-patch-and-transform, this build can read that, and the pipeline has no other step of ours.
//   - It is the only step that is unaccounted for, in a Composition that has our label or under a bundle that nothing
//     else has identified.
type Resolver struct {
	Dispatcher *dispatch.Dispatcher
	Bundles    Bundles
	Fleet      *fleet.Fleet

	Names   []string // Functions that are this build.
	Remotes []string // Steps or functions whose address the user gave.
	// Fallbacks are functions whose address the user gave, to be called only if we cannot run their steps ourselves.
	Fallbacks []string
	Skip      []string // Steps or functions to leave out.
	// DecisionsOnly is set by a command that shows no desired state. It then reads fewer Secrets from a cluster, and needs
	// no Function and no bundle: see absent.go.
	DecisionsOnly bool

	once            sync.Once
	hasBuiltInLogic bool               // This build has the built-in logic.
	firstVersion    string             // The oldest built-in version.
	firstChecker    inputcheck.Checker // Its check of an input.
	ourFunctions    map[string]bool    // Functions that the fleet shows to be this build.
	recorders       map[string]bool    // Those of them that have left our record on a resource.
	incumbents      map[string]bool    // Functions that the fleet gives function-patch-and-transform's input.
	resolutions     sync.Map           // From *fleet.Composition to map[*fleet.Step]resolution.

	connectionDetails sync.Map // From a *fleet.Composition, or the name of one, to whether its inputs mention them.

	absentOnce   sync.Once
	absent       map[string]*dispatch.Dispatcher // By Function, what stands in for a bundle that is not given.
	lacksOldStep sync.Map                        // From the name of a Composition to whether one of its revisions cannot be run.
}

type resolution struct {
	role Role
	// isStandIn marks a step that the dispatcher runs here, but that something else runs in a cluster.
	isStandIn bool
}

func (r *Resolver) resolutionOf(composition *fleet.Composition, step *fleet.Step) resolution {
	r.once.Do(r.scanFleet)
	cached, ok := r.resolutions.Load(composition)
	if !ok {
		cached, _ = r.resolutions.LoadOrStore(composition, r.resolve(composition))
	}
	resolutions, _ := cached.(map[*fleet.Step]resolution)
	return resolutions[step]
}

// Role returns who runs a step of a Composition.
func (r *Resolver) Role(composition *fleet.Composition, step *fleet.Step) Role {
	return r.resolutionOf(composition, step).role
}

// StandIn returns the logic version that stands in for function-patch-and-transform or "mode: Resources", if one of those runs
// the step in a cluster. Otherwise it returns "".
func (r *Resolver) StandIn(composition *fleet.Composition, step *fleet.Step) string {
	if !r.resolutionOf(composition, step).isStandIn {
		return ""
	}
	return r.firstVersion
}

// VersionToForce returns the step's StandIn, if the dispatcher would choose another version.
func (r *Resolver) VersionToForce(composition *fleet.Composition, step *fleet.Step) string {
	if version := r.StandIn(composition, step); version != "" && version != r.Choice(composition, step).Target.Version {
		return version
	}
	return ""
}

// RemoteName returns the name under which the user gave the address for a Remote step.
func (r *Resolver) RemoteName(step *fleet.Step) string {
	if slices.Contains(r.Remotes, step.Name) && !slices.Contains(r.Remotes, step.FunctionRef.Name) {
		return step.Name
	}
	return step.FunctionRef.Name
}

// Steps returns the steps of a Composition that have one of the given roles.
func (r *Resolver) Steps(composition *fleet.Composition, roles ...Role) []*fleet.Step {
	return slices.DeleteFunc(slices.Clone(composition.Steps), func(step *fleet.Step) bool {
		return !slices.Contains(roles, r.Role(composition, step))
	})
}

func (r *Resolver) scanFleet() {
	for _, version := range slices.Backward(cmp.Or(r.Bundles.BuiltIn, r.Dispatcher).Versions()) {
		if checker, ok := version.Function.(inputcheck.Checker); ok {
			r.hasBuiltInLogic, r.firstVersion, r.firstChecker = true, version.Name, checker
		}
	}
	r.ourFunctions, r.recorders, r.incumbents = map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, composition := range slices.Concat(r.Fleet.Compositions, r.Fleet.Revisions) {
		for _, step := range composition.Steps {
			if r.hasOurInput(step) {
				r.ourFunctions[step.FunctionRef.Name] = true
			} else if inputGroup(step) == incumbentGroup {
				r.incumbents[step.FunctionRef.Name] = true
			}
		}
	}
	for _, xr := range r.Fleet.XRs {
		if function := r.recorderOf(xr); function != "" {
			r.ourFunctions[function], r.recorders[function] = true, true
		}
	}
}

// recorderOf returns the function that has put our record on an XR's resources, if only one can have done that.
func (r *Resolver) recorderOf(xr *fleet.XR) string {
	if xr.Composition == nil || !xr.Composition.IsRevision() {
		return "" // The output of render has the record too.
	}
	var functions []string
	for _, step := range xr.Composition.Steps {
		if r.hasOurInput(step) || inputGroup(step) == incumbentGroup {
			functions = append(functions, step.FunctionRef.Name)
		}
	}
	if functions = slices.Compact(functions); len(functions) != 1 {
		return ""
	}
	for _, resource := range xr.Resources {
		if resource.Annotation(annotation.Edition) != "" || resource.Annotation(annotation.LogicVersion) != "" {
			return functions[0]
		}
	}
	return ""
}

func (r *Resolver) hasOurInput(step *fleet.Step) bool {
	return directive.AnyIn(wire.Read(step.Input)) || (r.hasBuiltInLogic && inputGroup(step) == manifest.Group(v1beta1.APIVersion))
}

// isKnownToBeOurs reports whether the flags or the files show that a step calls this build.
func (r *Resolver) isKnownToBeOurs(composition *fleet.Composition, step *fleet.Step) bool {
	function := step.FunctionRef.Name
	switch {
	case slices.Contains(r.Names, function) || r.Bundles.ByFunction[function] != nil:
		return true
	case fleet.PackageName(composition.PackageOf(step)) == ourPackage:
		return true
	case hasIncumbentsPackage(composition, step):
		return false
	case r.ourFunctions[function]:
		return true
	case r.incumbents[function] || calls(composition, step, incumbentPackage):
		return false // Our fields in an edit do not make it another function.
	}
	return slices.ContainsFunc(composition.Steps, func(other *fleet.Step) bool {
		return other.FunctionRef.Name == function && r.hasOurInput(other)
	})
}

func (r *Resolver) resolve(composition *fleet.Composition) map[*fleet.Step]resolution {
	known := map[*fleet.Step]Role{}
	for _, step := range composition.Steps {
		known[step] = r.knownRole(composition, step)
	}
	guessed, resolutions := r.guess(composition, known), map[*fleet.Step]resolution{}
	isOldMode := oldmode.UsedBy(composition.Document) && composition.Label(annotation.LogicVersion) == ""
	for step, role := range known {
		switch function := step.FunctionRef.Name; {
		case (role != Skipped && role != Incumbent) || r.isSkippedByUser(step):
		case slices.Contains(guessed, function):
			role = Ours
		case role == Skipped && slices.Contains(r.Fallbacks, function):
			role = Remote
		}
		resolutions[step] = resolution{role, known[step] == Incumbent || (role == Ours && isOldMode)}
	}
	return resolutions
}

func (r *Resolver) knownRole(composition *fleet.Composition, step *fleet.Step) Role {
	switch {
	case r.isSkippedByUser(step):
		return Skipped
	case isNamedIn(r.Remotes, step):
		return Remote
	case selectsEnvironment(composition, step) && r.Bundles.ByFunction[step.FunctionRef.Name] == nil:
		return Environment
	case r.isKnownToBeOurs(composition, step):
		return Ours
	case r.MayCallIncumbent(composition, step) || (r.hasBuiltInLogic && r.hasOurInput(step)):
		return Incumbent
	}
	return Skipped
}

// guess returns the functions that we assume to be ours, if none in the pipeline is known to be.
func (r *Resolver) guess(composition *fleet.Composition, known map[*fleet.Step]Role) []string {
	var incumbents, others []string
	for step, role := range known {
		switch {
		case role == Ours:
			return nil
		case role == Incumbent:
			incumbents = append(incumbents, step.FunctionRef.Name)
		case role == Skipped && !r.isSkippedByUser(step) && !IsAutoReady(composition, step):
			others = append(others, step.FunctionRef.Name)
		}
	}
	isLabelled := composition.Label(annotation.LogicVersion) != ""
	if len(incumbents) > 0 || (!isLabelled && (r.hasBuiltInLogic || len(r.ourFunctions) > 0)) {
		return incumbents
	}
	if others = slices.Compact(slices.Sorted(slices.Values(others))); len(others) > 1 {
		others = slices.DeleteFunc(others, isCommunityFunction)
	}
	if len(others) > 1 || (len(others) == 1 && isCommunityFunction(others[0]) && slices.Contains(r.Fallbacks, others[0])) {
		return nil
	}
	return others
}

func (r *Resolver) isSkippedByUser(step *fleet.Step) bool { return isNamedIn(r.Skip, step) }

// isNamedIn reports whether names has the step's own name, or that of its function.
func isNamedIn(names []string, step *fleet.Step) bool {
	return slices.Contains(names, step.Name) || slices.Contains(names, step.FunctionRef.Name)
}
