// Package compositiontest runs CompositionTests. Each gives one XR to one Composition, apart from all other tests, and compares
// the result with what the test asserts.
package compositiontest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A test is one CompositionTest, with all that it refers to.
type test struct {
	document *manifest.Document
	spec     v1beta1.CompositionTestSpec

	composition, xrd source
	given            fleet.Case
	context          *structpb.Struct

	mistakes problem.List // A test that has any is not run.
}

// A source is an object that a test has inline or in a file.
type source struct {
	*manifest.Document

	// inline is the path of the object in the test. Looking up its lines is slow, so the Document has none yet.
	inline fieldpath.Path
}

// findTests returns the documents that are meant as tests, each once. It also returns Upbound's other kinds of test.
func findTests(documents []*manifest.Document, seen map[manifest.Position]bool) (tests, otherKinds []*manifest.Document) {
	for _, d := range documents {
		isOfTestGroup := d.Group() == manifest.Group(v1beta1.UpboundTestAPIVersion) || d.Group() == manifest.Group(v1beta1.APIVersion)
		switch {
		case d.APIVersion == "" && d.Kind == "": // Upbound's generators print their tests as a list that has no kind.
			var items []*manifest.Document
			for range d.At("items").Items() {
				items = append(items, d.Below(fieldpath.At("items").Index(len(items))))
			}
			inner, others := findTests(items, seen)
			tests, otherKinds = append(tests, inner...), append(otherKinds, others...)
		case seen[d.Locate(nil)]:
		case d.Kind == v1beta1.CompositionTestKind || (isOfTestGroup && problem.Nearest(d.Kind, []string{v1beta1.CompositionTestKind}) != ""):
			tests, seen[d.Locate(nil)] = append(tests, d), true
		case isOfTestGroup && slices.Contains([]string{"E2ETest", "OperationTest"}, d.Kind):
			otherKinds = append(otherKinds, d)
		}
	}
	return tests, otherKinds
}

func specField(name string) fieldpath.Path { return fieldpath.At("spec", name) }

// load reads a test and its files. It is safe for concurrent use.
func load(d *manifest.Document, files *files) *test {
	t := &test{document: d}
	switch {
	case d.APIVersion != v1beta1.APIVersion && d.APIVersion != v1beta1.UpboundTestAPIVersion:
		t.mistakes.Addf(fieldpath.At("apiVersion"), "must be %s or %s", v1beta1.APIVersion, v1beta1.UpboundTestAPIVersion)
		return t
	case d.Kind != v1beta1.CompositionTestKind:
		t.mistakes.Addf(fieldpath.At("kind"), "must be %s", v1beta1.CompositionTestKind)
		return t
	}
	var whole v1beta1.CompositionTest
	if t.mistakes = decode.Strict(d.Map(), &whole, nil); len(t.mistakes) == 0 {
		t.spec = whole.Spec
		t.loadAssertions()
		t.loadInputs(files)
	}
	return t
}

func (t *test) loadAssertions() {
	if len(t.spec.AssertResources)+len(t.spec.AssertAbsent) == 0 && t.spec.AssertFatal == "" {
		t.mistakes.Addf(fieldpath.At("spec"), "the test asserts nothing: give it assertResources, assertAbsent or assertFatal")
	}
	for i, object := range t.spec.AssertResources {
		at := specField("assertResources").Index(i)
		if len(object) == 0 {
			t.mistakes.Addf(at, "is empty, so it asserts nothing")
		}
		if apiVersion, _ := object["apiVersion"].(string); manifest.Group(apiVersion) == "render.crossplane.io" {
			t.mistakes.Addf(at, "results and the context cannot be asserted here, only the XR and its composed resources")
		}
		t.mistakes = append(t.mistakes, checkKeys(object, at)...)
	}
	if i := slices.Index(t.spec.AssertAbsent, ""); i >= 0 {
		t.mistakes.Addf(specField("assertAbsent").Index(i), "is empty, so it asserts nothing")
	}
}

func (t *test) loadInputs(files *files) {
	spec := t.spec
	hasKind := func(kind string) func(*manifest.Document) bool {
		return func(d *manifest.Document) bool { return d.Kind == kind && d.Group() == "apiextensions.crossplane.io" }
	}
	t.composition = t.source(files, "composition", spec.Composition, spec.CompositionPath, "Composition", hasKind("Composition"))
	t.xrd = t.source(files, "xrd", spec.XRD, spec.XRDPath, "XRD", hasKind("CompositeResourceDefinition"))
	t.given.XR = t.source(files, "xr", spec.XR, spec.XRPath, "XR", func(d *manifest.Document) bool { return d.Kind != "" }).Document
	if len(spec.Composition) == 0 && spec.CompositionPath == "" {
		t.mistakes.Addf(fieldpath.At("spec"), "needs composition or compositionPath")
	}
	if len(spec.XR) == 0 && spec.XRPath == "" {
		t.mistakes.Addf(fieldpath.At("spec"), "needs xr or xrPath")
	}
	t.given.Observed, t.given.Others = t.objects("observedResources", spec.ObservedResources), t.objects("extraResources", spec.ExtraResources)
	for i, d := range t.given.Observed {
		if d.Annotation(fleet.KeyAnnotation) == "" {
			t.mistakes.Addf(specField("observedResources").Index(i), "needs the annotation %s, with the resource's key", fleet.KeyAnnotation)
		}
	}
	if spec.FunctionCredentialsPath != "" {
		t.given.Others = append(t.given.Others, t.read(files, "functionCredentialsPath", spec.FunctionCredentialsPath)...)
	}
	if spec.TimeoutSeconds < 0 {
		t.mistakes.Addf(specField("timeoutSeconds"), "must not be negative")
	}
	if len(spec.Context) > 0 {
		var err error
		if t.context, err = wire.Pack(spec.Context); err != nil {
			t.mistakes.Addf(specField("context"), "%v", err)
		}
	}
}

// source returns the object in a field, or in the file that the field's twin names. Upbound's generators leave both in, empty.
func (t *test) source(files *files, field string, inline map[string]any, path, noun string, fits func(*manifest.Document) bool) source {
	switch {
	case len(inline) > 0 && path != "":
		t.mistakes.Addf(specField(field+"Path"), "cannot be given together with %s", field)
	case len(inline) > 0:
		d := t.object(inline, specField(field))
		if d.Kind != "" && !fits(d) {
			t.mistakes.Addf(specField(field), "must be the %s, but is %s of %s", noun, d.Kind, d.APIVersion)
		}
		return source{Document: d, inline: specField(field)}
	case path != "":
		before := len(t.mistakes)
		found := slices.DeleteFunc(slices.Clone(t.read(files, field+"Path", path)), func(d *manifest.Document) bool { return !fits(d) })
		if len(found) == 1 {
			return source{Document: found[0]}
		}
		if len(t.mistakes) == before {
			t.mistakes.Addf(specField(field+"Path"), "%s must hold one %s, but has %d", path, noun, len(found))
		}
	}
	return source{}
}

func (t *test) read(files *files, field, path string) []*manifest.Document {
	documents, err := files.read(t.document, path)
	if err != nil {
		t.mistakes.Addf(specField(field), "cannot read %v", err)
	}
	return documents
}

func (t *test) objects(field string, objects []map[string]any) (documents []*manifest.Document) {
	for i, object := range objects {
		documents = append(documents, t.object(object, specField(field).Index(i)))
	}
	return documents
}

func (t *test) object(object map[string]any, at fieldpath.Path) *manifest.Document {
	d, err := t.document.WithObject(object)
	if err == nil && (d.APIVersion == "" || d.Kind == "") {
		err = errors.New("needs an apiVersion and a kind")
	}
	if err != nil {
		t.mistakes.Addf(at, "%v", err)
	}
	return cmp.Or(d, &manifest.Document{})
}

func (t *test) name() string {
	return cmp.Or(t.document.Name, fmt.Sprintf("the test at line %d", t.document.Locate(nil).Line))
}
