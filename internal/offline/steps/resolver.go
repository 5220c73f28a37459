// Package steps works out who runs each step of a pipeline, when the commands run it on files.
package steps

import (
	"slices"
	"strings"
	"sync"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const incumbentGroup = "pt.fn.crossplane.io"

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
//   - Its function is in Names.
//   - Some step in the files gives its function an input that only we can read.
//   - It has function-patch-and-transform's input, this build can read that, and the pipeline has no other step of ours.
//   - It is the only step that is unaccounted for, in a Composition that has our label or under a bundle that nothing
//     else has identified.
type Resolver struct {
	Dispatcher *dispatch.Dispatcher
	Fleet      *fleet.Fleet

	Names   []string // Functions that are this build.
	Remotes []string // Steps or functions whose address the user gave.
	// Fallbacks are functions whose address the user gave, to be called only if we cannot run their steps ourselves.
	Fallbacks []string
	Skip      []string // Steps or functions to leave out.

	once            sync.Once
	hasBuiltInLogic bool            // This build has the built-in logic.
	ourFunctions    map[string]bool // Functions that are given an input of ours somewhere in the fleet.
	roles           sync.Map        // From *fleet.Composition to map[*fleet.Step]Role.

	connectionDetails sync.Map // From a *fleet.Composition, or the name of one, to whether its inputs mention them.
}

// Role returns who runs a step of a Composition.
func (r *Resolver) Role(composition *fleet.Composition, step *fleet.Step) Role {
	r.once.Do(r.scanFleet)
	cached, ok := r.roles.Load(composition)
	if !ok {
		cached, _ = r.roles.LoadOrStore(composition, r.resolve(composition))
	}
	roles, _ := cached.(map[*fleet.Step]Role)
	return roles[step]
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
	r.hasBuiltInLogic = slices.ContainsFunc(r.Dispatcher.Versions(), func(v dispatch.Version) bool {
		_, ok := v.Function.(inputcheck.Checker)
		return ok
	})
	r.ourFunctions = map[string]bool{}
	for _, composition := range slices.Concat(r.Fleet.Compositions, r.Fleet.Revisions) {
		for _, function := range r.ourFunctionsIn(composition) {
			r.ourFunctions[function] = true
		}
	}
}

func (r *Resolver) ourFunctionsIn(composition *fleet.Composition) []string {
	var functions []string
	for _, step := range composition.Steps {
		if directive.AnyIn(wire.Read(step.Input)) || (r.hasBuiltInLogic && inputGroup(step) == manifest.Group(v1beta1.APIVersion)) {
			functions = append(functions, step.FunctionRef.Name)
		}
	}
	return functions
}

func inputGroup(step *fleet.Step) string { return manifest.Group(step.InputField("apiVersion").Text()) }

func (r *Resolver) resolve(composition *fleet.Composition) map[*fleet.Step]Role {
	ours := slices.Concat(r.Names, r.ourFunctionsIn(composition))
	if !slices.ContainsFunc(composition.Steps, func(step *fleet.Step) bool { return r.role(step, ours) == Ours }) {
		ours = append(ours, r.guess(composition)...)
	}
	roles := map[*fleet.Step]Role{}
	for _, step := range composition.Steps {
		roles[step] = r.role(step, ours)
		if roles[step] == Skipped && !r.isSkippedByUser(step) && slices.Contains(r.Fallbacks, step.FunctionRef.Name) {
			roles[step] = Remote
		}
	}
	return roles
}

func (r *Resolver) role(step *fleet.Step, ours []string) Role {
	switch {
	case r.isSkippedByUser(step):
		return Skipped
	case isNamedIn(r.Remotes, step):
		return Remote
	case inputGroup(step) == envconfig.Group:
		return Environment
	case r.ourFunctions[step.FunctionRef.Name] || slices.Contains(ours, step.FunctionRef.Name):
		return Ours
	case r.hasBuiltInLogic && inputGroup(step) == incumbentGroup:
		return Incumbent
	}
	return Skipped
}

// guess returns the functions that we assume to be ours, in a pipeline where none is known to be.
func (r *Resolver) guess(composition *fleet.Composition) []string {
	var incumbents, others []string
	for _, step := range composition.Steps {
		if role := r.role(step, nil); role == Incumbent {
			incumbents = append(incumbents, step.FunctionRef.Name)
		} else if role == Skipped && !r.isSkippedByUser(step) && !r.isAutoReady(step) {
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

func isCommunityFunction(name string) bool {
	known := []string{
		"patch-and-transform", "go-templating", "kcl", "cue", "python", "sequencer", "extra-resources", "cel-filter",
		"status-transformer", "tag-manager",
	}
	return slices.ContainsFunc(known, func(known string) bool { return strings.HasSuffix(name, "function-"+known) })
}

func (r *Resolver) isSkippedByUser(step *fleet.Step) bool { return isNamedIn(r.Skip, step) }

// isNamedIn reports whether names has the step's own name, or that of its function.
func isNamedIn(names []string, step *fleet.Step) bool {
	return slices.Contains(names, step.Name) || slices.Contains(names, step.FunctionRef.Name)
}

func (r *Resolver) isAutoReady(step *fleet.Step) bool {
	function := r.Fleet.Get("pkg.crossplane.io/v1", "Function", "", step.FunctionRef.Name)
	return strings.Contains(step.FunctionRef.Name, "auto-ready") ||
		(function != nil && strings.Contains(function.At("spec", "package").Text(), "function-auto-ready"))
}
