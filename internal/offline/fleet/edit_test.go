package fleet

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/manifesttest"
)

func TestEdit(t *testing.T) {
	const onFirst = "compositionRef: {name: c}, compositionRevisionRef: {name: c-1}"
	present := composition("Composition", "c", "", 0) + composition(revisionKind, "c-1", lookup.CompositionNameLabel+": c", 2)
	older := func(labels string) string {
		return composition(revisionKind, "c-0", lookup.CompositionNameLabel+": c, "+labels, 1)
	}
	edited := composition("Composition", "c", "try: again", 0)
	for name, tc := range map[string]struct {
		files, spec, edit string
		want, note        string // want is the revision that the XR gets, or "" if the edit does not reach it.
	}{
		"NewRevision":       {spec: onFirst, edit: edited, want: "c-next"},
		"NoChange":          {spec: onFirst, edit: composition("Composition", "c", "", 0), want: "c-1"},
		"ReusedRevision":    {files: older("try: again"), spec: onFirst, edit: edited, want: "c-0"},
		"ReusedWhilePaused": {files: older("try: again, versioned.fn.crossplane.io/paused: 'true'"), spec: onFirst, edit: edited, want: "c-0"},
		"OtherLabels":       {files: older("try: again, more: x"), spec: onFirst, edit: edited, want: "c-next"},
		"Manual":            {spec: onFirst + ", compositionUpdatePolicy: Manual", edit: edited, note: "Manual"},
		"ManualByDefault":   {files: xrd("defaultCompositionUpdatePolicy: Manual"), spec: onFirst, edit: edited, note: "Manual"},
		"OtherSelector": {
			spec: onFirst + ", compositionRevisionSelector: {matchLabels: {try: never}}", edit: edited, note: "compositionRevisionSelector",
		},
		"NewName": {spec: onFirst, edit: composition("Composition", "d", "", 0), note: "stays on c"},
		"NewNameBesideDefault": {
			files: xrd("defaultCompositionRef: {name: c}"), edit: composition("Composition", "d", "", 0), note: "stays on c",
		},
		"NewNameForAnExample": {edit: composition("Composition", "d", "", 0), want: "d-next", note: "assumed to replace c"},
	} {
		t.Run(name, func(t *testing.T) {
			f := load(t, present+tc.files+app("name: a", tc.spec))
			edit, err := f.Edit(manifesttest.Parse(t, tc.edit), time.Now())
			if err != nil {
				t.Fatal(err)
			}
			after, note := edit.Apply(f.XRs[0])
			got := ""
			if after != f.XRs[0] {
				got = after.Composition.revisionName()
			}
			if after.Err != nil || got != tc.want || !strings.Contains(note, tc.note) || (note == "") != (tc.note == "") {
				t.Errorf("got %q, the note %q and the error %v; want %q and a note with %q", got, note, after.Err, tc.want, tc.note)
			}
		})
	}
}

// The revision is as Crossplane 2.4.3 made it, with a label that was added by hand.
func TestARevisionIsRecognisedByItsHash(t *testing.T) {
	const spec = `
    compositeTypeRef: {apiVersion: example.org/v1, kind: XDisk}
    mode: Pipeline
    pipeline:
    - step: resources
      functionRef: {name: function-versioned}
      input:
        apiVersion: versioned.fn.crossplane.io/v1beta1
        kind: Resources
        logicVersion: v1
        resources:
        - {name: a-config, base: {apiVersion: rds.aws.upbound.io/v1beta1, kind: SubnetGroup}}
        - {name: volume, base: {apiVersion: rds.aws.upbound.io/v1beta1, kind: Instance, spec: {forProvider: {multiAz: false}}}}
`
	applied, err := yaml.YAMLToJSON([]byte("apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\n" +
		"metadata: {name: disk, annotations: {}}\nspec:" + spec))
	if err != nil {
		t.Fatal(err)
	}
	f := load(t, `
- apiVersion: apiextensions.crossplane.io/v1
  kind: Composition
  metadata: {name: disk}
  spec:`+spec+`
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositionRevision
  metadata:
    name: disk-f4e77c5
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        `+string(applied)+`
    labels:
      crossplane.io/composition-name: disk
      crossplane.io/composition-hash: f4e77c53f898fe40f73947034ac87a88eddae38f0fefa3cd5fd9978ccca1b68
      channel: stable
  spec:`+spec)
	if got := wire.Read(f.Compositions[0].Revision).At("metadata", "name").Text(); got != "disk-f4e77c5" {
		t.Errorf("the Composition has the revision %q", got)
	}
}
