package naming

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// This file refuses edits that may be right, but look more like a slip that would cost a resource. Its checks follow a run.

// Composed returns the object that a run has composed under a key, or nil.
type Composed func(key string) map[string]any

const howToName = "Give every template a name: the one that composed resource-0 the name resource-0, and so on"

func groupKind(apiVersion, kind any) schema.GroupKind {
	apiVersionText, _ := apiVersion.(string)
	kindText, _ := kind.(string)
	return schema.FromAPIVersionAndKind(apiVersionText, kindText).GroupKind()
}

// CheckSwaps fails if anonymous templates of one kind may have been reordered and edited at once.
func (x *Index) CheckSwaps(composed Composed) error {
	edited := map[schema.GroupKind]Template{}
	digestOf := func(t Template) string { return x.existing(t.Name).Annotation(annotation.Digest) }
	for _, t := range x.edited {
		kind := groupKind(x.existing(t.Name).At("apiVersion").Text(), x.existing(t.Name).At("kind").Text())
		// Templates that were equal, or are equal now, have nothing to swap.
		if other, ok := edited[kind]; ok && other.Digest != t.Digest && digestOf(other) != digestOf(t) {
			return fmt.Errorf("the templates of %s and %s have both changed, and both compose a %s, so they may have changed places. %s",
				other.Name, t.Name, kind.Kind, howToName)
		}
		edited[kind] = t
	}
	if len(edited) == 0 {
		return nil
	}
	for _, added := range x.plan.templates {
		if x.observed[added.Name] != nil {
			continue
		}
		object := composed(added.Name)
		if t, ok := edited[groupKind(object["apiVersion"], object["kind"])]; ok {
			live := x.existing(t.Name).DecodeObject()
			if own, rival := fitOf(composed(t.Name), live), fitOf(object, live); rival.same > own.same && rival.different < own.different {
				return fmt.Errorf("%s is more like the new template at %s than like its own, which has changed, so they may have changed places. %s",
					t.Name, added.Name, howToName)
			}
		}
	}
	return nil
}

// A fit counts the values of a composed object that a live one has too, and those that it does not have.
type fit struct{ same, different int }

func fitOf(composed, live map[string]any) fit {
	var f fit
	for key, v := range composed {
		if key != "metadata" { // A resource's name is kept, whichever template it has.
			f.add(v, live[key])
		}
	}
	f.add(fieldpath.Below(composed, "metadata", "labels"), fieldpath.Below(live, "metadata", "labels"))
	return f
}

func (f *fit) add(composed, live any) {
	switch composed := composed.(type) {
	case nil:
	case map[string]any:
		for key, v := range composed {
			f.add(v, fieldpath.Below(live, key))
		}
	case []any:
		for i, v := range composed {
			item, _ := fieldpath.Child(live, fieldpath.Item(i))
			f.add(v, item)
		}
	default:
		want, _ := value.Text(composed)
		if got, isScalar := value.Text(live); isScalar && got == want {
			f.same++
		} else {
			f.different++
		}
	}
}

// CheckSources fails if a move's destination would be created, while a resource of its kind would be deleted whose name is nearly the
// move's source.
func (x *Index) CheckSources(composed Composed) error {
	if len(x.plan.sources) == 0 {
		return nil
	}
	var orphans map[string][]string // Their names, by kind.
	for _, c := range x.claims {
		if len(x.plan.sources[c.name]) == 0 || !x.isVacant(c) || composed(c.key) == nil {
			continue
		}
		if orphans == nil {
			orphans = x.orphansByKind()
		}
		for _, from := range x.plan.sources[c.name] {
			if near := problem.Nearest(from, orphans[c.template.Kind]); near != "" {
				return fmt.Errorf("moved has an entry from %q, but the resource is called %q, and would be deleted. "+
					"Correct the entry, or remove it if that is another resource", from, near)
			}
		}
	}
	return nil
}

// orphansByKind leaves out the items of loops that the input still has. Those have left their list.
func (x *Index) orphansByKind() map[string][]string {
	r, names := x.newRecovery(), map[string][]string{}
	for _, key := range r.orphans {
		if kind := x.existing(key).At("kind").Text(); !x.plan.loops[r.loopOf(key)] {
			names[kind] = append(names[kind], x.Name(key))
		}
	}
	return names
}
