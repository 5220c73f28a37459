package diff

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A liveFinder finds the live fields of one run.
type liveFinder struct {
	side
	hasResources bool
	keys         map[string]string         // One key for each template that composes something.
	environment  map[string]fieldpath.Path // The live fields of the environment.
	rules        map[liveField]string
}

// addTemplate adds what one template fills. Its name is the one that it has after the edit.
func (f *liveFinder) addTemplate(input outline, t inputcheck.Template, name string) {
	key := f.keys[t.Name]
	kind, _ := t.Base["kind"].(string)
	resource := liveField{resource: mask.TextWithoutDigests(f.outcome.Secrets.Key(name)), kind: cmp.Or(kindAt(f.outcome, key), kind)}
	add := func(field liveField, path string, rule any) {
		field.path = path
		f.rules[field] += terminal.Value([]any{name, rule})
	}
	switch {
	case t.At == nil:
	case key == "" && !f.waitsForLive(input, t):
		return // This XR never has the resource.
	case key == "":
		template, _ := input.at(t.At).(map[string]any)
		template = maps.Clone(template)
		delete(template, "name")
		add(resource, everyField, template)
		for _, p := range t.Patches {
			add(resource, everyField, input.at(p.At)) // It may be in a patch set.
		}
		return
	case f.isLive(t.Condition):
		add(resource, existence, input.at(t.Condition.At))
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
			f.environment[p.Target.String()] = p.Target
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

// waitsForLive reports whether a template that composes nothing here may do so on a cluster.
func (f *liveFinder) waitsForLive(input outline, t inputcheck.Template) bool {
	isRequired := func(p inputcheck.Patch) bool {
		return input.at(p.At.Field("policy").Field("fromFieldPath")) == "Required" && p.To == patchtrace.Composed && f.readsLive(p, "")
	}
	return !f.hasResources && (f.isLive(t.Condition) || f.isLive(t.ItemsExpression) || (len(t.Items) > 0 && t.Items[0].Key == "status") ||
		slices.ContainsFunc(t.Patches, isRequired) || (input.at(t.At.Field("dependsOn")) != nil && t.Condition == nil && !t.IsLoop))
}

func (f *liveFinder) isLive(e *inputcheck.Expression) bool {
	return e != nil && !f.hasResources && slices.ContainsFunc(e.Reads, func(r inputcheck.Read) bool {
		isComposed := r.Path.MayOverlap(fieldpath.At("observed", "resources")) && len(r.Path) > 1
		return isComposed || slices.Contains(r.Path, fieldpath.Segment{Key: "status"})
	})
}

// readsLive reports whether a patch reads something that the XR or its resource would have on a cluster, but lacks here.
func (f *liveFinder) readsLive(p inputcheck.Patch, key string) bool {
	if f.hasResources {
		return false
	}
	if f.isLive(p.Expression) || f.isLive(p.Condition) {
		return true
	}
	lacks := func(object *structpb.Struct, path fieldpath.Path) bool {
		value, err := fieldpath.Rules{}.Find(wire.Read(object), path)
		return err != nil || !value.Exists()
	}
	return slices.ContainsFunc(p.Sources, func(source fieldpath.Path) bool {
		switch p.From {
		case patchtrace.Composed:
			return f.xr.Resources[key] == nil || lacks(f.xr.Resources[key].Object, source)
		case patchtrace.Composite:
			return len(source) > 0 && source[0].Key == "status" && lacks(f.xr.Stored, source)
		default:
			return f.environment[source.String()] != nil || slices.ContainsFunc(slices.Collect(maps.Values(f.environment)), source.MayOverlap)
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
