package diff

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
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
		change := compare.Change{Type: compare.FieldChanged, Resource: f.resource, Kind: f.kind, Path: f.path, Before: unknown, After: unknown}
		if old[f] == "" && f.path != "ready" {
			change.Type, change.Before = compare.FieldAdded, nil
		} else if proposed[f] == "" && f.path != "ready" {
			change.Type, change.After = compare.FieldRemoved, nil
		}
		entry.Changes = append(entry.Changes, change)
	}
}

// liveFields returns, for each live field of a run, the text of the rules that fill it.
func (c *comparer) liveFields(s side, hasResources bool, renamed map[string]string) map[liveField]string {
	finder := liveFinder{side: s, hasResources: hasResources, rules: map[liveField]string{}, keys: map[string]string{}}
	for key, resource := range s.outcome.Desired.GetResources() {
		object := wire.Read(resource.GetResource())
		name := cmp.Or(object.Annotation(annotation.Loop), object.Annotation(annotation.Template), key)
		finder.keys[name] = min(cmp.Or(finder.keys[name], key), key)
	}
	for _, step := range c.runner.Steps(s.xr.Composition, steps.Ours, steps.Incumbent) {
		input := c.outlineOf(step)
		for _, t := range input.templates {
			if key := finder.keys[t.Name]; key != "" || t.At == nil {
				finder.addTemplate(input, t, key, cmp.Or(renamed[t.Name], t.Name))
			}
		}
	}
	return finder.rules
}

// An outline is a step's input, and what its templates read and write.
type outline struct {
	value     map[string]any
	templates []inputcheck.Template
}

// outlineOf asks the version that can read the most, so that the outline does not depend on which one runs.
func (c *comparer) outlineOf(step *fleet.Step) outline {
	cached, _ := c.variants.Load(step)
	found, ok := cached.(outline)
	if ok {
		return found
	}
	found.value = step.InputMap()
	maps.DeleteFunc(found.value, func(field string, _ any) bool {
		return slices.Contains([]string{"logicVersion", "rollout", "recordName"}, field)
	})
	for _, version := range c.runner.Versions() {
		if outliner, ok := version.Function.(inputcheck.Outliner); ok {
			if templates := outliner.Outline(found.value); len(templates) >= len(found.templates) {
				found.templates = templates
			}
		}
	}
	c.variants.Store(step, found)
	return found
}

func (o outline) at(path fieldpath.Path) any {
	var value any = o.value
	for _, segment := range path {
		value, _ = fieldpath.Child(value, segment)
	}
	return value
}

// A liveFinder finds the live fields of one run.
type liveFinder struct {
	side
	hasResources bool
	keys         map[string]string // One key for each template that composes something.
	environment  []fieldpath.Path  // The live fields of the environment.
	rules        map[liveField]string
}

// addTemplate adds what one template fills from the resource with the given key. Its name is the one that it has after the edit.
func (f *liveFinder) addTemplate(input outline, t inputcheck.Template, key, name string) {
	resource := liveField{resource: mask.TextWithoutDigests(f.outcome.Secrets.Key(name)), kind: kindAt(f.outcome, key)}
	add := func(field liveField, path string, rule any) {
		field.path = path
		f.rules[field] += terminal.Value([]any{name, rule})
	}
	for _, p := range t.Patches {
		if len(p.Target) == 0 || !f.readsLive(p, key) {
			continue
		}
		switch p.To {
		case patchtrace.Composed:
			add(resource, p.Target.String(), input.at(p.At))
		case patchtrace.Composite:
			add(liveField{}, p.Target.String(), input.at(p.At))
		default:
			f.environment = append(f.environment, p.Target)
			add(liveField{}, "environment."+p.Target.String(), input.at(p.At))
		}
	}
	if t.At == nil {
		return
	}
	if checks, _ := input.at(t.At.Field("readinessChecks")).([]any); len(checks) > 0 && !f.hasResources {
		add(resource, "ready", checks)
	}
	details, _ := input.at(t.At.Field("connectionDetails")).([]any)
	for _, detail := range details {
		fields, _ := detail.(map[string]any)
		name, _ := cmp.Or(fields["name"], fields["fromConnectionSecretKey"]).(string)
		isLive := (fields["fromFieldPath"] != nil && !f.hasResources) || (fields["fromConnectionSecretKey"] != nil && !f.hasSecret(key))
		if isLive && f.xr.Publishes(name) {
			add(liveField{}, fieldpath.At("connectionDetails", name).String(), detail)
		}
	}
}

// readsLive reports whether a patch reads something that the XR or its resource would have on a cluster, but lacks here.
func (f *liveFinder) readsLive(p inputcheck.Patch, key string) bool {
	if f.hasResources {
		return false
	}
	lacks := func(object *structpb.Struct, path fieldpath.Path) bool {
		value, err := fieldpath.Rules{}.Find(wire.Read(object), path)
		return err != nil || !value.Exists()
	}
	isLiveRead := func(r inputcheck.Read) bool {
		return r.Path[0].Key == "observed" || (len(r.Path) > 1 && r.Path[0].Key == "xr" && r.Path[1].Key == "status")
	}
	for _, e := range []*inputcheck.Expression{p.Expression, p.Condition} {
		if e != nil && slices.ContainsFunc(e.Reads, isLiveRead) {
			return true
		}
	}
	return slices.ContainsFunc(p.Sources, func(source fieldpath.Path) bool {
		switch p.From {
		case patchtrace.Composed:
			return f.xr.Resources[key] == nil || lacks(f.xr.Resources[key].Object, source)
		case patchtrace.Composite:
			return len(source) > 0 && source[0].Key == "status" && lacks(f.xr.Stored, source)
		default:
			return slices.ContainsFunc(f.environment, source.MayOverlap)
		}
	})
}

// hasSecret reports whether the connection Secret of a resource is given.
func (f *liveFinder) hasSecret(key string) bool {
	resource := f.xr.Resources[key]
	if resource == nil {
		return false
	}
	ref := resource.At("spec", "writeConnectionSecretToRef")
	namespace := cmp.Or(ref.At("namespace").Text(), resource.Namespace)
	return f.xr.Lookup(func(string) {}).Get("v1", "Secret", namespace, ref.At("name").Text()) != nil
}
