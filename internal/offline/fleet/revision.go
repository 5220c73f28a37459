package fleet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	hashLabel             = "crossplane.io/composition-hash"
	lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"
)

// linkRevisions ties each revision to its Composition, and each Composition to the revision that was made from it.
func (f *Fleet) linkRevisions() (err error) {
	guess := f.newParentGuesser()
	for _, r := range f.Revisions {
		r.clash = f.clash(r.Document)
		// Crossplane puts the Composition's name in a label, but a file written by hand often lacks it.
		if r.parent = r.Label(lookup.CompositionNameLabel); r.parent == "" {
			r.parent = cmp.Or(controllerOf(r.Document).At("name").Text(), guess.parentOf(r))
			if r.Revision, err = wire.With(r.Revision, r.parent, "metadata", "labels", lookup.CompositionNameLabel); err != nil {
				return &manifest.Error{Position: r.Locate(nil), Message: fmt.Sprintf("%s is malformed: %v", r, err)}
			}
		}
		f.revisionsOf[r.key()] = append(f.revisionsOf[r.key()], r)
		f.byCompositionName[r.parent] = append(f.byCompositionName[r.parent], r)
	}
	for _, c := range f.Compositions {
		c.files, f.byCompositionName[c.Name] = f.filesOf(c.Document), append(f.byCompositionName[c.Name], c)
		if err := f.reuseRevision(c); err != nil {
			return err
		}
	}
	return nil
}

// A parentGuesser finds the Composition of a revision that does not name it.
type parentGuesser struct {
	referredTo map[historyKey]string // By the name of a revision, the Composition that an XR on it refers to.
	known      map[historyKey]bool
	ofKind     map[groupKind][]string
}

func (f *Fleet) newParentGuesser() parentGuesser {
	g := parentGuesser{referredTo: map[historyKey]string{}, known: map[historyKey]bool{}, ofKind: map[groupKind][]string{}}
	if !slices.ContainsFunc(f.Revisions, func(r *Composition) bool { return r.Label(lookup.CompositionNameLabel) == "" }) {
		return g
	}
	for _, d := range slices.Backward(f.documents) {
		x := &XR{Document: d}
		if name := x.namedComposition(); name != "" {
			g.referredTo[historyKey{kindOf(d), x.revisionName()}] = name
		}
	}
	for _, c := range f.Compositions {
		g.known[c.key()], g.ofKind[c.key().xr] = true, append(g.ofKind[c.key().xr], c.Name)
	}
	return g
}

// parentOf tries the Composition that the revision's XRs refer to, then the only one for its kind, and then the one whose name
// starts the revision's. If none fits, the revision stands for a Composition of its own name.
func (g parentGuesser) parentOf(r *Composition) string {
	kind := r.key().xr
	if name := g.referredTo[historyKey{kind, r.Name}]; name != "" {
		return name
	}
	if names := g.ofKind[kind]; len(names) == 1 {
		return names[0]
	}
	for name := r.Name; strings.Contains(name, "-"); {
		if name = name[:strings.LastIndex(name, "-")]; g.known[historyKey{kind, name}] {
			return name
		}
	}
	return r.Name
}

// reuseRevision makes an existing revision the Composition's newest, if Crossplane would. It does that when a Composition has the
// same content as it had before. The revision then keeps its name, its age, and any label that was put on it by hand.
func (f *Fleet) reuseRevision(c *Composition) (err error) {
	var same *Composition
	highest, spec := 0.0, comparableSpec(c)
	for _, r := range f.revisionsOf[c.key()] {
		highest = max(highest, r.number)
		if reflect.DeepEqual(spec, comparableSpec(r)) && (hasSameHash(c, r) || hasSameMetadata(c, r)) {
			same = r
		}
	}
	if same != nil {
		c.Revision = same.Revision
	}
	if highest > 0 && (same == nil || same.number < highest) {
		c.Revision, err = wire.With(c.Revision, highest+1, "spec", "revision")
	}
	if same != nil && same.number < highest && err == nil {
		// The new number changes its spec. That is how minAge knows to start again.
		c.Revision, err = wire.With(c.Revision, max(same.At("metadata", "generation").Number(), 1)+1, "metadata", "generation")
	}
	return err
}

// comparableSpec returns a spec without what concerns only the keeping of revisions, and without the API server's defaults.
func comparableSpec(c *Composition) map[string]any {
	defaults := map[string]any{"mode": "Pipeline", "publishConnectionDetailsWithStoreConfigRef": map[string]any{"name": "default"}}
	spec := c.Map("spec")
	maps.DeleteFunc(spec, func(key string, value any) bool {
		return key == "revision" || key == "unusedRevisionHistoryLimit" || reflect.DeepEqual(value, defaults[key])
	})
	return spec
}

// hasSameHash reports whether Crossplane made a revision from the Composition's labels and annotations, whatever the revision's
// own are now. The two must have the same spec.
func hasSameHash(c, revision *Composition) bool {
	annotations, spec := c.Map("metadata", "annotations"), revision.Map("spec")
	if text := revision.Annotation(lastAppliedAnnotation); text != "" {
		annotations = map[string]any{}
		maps.Copy(annotations, c.Map("metadata", "annotations"))
		annotations[lastAppliedAnnotation] = text // kubectl will add it again.
	}
	delete(spec, "revision")
	hash := sha256.New()
	for _, part := range []map[string]any{c.Map("metadata", "labels"), annotations, spec} {
		if len(part) == 0 {
			part = nil
		}
		text, _ := yaml.Marshal(part) // It was decoded from JSON.
		hash.Write(text)
	}
	want := revision.Label(hashLabel)
	return want != "" && strings.HasPrefix(fmt.Sprintf("%x", hash.Sum(nil)), want)
}

// hasSameMetadata reports whether a revision has the Composition's labels and annotations. It may also have those that Crossplane,
// our commands or a deployment tool add, since a file in a repository never has them.
func hasSameMetadata(c, revision *Composition) bool {
	added := []string{
		lookup.CompositionNameLabel, hashLabel, annotation.Paused, annotation.StartOn, "kubectl.kubernetes.io/",
		"argocd.argoproj.io/tracking-id",
		"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name", "meta.helm.sh/", "app.kubernetes.io/instance",
		"app.kubernetes.io/managed-by",
	}
	for _, field := range []string{"labels", "annotations"} {
		own, theirs := textMap(c.At("metadata", field)), textMap(revision.At("metadata", field))
		maps.DeleteFunc(theirs, func(key, _ string) bool {
			_, isOwn := own[key]
			return !isOwn && slices.ContainsFunc(added, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		})
		if !maps.Equal(own, theirs) {
			return false
		}
	}
	return true
}
