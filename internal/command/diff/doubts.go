package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// addDoubts fails an entry whose changes may not be all that would happen, or would not happen at all.
func (c *comparer) addDoubts(entry *Entry, before, after side) {
	entry.Err = cmp.Or(entry.Err, c.checkStepsNotRun(entry, before, after))
	for _, note := range without(after.xr.Notes, before.xr.Notes) {
		// A note on the nearest copy names its file, which two states have in different folders.
		if after.xr.Parent == nil && (c.Edit == nil || c.Edit.Rewrites(before.xr) || c.Edit.ChangesDefinitions()) {
			entry.Notes = append(entry.Notes, after.outcome.Secrets.Message(note))
		}
	}
	if c.Edit != nil && after.xr.Parent == nil && (c.Edit.Rewrites(before.xr) || c.Edit.ChangesDefinitions()) {
		// The API server goes on serving an XR that it has stored, whatever the XRD has become.
		entry.addMisfits(before.xr.Misfits(), after.xr.Misfits(), before.xr.IsFromCluster() && !c.Edit.Rewrites(before.xr))
	}
	changed := map[string]bool{}
	for _, change := range entry.Changes {
		changed[change.Resource] = true
	}
	redefines := c.Edit != nil && c.Edit.ChangesDefinitions()
	if len(changed) == 0 && !redefines {
		return
	}
	mayDiffer := func(key string) bool {
		return redefines || changed[mask.TextWithoutDigests(after.outcome.Secrets.Key(key))]
	}
	if refusals := after.outcome.Refusals(after.xr, mayDiffer); len(refusals) > 0 {
		entry.addRefusals(before.outcome.Refusals(before.xr, mayDiffer), refusals)
	}
}

// addMisfits adds what an XR's XRD would refuse in it, and does not refuse today.
func (e *Entry) addMisfits(today, next problem.List, isOnlyRisk bool) {
	for _, p := range next {
		if slices.ContainsFunc(today, func(old problem.Problem) bool { return old.Message == p.Message }) {
			continue
		}
		if message := "it would not fit its XRD: " + pipeline.WithoutValue(p); isOnlyRisk {
			e.Warnings = append(e.Warnings, message)
		} else {
			e.Err = cmp.Or(e.Err, errors.New(message))
		}
	}
}

// addRefusals only warns of what the API server refuses today as well. The CRD that is given may be older than the cluster's.
func (e *Entry) addRefusals(today, next []pipeline.Refusal) {
	isOld := map[pipeline.Refusal]bool{}
	for _, refusal := range today {
		isOld[refusal] = true
	}
	for _, refusal := range next {
		if isOld[refusal] || refusal.IsLikely || e.Err != nil {
			e.Warnings = append(e.Warnings, refusal.Message)
		} else {
			e.Err = errors.New("would fail: " + refusal.Message)
		}
	}
}

// checkStepsNotRun returns an error if an edit changes a step that is not run here, or what that step is given.
func (c *comparer) checkStepsNotRun(entry *Entry, before, after side) error {
	old, proposed := before.xr.Composition, after.xr.Composition
	isAutoReady := func(composition *fleet.Composition, step *fleet.Step) bool {
		return c.runner.Role(composition, step) == steps.Skipped && steps.IsAutoReady(composition, step)
	}
	if c.changedStep(old, proposed, isAutoReady) != "" {
		entry.Changes = append(entry.Changes, compare.Change{Type: compare.FieldChanged, Path: "ready", Before: unknown, After: unknown})
	}
	isNotRun := func(composition *fleet.Composition, step *fleet.Step) bool {
		role := c.runner.Role(composition, step)
		return (role == steps.Skipped && !steps.IsAutoReady(composition, step)) || (role == steps.Environment && c.runner.Environment != nil)
	}
	if name := c.changedStep(old, proposed, isNotRun); name != "" {
		return fmt.Errorf("cannot be compared, as the edit changes, moves, adds or removes the step %q, which is not run here", name)
	}
	if name := c.upgradedStep(old, proposed); name != "" {
		return fmt.Errorf("cannot be compared, as the edit changes the package that the step %q calls", name)
	}
	i := slices.IndexFunc(proposed.Steps, func(step *fleet.Step) bool { return isNotRun(proposed, step) })
	if i >= 0 && c.Edit != nil && (c.Edit.ChangesData() || !hasSameSpec(before.xr, after.xr) || !hasSameContext(before, after)) {
		return fmt.Errorf("cannot be compared, as the edit changes what the step %q may read, and that is not run here", proposed.Steps[i].Name)
	}
	return nil
}

// changedStep returns the name of one of the selected steps that differs between two pipelines in its content or its place, or "".
func (c *comparer) changedStep(old, proposed *fleet.Composition, isSelected func(*fleet.Composition, *fleet.Step) bool) string {
	type part struct{ name, content string } // It is empty for a row of other steps.
	partsOf := func(composition *fleet.Composition) (parts []part) {
		for _, step := range composition.Steps {
			if !isSelected(composition, step) {
				parts = append(parts, part{})
				continue
			}
			fields := terminal.Value([]any{step.FunctionRef, step.Package, step.Credentials, step.Requirements})
			parts = append(parts, part{step.Name, string(wire.Read(step.Input).AppendCanonical([]byte(fields)))})
		}
		return slices.Compact(parts)
	}
	before, after := partsOf(old), partsOf(proposed)
	for len(before) > 0 && len(after) > 0 && before[0].content == after[0].content {
		before, after = before[1:], after[1:]
	}
	for _, p := range slices.Concat(after, before) {
		if p.content != "" {
			return p.name
		}
	}
	return ""
}

// upgradedStep returns the name of a step whose Function gets another package, or "". Our own versions do not change with that.
func (c *comparer) upgradedStep(old, proposed *fleet.Composition) string {
	for _, step := range proposed.Steps {
		isOurs := c.runner.Role(proposed, step) == steps.Ours && c.runner.StandIn(proposed, step) == ""
		if !isOurs && step.Package == "" && old.PackageOf(step) != "" && old.PackageOf(step) != proposed.PackageOf(step) {
			return step.Name
		}
	}
	return ""
}

// hasSameSpec leaves out the revision, which every edit of a Composition changes.
func hasSameSpec(a, b *fleet.XR) bool {
	withoutRevision := func(xr *fleet.XR) map[string]any {
		object := wire.Read(wire.Without(xr.Stored, "status")).DecodeObject()
		unstructured.RemoveNestedField(object, xr.CrossplaneField("compositionRevisionRef")...)
		unstructured.RemoveNestedField(object, xr.CrossplaneField("compositionRef")...)
		compare.RemoveOurAnnotations(object)
		return object
	}
	return reflect.DeepEqual(withoutRevision(a), withoutRevision(b))
}

func hasSameContext(a, b side) bool {
	environment := func(s side) []byte { return wire.Read(s.outcome.Context).At(envconfig.ContextKey).AppendCanonical(nil) }
	return bytes.Equal(environment(a), environment(b))
}
