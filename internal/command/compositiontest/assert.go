package compositiontest

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/command/render"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A subject is the XR, a composed resource or a connection Secret, as Crossplane would apply it.
type subject struct {
	key    string // It is empty for the XR and its connection Secret.
	object map[string]any
}

// assert returns what is wrong with an outcome.
func (t *test) assert(xr *fleet.XR, outcome *pipeline.Outcome) []Failure {
	fatal, isFatal := errors.AsType[*pipeline.FatalError](outcome.Err)
	wantsFatal, fatalAt := t.spec.AssertFatal != "", specField("assertFatal")
	switch {
	case outcome.Err != nil && (!isFatal || !wantsFatal):
		return []Failure{t.failure(nil, "%v", outcome.Err)}
	case wantsFatal && !isFatal:
		return []Failure{t.failure(fatalAt, "no step is Fatal")}
	case wantsFatal && !strings.Contains(fatal.Message, t.spec.AssertFatal):
		return []Failure{t.failure(fatalAt, "the Fatal result does not contain %q: %v", outcome.Secrets.Message(t.spec.AssertFatal), fatal)}
	case wantsFatal && len(t.spec.AssertResources) > 0:
		return []Failure{t.failure(specField("assertResources"), "nothing is composed, as %v", fatal)}
	case wantsFatal:
		return nil
	}
	subjects, err := subjectsOf(xr, outcome)
	if err != nil {
		return []Failure{t.failure(nil, "%s", outcome.Secrets.Message(err.Error()))}
	}
	var failures []Failure
	for i, want := range t.spec.AssertResources {
		if !slices.ContainsFunc(subjects, func(s subject) bool { return matches(want, s.object) }) {
			failures = append(failures, t.explain(specField("assertResources").Index(i), want, nearest(want, subjects), outcome.Secrets)...)
		}
	}
	for i, key := range t.spec.AssertAbsent {
		if outcome.Desired.GetResources()[key] != nil {
			shown := mask.TextWithoutDigests(outcome.Secrets.Key(key))
			failures = append(failures, t.failure(specField("assertAbsent").Index(i), "the resource %q is composed", shown))
		}
	}
	return failures
}

func (t *test) failure(at fieldpath.Path, format string, args ...any) Failure {
	return Failure{Position: t.document.Locate(at), Message: fmt.Sprintf(format, args...)}
}

// subjectsOf returns what render prints, but with the XR's own metadata and spec too.
func subjectsOf(xr *fleet.XR, outcome *pipeline.Outcome) ([]subject, error) {
	objects, err := render.Objects(xr, outcome)
	if err != nil {
		return nil, err
	}
	whole, refsAt := wire.Read(xr.Stored).DecodeObject(), xr.CrossplaneField("resourceRefs")
	whole["status"] = objects[0]["status"]
	if err := unstructured.SetNestedField(whole, fieldpath.Below(objects[0], refsAt...), refsAt...); err != nil {
		return nil, err
	}
	subjects := []subject{{object: whole}}
	for i, key := range slices.Sorted(maps.Keys(outcome.Desired.GetResources())) {
		subjects = append(subjects, subject{key: key, object: objects[i+1]})
	}
	for _, connectionSecret := range objects[len(subjects):] {
		subjects = append(subjects, subject{object: connectionSecret})
	}
	return subjects, nil
}

// nearest returns the subject that an assertion was most likely written for: one of its kind, then one of its name or key, and then
// the one that differs least.
func nearest(want map[string]any, subjects []subject) subject {
	distance := func(s subject) []int {
		var distance []int
		for _, keys := range [][]string{{"kind"}, {"metadata", "annotations", fleet.KeyAnnotation}, {"metadata", "name"}} {
			if wanted := fieldpath.Below(want, keys...); wanted == nil || matches(wanted, fieldpath.Below(s.object, keys...)) {
				distance = append(distance, 0)
			} else {
				distance = append(distance, 1)
			}
		}
		unmatched := 0
		for _, d := range differences(want, s.object) {
			unmatched += countValues(d.want)
		}
		return append(distance, unmatched)
	}
	return slices.MinFunc(subjects, func(a, b subject) int { return slices.Compare(distance(a), distance(b)) })
}

func countValues(v any) (n int) {
	object, _ := v.(map[string]any)
	for _, field := range object {
		n += countValues(field)
	}
	items, _ := v.([]any)
	for _, item := range items {
		n += countValues(item)
	}
	return max(n, 1)
}

// explain returns a failure for each field in which the nearest subject differs.
func (t *test) explain(at fieldpath.Path, want map[string]any, s subject, secrets *mask.Secrets) (failures []Failure) {
	title, location := fmt.Sprintf("the XR (%s)", s.object["kind"]), flow.Composite()
	if s.key == "" && s.object["kind"] == "Secret" {
		title = "the XR's connection Secret"
	} else if s.key != "" {
		title, location = fmt.Sprintf("%s (%s)", mask.TextWithoutDigests(secrets.Key(s.key)), s.object["kind"]), secrets.Resource(s.key)
	}
	found := differences(want, s.object)
	if i := slices.IndexFunc(found, func(d difference) bool { return d.path[0].Key == "kind" }); i >= 0 {
		found = found[i : i+1] // The other fields of another kind say nothing.
	}
	view := maskedView{secrets: secrets, location: location, object: secrets.Object(s.object, location)}
	for _, d := range found {
		field := view.field(d.path)
		failure := t.failure(slices.Concat(at, d.path), "%s matches nothing. The nearest is %s, whose %s %s", at[1:], title, field, view.describe(d))
		failure.Resource, failure.Field = mask.TextWithoutDigests(secrets.Key(s.key)), field
		failures = append(failures, failure)
	}
	return failures
}

// A maskedView words the differences from one object. Where the object's value is a secret, it hides the wanted value too, since
// that is likely to be an older secret, or nearly the same.
type maskedView struct {
	secrets  *mask.Secrets
	location flow.Location
	object   map[string]any // Masked.
}

func (v maskedView) field(path fieldpath.Path) string {
	return v.secrets.Message(mask.TextWithoutDigests(v.secrets.Path(path, v.location).String()))
}

func (v maskedView) describe(d difference) string {
	hide := v.secrets.Value
	got, isShown := v.follow(d.path)
	isSecret := !d.isMissing && (!isShown || !reflect.DeepEqual(d.got, got))
	if isSecret || (v.object["kind"] == "Secret" && flow.IsSecretData(d.path[0].Key)) {
		hide = v.secrets.Whole
	}
	want := terminal.Value(mask.WithoutDigests(hide(d.want, slices.Concat(v.location, d.path))))
	wantedItems, wantsList := d.want.([]any)
	items, isList := d.got.([]any)
	_, isExpression := expressionIn(d.path[len(d.path)-1].Key)
	switch {
	case d.isMissing && isExpression:
		return "cannot be evaluated: want " + want
	case d.isMissing:
		return "is not set: want " + want
	case wantsList && isList:
		return fmt.Sprintf("has %s: want %d", terminal.Count(len(items), "item"), len(wantedItems))
	case isSecret:
		return fmt.Sprintf("is %s: want %s", terminal.Value(mask.Hidden), want)
	}
	return fmt.Sprintf("is %s: want %s", terminal.Value(d.got), want)
}

// follow returns the masked value at a path. It finds none below a key that is itself a secret.
func (v maskedView) follow(path fieldpath.Path) (at any, found bool) {
	at = v.object
	for _, segment := range path {
		if at, found = child(at, segment); !found {
			return nil, false
		}
	}
	return at, true
}
