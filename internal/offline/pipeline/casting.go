package pipeline

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/inspect"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

const incumbentGroup = "pt.fn.crossplane.io"

// A Role says who runs a step.
type Role int

// The roles of a step.
const (
	Skipped     Role = iota // Nobody can, or the user said not to.
	Ours                    // The dispatcher.
	Incumbent               // function-patch-and-transform beside us. The dispatcher stands in, but forces no version.
	Environment             // function-environment-configs, for which package envconfig stands in.
	Remote                  // A function whose address the user gave.
)

// A Casting tells who runs each step. Files do not say which Function is this
// build: it can be installed under any name, and a bundle can have any input.
// So a step is ours if its function is
//
//   - one of Names, or
//   - named by any step whose input only we could read, or
//   - given function-patch-and-transform's input, if this build reads that, or
//   - the only one in its pipeline that could be, if nothing else tells.
type Casting struct {
	Dispatcher *dispatch.Dispatcher
	Fleet      *fleet.Fleet

	Names   []string           // Functions that are this build.
	Remotes map[string]*Client // By function or step.
	Skip    []string           // Steps or functions to leave out.

	once         sync.Once
	readsPatches bool     // This build has the built-in logic.
	marked       []string // Functions that are given an input of ours somewhere in the fleet.
	roles        sync.Map // From *fleet.Composition to map[*fleet.Step]Role.
}

// Role returns who runs a step of a Composition.
func (c *Casting) Role(composition *fleet.Composition, step *fleet.Step) Role {
	c.once.Do(c.survey)
	cached, ok := c.roles.Load(composition)
	if !ok {
		cached, _ = c.roles.LoadOrStore(composition, c.cast(composition))
	}
	roles, _ := cached.(map[*fleet.Step]Role)
	return roles[step]
}

// Steps returns the steps of a Composition that have one of the given roles.
func (c *Casting) Steps(composition *fleet.Composition, roles ...Role) []*fleet.Step {
	return slices.DeleteFunc(slices.Clone(composition.Steps), func(step *fleet.Step) bool {
		return !slices.Contains(roles, c.Role(composition, step))
	})
}

func (c *Casting) survey() {
	c.readsPatches = slices.ContainsFunc(c.Dispatcher.Versions(), func(v dispatch.Version) bool {
		_, ok := v.Function.(inspect.Checker)
		return ok
	})
	for _, composition := range slices.Concat(c.Fleet.Compositions, c.Fleet.Revisions) {
		c.marked = append(c.marked, c.markedIn(composition)...)
	}
}

func (c *Casting) markedIn(composition *fleet.Composition) []string {
	var functions []string
	for _, step := range composition.Steps {
		if hasDirective(step) || step.InputField("recordName").Exists() || (c.readsPatches && inputGroup(step) == manifest.Group(v1beta1.APIVersion)) {
			functions = append(functions, step.FunctionRef.Name)
		}
	}
	return functions
}

func hasDirective(step *fleet.Step) bool {
	return step.InputField("logicVersion").Decode() != nil || step.InputField("rollout").Decode() != nil
}

func inputGroup(step *fleet.Step) string { return manifest.Group(step.InputField("apiVersion").Text()) }

func (c *Casting) cast(composition *fleet.Composition) map[*fleet.Step]Role {
	ours := slices.Concat(c.Names, c.marked, c.markedIn(composition))
	if !slices.ContainsFunc(composition.Steps, func(step *fleet.Step) bool { return c.role(step, ours) == Ours }) {
		ours = append(ours, c.guess(composition)...)
	}
	roles := map[*fleet.Step]Role{}
	for _, step := range composition.Steps {
		roles[step] = c.role(step, ours)
	}
	return roles
}

func (c *Casting) role(step *fleet.Step, ours []string) Role {
	switch {
	case c.isWaived(step):
		return Skipped
	case c.remote(step) != nil:
		return Remote
	case inputGroup(step) == envconfig.Group:
		return Environment
	case slices.Contains(ours, step.FunctionRef.Name):
		return Ours
	case c.readsPatches && inputGroup(step) == incumbentGroup:
		return Incumbent
	}
	return Skipped
}

// guess returns the functions that are ours in a pipeline where none is known to be.
func (c *Casting) guess(composition *fleet.Composition) []string {
	var patchers, others []string
	for _, step := range composition.Steps {
		if role := c.role(step, nil); role == Incumbent {
			patchers = append(patchers, step.FunctionRef.Name)
		} else if role == Skipped && !c.isWaived(step) && !c.isAutoReady(step) {
			others = append(others, step.FunctionRef.Name)
		}
	}
	isLabelled := composition.Label(annotation.LogicVersion) != ""
	if len(patchers) > 0 || (!isLabelled && (c.readsPatches || len(c.marked) > 0)) {
		return patchers
	}
	if others = slices.Compact(slices.Sorted(slices.Values(others))); len(others) > 1 {
		others = slices.DeleteFunc(others, isCommunityFunction)
	}
	if len(others) > 1 {
		return nil
	}
	return others
}

func isCommunityFunction(name string) bool {
	return slices.ContainsFunc(
		[]string{"patch-and-transform", "go-templating", "kcl", "cue", "python", "sequencer", "extra-resources", "cel-filter", "status-transformer", "tag-manager"},
		func(known string) bool { return strings.HasSuffix(name, "function-"+known) })
}

func (c *Casting) isWaived(step *fleet.Step) bool {
	return slices.Contains(c.Skip, step.Name) || slices.Contains(c.Skip, step.FunctionRef.Name)
}

func (c *Casting) remote(step *fleet.Step) *Client {
	return cmp.Or(c.Remotes[step.FunctionRef.Name], c.Remotes[step.Name])
}

func (c *Casting) isAutoReady(step *fleet.Step) bool {
	function := c.Fleet.Get("pkg.crossplane.io/v1", "Function", "", step.FunctionRef.Name)
	return strings.Contains(step.FunctionRef.Name, "auto-ready") ||
		(function != nil && strings.Contains(function.At("spec", "package").Text(), "function-auto-ready"))
}
