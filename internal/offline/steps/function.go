package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// The packages that the commands know by name.
const (
	ourPackage         = "function-versioned"
	incumbentPackage   = "function-patch-and-transform"
	environmentPackage = "function-environment-configs"

	incumbentGroup = "pt.fn.crossplane.io"
)

// calls reports whether a step calls a well-known function. It goes by the package, or by the Function's name if that is not given.
func calls(composition *fleet.Composition, step *fleet.Step, wellKnown string) bool {
	if reference := composition.PackageOf(step); reference != "" {
		return fleet.PackageName(reference) == wellKnown
	}
	return strings.HasSuffix(step.FunctionRef.Name, wellKnown)
}

// IsAutoReady reports whether a step calls function-auto-ready, which changes nothing but readiness.
func IsAutoReady(composition *fleet.Composition, step *fleet.Step) bool {
	return strings.Contains(cmp.Or(fleet.PackageName(composition.PackageOf(step)), step.FunctionRef.Name), "auto-ready")
}

func inputGroup(step *fleet.Step) string { return manifest.Group(step.InputField("apiVersion").Text()) }

func selectsEnvironment(composition *fleet.Composition, step *fleet.Step) bool {
	return inputGroup(step) == envconfig.Group || (step.Input != nil && calls(composition, step, environmentPackage))
}

// MayCallIncumbent reports whether a step is written for function-patch-and-transform, which accepts an input of any apiVersion.
// A fork of it takes the same apiVersion. So a step that calls a fork counts only if the first logic version can read its input.
func (r *Resolver) MayCallIncumbent(composition *fleet.Composition, step *fleet.Step) bool {
	r.once.Do(r.scanFleet)
	switch {
	case !r.hasBuiltInLogic:
		return false
	case calls(composition, step, incumbentPackage):
		return step.Input != nil
	case inputGroup(step) != incumbentGroup:
		return false
	}
	mayBeFork := composition.PackageOf(step) != "" || strings.HasSuffix(step.FunctionRef.Name, "conditional-patch-and-transform")
	return !mayBeFork || len(r.firstChecker.Check(step.InputMap()).Errors) == 0
}

// VersionBeforeUs returns the version that gives function-patch-and-transform's answers, if all of our steps still have its input.
// The XRs of such a Composition got their resources from that function, even if its package has been changed since.
func (r *Resolver) VersionBeforeUs(composition *fleet.Composition) string {
	ours := r.Steps(composition, Ours)
	isConverted := func(step *fleet.Step) bool {
		return r.hasOurInput(step) || (inputGroup(step) != incumbentGroup && composition.Label(annotation.LogicVersion) != "")
	}
	if len(ours) == 0 || slices.ContainsFunc(ours, isConverted) {
		return ""
	}
	return r.firstVersion
}

// hasIncumbentsPackage reports whether the files prove that a step does not call this function, whatever its input says.
func hasIncumbentsPackage(composition *fleet.Composition, step *fleet.Step) bool {
	return fleet.PackageName(composition.PackageOf(step)) == incumbentPackage
}

// CheckFunction returns an error if a step gives our fields to function-patch-and-transform.
func (r *Resolver) CheckFunction(composition *fleet.Composition, step *fleet.Step) error {
	if r.StandIn(composition, step) == "" || !directive.AnyIn(wire.Read(step.Input)) {
		return nil
	}
	remedy := "change its functionRef"
	if !hasIncumbentsPackage(composition, step) {
		remedy += ", or if that Function runs this program, add --function-name " + step.FunctionRef.Name
	}
	return fmt.Errorf("the Function %s is %s, which is Fatal for an input with logicVersion, rollout or recordName: %s",
		step.FunctionRef.Name, incumbentPackage, remedy)
}

// IsOursOnlyByInput reports whether a step counts as ours although its Function has function-patch-and-transform's name. That is
// right only if someone has changed the Function's package.
func (r *Resolver) IsOursOnlyByInput(composition *fleet.Composition, step *fleet.Step) bool {
	return r.StandIn(composition, step) == "" && calls(composition, step, incumbentPackage) &&
		!slices.Contains(r.Names, step.FunctionRef.Name) && !r.recorders[step.FunctionRef.Name]
}

func isCommunityFunction(name string) bool {
	known := []string{
		"patch-and-transform", "go-templating", "kcl", "cue", "python", "sequencer", "extra-resources", "cel-filter",
		"status-transformer", "tag-manager",
	}
	return slices.ContainsFunc(known, func(known string) bool { return strings.HasSuffix(name, "function-"+known) })
}
