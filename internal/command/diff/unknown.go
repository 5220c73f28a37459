package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// unknown stands for a value that only a cluster has.
const unknown = "(known only on a cluster)"

// A repository has no status and no Secrets, so a patch that reads one has no value in either run. An edit of such a patch is
// therefore found by comparing the inputs.

// A liveField is a field whose value comes from something that the files lack.
type liveField struct{ resource, kind, path string }

// These paths are no real fields.
const (
	everyField = "*"      // Of a resource that is composed only once something is live.
	existence  = "exists" // Of a resource that is composed here, but may not be once something is live.
)

// addUnknownChanges adds a change for each live field that the edit fills in another way.
func (c *comparer) addUnknownChanges(entry *Entry, before, after side) {
	if c.Edit == nil || (before.xr.Composition.Document == after.xr.Composition.Document && !c.Edit.ChangesDefinitions()) {
		return
	}
	renamed := map[string]string{}
	for _, step := range after.xr.Composition.Steps {
		for move := range step.InputField("moved").Items() {
			renamed[move.At("from").Text()] = move.At("to").Text()
		}
	}
	hasResources := len(entry.XR.Resources) > 0
	old, proposed := c.liveFields(before, hasResources, renamed), c.liveFields(after, hasResources, renamed)
	isShown := map[[2]string]bool{}
	for _, change := range entry.Changes {
		isShown[[2]string{change.Resource, change.Path}] = true
	}
	fields := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(proposed))
	slices.SortFunc(fields, func(a, b liveField) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), cmp.Compare(a.path, b.path))
	})
	for _, f := range slices.Compact(fields) {
		isAddedOrDeleted := f.resource != "" && isShown[[2]string{f.resource, ""}]
		if old[f] == proposed[f] || isShown[[2]string{f.resource, f.path}] || isAddedOrDeleted || compare.Ignores(c.Ignore, f.path) {
			continue
		}
		entry.Changes = append(entry.Changes, f.change(old[f] != "", proposed[f] != ""))
	}
}

// change returns the change to a field, given on which sides it is live.
func (f liveField) change(before, after bool) compare.Change {
	change := compare.Change{Type: compare.FieldChanged, Resource: f.resource, Kind: f.kind, Path: f.path, Before: unknown, After: unknown}
	switch {
	case before == after || f.path == "ready" || f.path == existence:
	case f.path == everyField && before:
		change = compare.Change{Type: compare.ResourceDeleted, Resource: f.resource, Kind: f.kind}
	case f.path == everyField:
		change = compare.Change{Type: compare.ResourceAdded, Resource: f.resource, Kind: f.kind}
	case before:
		change.Type, change.After = compare.FieldRemoved, nil
	default:
		change.Type, change.Before = compare.FieldAdded, nil
	}
	return change
}

// liveFields returns, for each live field of a run, the text of the rules that fill it.
func (c *comparer) liveFields(s side, hasResources bool, renamed map[string]string) map[liveField]string {
	finder := liveFinder{
		side: s, hasResources: hasResources, rules: map[liveField]string{}, keys: map[string]string{}, environment: map[string]fieldpath.Path{},
	}
	for key, resource := range s.outcome.Desired.GetResources() {
		object := wire.Read(resource.GetResource())
		name := cmp.Or(object.Annotation(annotation.Loop), object.Annotation(annotation.Template), key)
		finder.keys[name] = min(cmp.Or(finder.keys[name], key), key)
	}
	// The first pass finds the live fields of the environment, which an earlier template may read too.
	for range 2 {
		clear(finder.rules)
		for _, step := range c.runner.Steps(s.xr.Composition, steps.Ours, steps.Incumbent) {
			input := c.outlineOf(step)
			for _, t := range input.templates {
				finder.addTemplate(input, t, cmp.Or(renamed[t.Name], t.Name))
			}
		}
	}
	return finder.rules
}
