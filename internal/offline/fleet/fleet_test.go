package fleet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/testutil/manifesttest"
)

func load(t *testing.T, text string) *Fleet {
	t.Helper()
	f, err := New(manifesttest.Parse(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func composition(kind, name, labels string, revision int) string {
	return fmt.Sprintf("- {apiVersion: apiextensions.crossplane.io/v1, kind: %s, metadata: {name: %s, labels: {%s}}, "+
		"spec: {revision: %d, compositeTypeRef: {apiVersion: example.org/v1, kind: App}, pipeline: []}}\n", kind, name, labels, revision)
}

func app(metadata, spec string) string {
	return fmt.Sprintf("- {apiVersion: example.org/v1, kind: App, metadata: {%s}, spec: {%s}}\n", metadata, spec)
}

func xrd(spec string) string {
	return "- {apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: apps}, " +
		"spec: {group: example.org, names: {kind: App}, claimNames: {kind: AppClaim}, " + spec + "}}\n"
}

func TestChoice(t *testing.T) {
	small, large := composition("Composition", "small", "size: s", 0), composition("Composition", "large", "size: l", 0)
	revisions := composition(revisionKind, "small-1", "crossplane.io/composition-name: small, channel: stable", 1) +
		composition(revisionKind, "small-2", "crossplane.io/composition-name: small", 2)
	const stable = "{matchLabels: {channel: stable}}"
	byDefault := xrd("defaultCompositionRef: {name: large}")
	onlyV2 := xrd("versions: [{name: v1}, {name: v2, referenceable: true}]")
	largeV2 := strings.Replace(large, "example.org/v1", "example.org/v2", 1)
	// An empty want stands for an XR that cannot be run.
	for name, tc := range map[string]struct{ files, spec, want string }{
		"TheOnlyOne":            {small, "", "small"},
		"Ambiguous":             {small + large, "", ""},
		"None":                  {byDefault, "", ""},
		"ByName":                {small + large, "crossplane: {compositionRef: {name: large}}", "large"},
		"ByLegacyName":          {small + large, "compositionRef: {name: large}", "large"},
		"NameNotGiven":          {small, "compositionRef: {name: large}", ""},
		"BySelector":            {small + large, "compositionSelector: {matchLabels: {size: s}}", "small"},
		"ByDefault":             {small + large + byDefault, "", "large"},
		"SelectorBeforeDefault": {small + large + byDefault, "compositionSelector: {matchLabels: {size: s}}", "small"},
		"Enforced":              {small + large + xrd("enforcedCompositionRef: {name: large}"), "compositionRef: {name: small}", "large"},
		"NotReferenceable":      {small + onlyV2, "", ""},
		"Referenceable":         {small + largeV2 + onlyV2, "", "large"},
		"DefaultSelector":       {small + revisions + xrd("defaultCompositionRevisionSelector: "+stable), "", "small-1"},
		"DefaultManual": {
			revisions + xrd("defaultCompositionUpdatePolicy: Manual"), "compositionRevisionSelector: " + stable, "small-2",
		},
		"TwoOfItsName":          {small + composition("Composition", "small", "", 1), "", ""},
		"TwoThatAreAlike":       {small + composition("Composition", "small", "", 0), "", "small"},
		"TwoOfAnotherName":      {small + large + composition("Composition", "small", "", 0), "compositionRef: {name: large}", "large"},
		"TwoXRDs":               {small + xrd("") + xrd("scope: Cluster"), "", ""},
		"ItsRevision":           {small + revisions, "crossplane: {compositionRevisionRef: {name: small-1}}", "small-1"},
		"FileBeforeRevisions":   {small + revisions, "", "small"},
		"HighestRevision":       {revisions, "", "small-2"},
		"RevisionBySelector":    {small + revisions, "compositionRevisionSelector: " + stable, "small-1"},
		"AutomaticWithoutIt":    {small, "compositionRevisionRef: {name: small-1}", "small"},
		"ManualWithoutIt":       {small, "compositionRevisionRef: {name: small-1}, compositionUpdatePolicy: Manual", ""},
		"NeverAnotherRevision":  {revisions, "compositionRevisionRef: {name: small-3}", ""},
		"ManualIgnoresSelector": {revisions, "compositionUpdatePolicy: Manual, compositionRevisionSelector: " + stable, "small-2"},
	} {
		t.Run(name, func(t *testing.T) {
			xr, got := load(t, tc.files+app("name: a", tc.spec)).XRs[0], ""
			if xr.Err == nil {
				got = xr.Composition.Name
			}
			if got != tc.want {
				t.Errorf("got %q (%v), want %q", got, xr.Err, tc.want)
			}
		})
	}
}

func TestARevisionWithoutItsLabelFindsItsComposition(t *testing.T) {
	small, smaller := composition("Composition", "small", "", 0), composition("Composition", "small-er", "", 0)
	for name, tc := range map[string]struct{ revision, files, want string }{
		"TheOnlyOne": {"r1", small, "small"},
		"ByName":     {"small-er-1", small + smaller, "small-er"},
		"ByItsXR":    {"r1", small + smaller + app("name: a", "compositionRef: {name: small}, compositionRevisionRef: {name: r1}"), "small"},
		"Unknown":    {"r1", small + smaller, "r1"},
	} {
		r := load(t, composition(revisionKind, tc.revision, "", 1)+tc.files).Revisions[0]
		if got := r.CompositionName(); got != tc.want || r.revisionLabels()[lookup.CompositionNameLabel] != tc.want {
			t.Errorf("%s: got %q, want %q as its Composition and in its label", name, got, tc.want)
		}
	}
}

func TestOwnership(t *testing.T) {
	bucket := func(name, metadata string) string {
		return fmt.Sprintf("- {apiVersion: s3.example.org/v1, kind: Bucket, metadata: {name: %s, annotations: {%s: bucket}, %s}}\n",
			name, KeyAnnotation, metadata)
	}
	owner := func(name, uid string) string {
		return fmt.Sprintf("ownerReferences: [{kind: App, name: %s, uid: %s, controller: true}]", name, uid)
	}
	const refs = "resourceRefs: [{apiVersion: s3.example.org/v1beta1, kind: Bucket, name: x}]"
	two := app("name: a, uid: u1", "") + app("name: b, uid: u2", "")
	for name, tc := range map[string]struct {
		files  string
		want   map[string]string // The name of each XR's bucket.
		unused int
	}{
		"ByReference":       {app("name: a", refs) + app("name: b", "") + bucket("x", ""), map[string]string{"a": "x"}, 0},
		"ByOwner":           {two + bucket("x", owner("b", "u2")), map[string]string{"b": "x"}, 0},
		"ByLabel":           {two + bucket("x", "labels: {crossplane.io/composite: b}"), map[string]string{"b": "x"}, 0},
		"TheOnlyXR":         {app("name: a", "") + bucket("x", ""), map[string]string{"a": "x"}, 0},
		"NoWayToTell":       {two + bucket("x", ""), map[string]string{}, 1},
		"AnEarlierNamesake": {app("name: a, uid: u1", refs) + bucket("x", owner("a", "u0")), map[string]string{}, 1},
		"Replaced": {
			app("name: a, uid: u1", refs) + bucket("old", owner("a", "u1")) + bucket("x", owner("a", "u1")),
			map[string]string{"a": "x"},
			1,
		},
		"NamespaceLeftOut": {app("name: a, namespace: one", refs) + app("name: b", "") + bucket("x", ""), map[string]string{"one/a": "x"}, 0},
		"InTheXRsOwnNamespace": {
			app("name: a, namespace: one", refs) + app("name: a, namespace: two", "") +
				bucket("x", "namespace: one") + bucket("z", "namespace: two, "+owner("a", "u")),
			map[string]string{"one/a": "x", "two/a": "z"},
			0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, got := load(t, composition("Composition", "c", "", 0)+tc.files), map[string]string{}
			for _, xr := range f.XRs {
				if d := xr.Resources["bucket"]; d != nil {
					got[xr.Title] = d.Name
				}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" || len(f.Unused()) != tc.unused {
				t.Errorf("unused %q, -want +got:\n%s", f.Unused(), diff)
			}
		})
	}
}

func TestAnObjectGivenTwice(t *testing.T) {
	c := composition("Composition", "c", "", 0)
	if f := load(t, c+app("name: a", "size: 1")+app("name: a", "size: 1")); len(f.XRs) != 1 {
		t.Errorf("an exact copy gave %d XRs", len(f.XRs))
	}
	f := load(t, c+app("name: a", "size: 1")+app("name: a", "size: 2"))
	if len(f.XRs) != 2 || f.XRs[0].Title == f.XRs[1].Title || f.XRs[0].Ref() == f.XRs[1].Ref() {
		t.Errorf("two different XRs of one name gave %+v, want both, told apart", f.XRs)
	}
}

func TestMetadataIsNoXR(t *testing.T) {
	f := load(t, `
- {apiVersion: meta.pkg.crossplane.io/v1, kind: Configuration, metadata: {name: a}, spec: {crossplane: {version: ">=v2"}}}
- {apiVersion: meta.dev.upbound.io/v2alpha1, kind: Project, metadata: {name: a}, spec: {crossplane: {}}}
- {apiVersion: spaces.upbound.io/v1beta1, kind: ControlPlane, metadata: {name: a}, spec: {crossplane: {version: "2.0"}}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, spec: {claimRef: {apiVersion: v1, kind: PersistentVolumeClaim, name: a}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: default}, spec: {}}`)
	if len(f.XRs) > 0 {
		t.Errorf("%s was taken for an XR", f.XRs[0])
	}
}

func TestANestedXRIsRunOnlyIfItsCompositionIsGiven(t *testing.T) {
	const annotations = "annotations: {" + KeyAnnotation + ": child}, labels: {crossplane.io/composite: a}"
	parent := composition("Composition", "c", "", 0) + app("name: a", "")

	f := load(t, parent+app("name: b, "+annotations, ""))
	if len(f.XRs) != 2 || f.XRs[0].Resources["child"] != f.XRs[1].Document {
		t.Errorf("got %d XRs and resources %v, want the child as both", len(f.XRs), f.XRs[0].Resources)
	}
	f = load(t, parent+"- {apiVersion: example.org/v1, kind: Queue, metadata: {name: b, "+annotations+"}, spec: {crossplane: {}}}")
	if len(f.XRs) != 1 || f.XRs[0].Resources["child"] == nil || len(f.XRs[0].Notes) != 1 {
		t.Errorf("got %d XRs, resources %v and notes %q, want the child as a resource, with a note", len(f.XRs), f.XRs[0].Resources,
			f.XRs[0].Notes)
	}
}

func TestLater(t *testing.T) {
	files := []string{composition("Composition", "c", "", 0)}
	for i, channel := range []string{"stable", "trial", "stable", "stable", "trial"} {
		files = append(files, composition(revisionKind, fmt.Sprint("r", i), lookup.CompositionNameLabel+": c, channel: "+channel, i+1))
	}
	for spec, want := range map[string]string{
		"compositionRevisionRef: {name: r2}": "r3 r4",
		"compositionRevisionRef: {name: r4}": "",
		"compositionRevisionRef: {name: r2}, compositionRevisionSelector: {matchLabels: {channel: stable}}": "r3",
		"compositionRevisionRef: {name: r0}, compositionRevisionSelector: {matchLabels: {channel: trial}}":  "r1 r4",
	} {
		f := load(t, strings.Join(files, "")+app("name: a", spec))
		var got []string
		for _, revision := range f.XRs[0].Later(f.History("c")) {
			got = append(got, revision.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}
