package fleet

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/manifesttest"
)

func claim(metadata, spec string) string {
	return "- {apiVersion: example.org/v1, kind: AppClaim, metadata: {" + metadata + "}, spec: {" + spec + "}}\n"
}

func TestAClaimIsRunAsItsXR(t *testing.T) {
	const schema = "versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {}, tier: {default: gold}}}}}}}]"
	f := load(t, xrd(schema)+`- apiVersion: apiextensions.crossplane.io/v1
  kind: Composition
  metadata: {name: c}
  spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: App}, writeConnectionSecretsToNamespace: vault, pipeline: []}
`+claim(
		"name: a, namespace: shop, uid: u, labels: {team: x, app.kubernetes.io/name: z}, annotations: {crossplane.io/external-name: e}",
		"size: 1, compositeDeletePolicy: Foreground, writeConnectionSecretToRef: {name: own}, compositionRevisionRef: {name: gone}",
	))
	x := f.XRs[0]
	if x.Err != nil || x.Title != "shop/a" || len(f.Unused()) > 0 {
		t.Fatalf("got the title %q, the error %v and the unused %q", x.Title, x.Err, f.Unused())
	}
	// Snapshots are stored under the XR's name, so this one must never change.
	want := manifesttest.Parse(t, `
apiVersion: example.org/v1
kind: App
metadata:
  name: a-85851
  uid: &uid `+x.uid()+`
  labels: {team: x, crossplane.io/claim-name: a, crossplane.io/claim-namespace: shop, crossplane.io/composite: a-85851}
  annotations: {crossplane.io/external-name: e}
spec:
  size: 1
  tier: gold
  claimRef: {apiVersion: example.org/v1, kind: AppClaim, namespace: shop, name: a}
  compositionRef: {name: c}
  compositionUpdatePolicy: Automatic
  writeConnectionSecretToRef: {namespace: vault, name: *uid}
`)[0].Map()
	if diff := cmp.Diff(want, wire.Read(x.Stored).DecodeObject()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestWhichClaimsAreRun(t *testing.T) {
	const claimRef = "claimRef: {apiVersion: example.org/v1, kind: AppClaim, namespace: default, name: a}"
	const resourceRef = "compositionRef: {name: c}, resourceRef: {apiVersion: example.org/v1, kind: App, name: a-xyz}"
	for name, tc := range map[string]struct {
		files string
		want  []string
	}{
		"BesideItsXR":            {xrd("") + claim("name: a", "") + app("name: a-xyz", claimRef), []string{"a-xyz"}},
		"BesideTheXRThatItNames": {xrd("") + claim("name: a", resourceRef) + app("name: a-xyz", ""), []string{"a-xyz"}},
		"BoundWithoutItsXR":      {claim("name: a, namespace: shop", resourceRef), []string{"shop/a"}},
		"BesideAnotherClaimsXR":  {claim("name: b", "") + app("name: a-xyz", claimRef), []string{"a-xyz", "b"}},
		"BesideRenderedOutput": {
			xrd("") + claim("name: a, namespace: shop", "") + app("name: a-85851", "resourceRefs: []"), []string{"shop/a"},
		},
		"WithNoXRD": {claim("name: a, namespace: shop", ""), nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, x := range load(t, composition("Composition", "c", "", 0)+tc.files).XRs {
				got = append(got, x.Title)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
