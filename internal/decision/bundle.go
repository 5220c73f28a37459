// Package decision chooses which logic an XR runs. This package chooses the target, which is the version that a
// Composition asks for. Package rollout then decides when each XR takes it.
//
// Everything here and in the packages below is a pure function of its arguments, and returns plain values. The server
// and the commands both use them, so they cannot disagree.
package decision

import (
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Bundle describes the versions in one build.
type Bundle struct {
	// Reader knows the versions' names, and reads the dispatcher's fields of an input.
	*directive.Reader

	// Default is the version for an XR whose Composition chooses none. It may be empty.
	Default string
	// Passthrough maps an older function's apiVersion to the default for its inputs, which no revision's label overrides.
	Passthrough map[string]string
	// Origin is the version that an XR has been running if it has resources and no record. It may be empty.
	Origin string
}

// A Rule says what chose the target. Without a rollout, it is the reason of the LogicVersion condition.
type Rule string

// The rules, in the order in which they are tried.
const (
	Forced     Rule = "Forced" // By a command: for its flag, or to stand in for another function.
	ByInput    Rule = "Input"
	ByRevision Rule = "Revision"
	ByDefault  Rule = "Default"
)

// A Target is the version that a Composition asks for.
type Target struct {
	// Version is empty if nothing chooses one and the bundle has no default.
	Version string
	Rule    Rule
	// Why says in words what chose the version.
	Why string
	// IgnoresLabel is whether the input is an older function's, so that the revision is not fetched.
	IgnoresLabel bool
}

// NeedsRevision reports whether the target depends on the XR's CompositionRevision.
func (b *Bundle) NeedsRevision(d directive.Directives) bool {
	t := b.Choose(d, wire.Value{})
	return d.IsPipeline || t.Rule == ByDefault && !t.IgnoresLabel
}

// Choose returns the target of a pipeline step. The revision may be missing. The version that it returns may not be in
// the bundle, so call CheckTarget before running it.
func (b *Bundle) Choose(d directive.Directives, revision wire.Value) Target {
	switch {
	case d.IsPipeline:
		return Target{Version: edition.Pipeline, Rule: ByRevision, Why: "as the XR's revision has it"}
	case d.Forced:
		return Target{Version: d.LogicVersion, Rule: Forced, Why: "chosen for this preview"}
	case d.HasLogicVersion:
		return Target{Version: d.LogicVersion, Rule: ByInput, Why: "chosen by the input's logicVersion"}
	}
	if version, ok := b.Passthrough[d.APIVersion()]; ok && d.Rollout == nil {
		return Target{Version: version, Rule: ByDefault, Why: "the default, as the input chooses no version", IgnoresLabel: true}
	}
	metadata := revision.At("metadata")
	if label := metadata.At("labels", annotation.LogicVersion); label.Exists() {
		why := fmt.Sprintf("chosen by the label of CompositionRevision %q", metadata.At("name").Text())
		return Target{Version: label.Text(), Rule: ByRevision, Why: why}
	}
	return Target{Version: b.Default, Rule: ByDefault, Why: "the default, as neither the input nor the revision chooses a version"}
}

// VersionIn returns the logic version that an input names in a revision, or "" if neither of them names one.
func (b *Bundle) VersionIn(input, revision wire.Value) string {
	d, _ := b.Read(input.Struct(), "")
	if t := b.Choose(d, revision); t.Rule != ByDefault {
		return t.Version
	}
	return ""
}

// CheckTarget returns an error if the bundle cannot run the target.
func (b *Bundle) CheckTarget(t Target) error {
	err := b.CheckVersion(t.Version)
	switch {
	case t.Version == edition.Pipeline && t.Rule == ByRevision:
		return nil
	case err != nil && t.Rule == ByDefault:
		return fmt.Errorf("no logic version is chosen, and this build has no default: "+
			"set the input's logicVersion, or the Composition's label %s, to one of %s", annotation.LogicVersion,
			strings.Join(b.Versions(), ", "))
	case err != nil && t.Rule == ByRevision:
		return fmt.Errorf("cannot run the version %s: %w", t.Why, err)
	}
	return err
}
