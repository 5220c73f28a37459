package cluster_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/testutil/fakeapi"
)

const definitions = `
{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: apps.example.org},
  spec: {group: example.org, names: {kind: App}, versions: [{name: v1, referenceable: true}]}}
---
{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: app},
  spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: App}, pipeline: []}}
`

type noProgress struct{}

func (noProgress) Expect(int) {}
func (noProgress) Step()      {}

func start(t *testing.T, objects ...string) (*fakeapi.Server, *cluster.Client) {
	t.Helper()
	documents, err := manifest.Parse("test", []byte(strings.Join(append(objects, definitions), "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	server := fakeapi.Start(documents)
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)
	if err := server.WriteKubeconfig(kubeconfig, "test"); err != nil {
		t.Fatal(err)
	}
	client, err := cluster.Connect(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	return server, client
}

func readFleet(t *testing.T, client *cluster.Client, selection fleet.Selection) *fleet.Fleet {
	t.Helper()
	f, err := client.NewReader(t.Context(), noProgress{}).Fleet(nil, selection, cluster.Everything)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func app(name, refs string) string {
	return fmt.Sprintf(`{apiVersion: example.org/v1, kind: App, metadata: {name: %s}, spec: {resourceRefs: [%s]}}`, name, refs)
}

func composed(apiVersion, kind, name, labels string) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s, labels: {%s},
		annotations: {crossplane.io/composition-resource-name: key}}}`, apiVersion, kind, name, labels)
}

func requestsFor(server *fakeapi.Server, plural string) []string {
	return slices.DeleteFunc(server.Requests(), func(request string) bool { return strings.Fields(request)[1] != plural })
}

func TestResourcesAreListedInPages(t *testing.T) {
	const xrs = 1100
	for name, tc := range map[string]struct {
		reason, labels string
		requests       int
	}{
		"Labelled":   {"Three pages hold them all.", "crossplane.io/composite: x", 3},
		"Unlabelled": {"After one empty list and ten gets, the whole kind is listed.", "", 1 + 10 + 3},
	} {
		t.Run(name, func(t *testing.T) {
			var objects []string
			for i := range xrs {
				name := fmt.Sprint("x", i)
				objects = append(objects, app(name, "{apiVersion: example.org/v1, kind: Part, name: "+name+"}"),
					composed("example.org/v1", "Part", name, tc.labels))
			}
			server, client := start(t, objects...)
			f := readFleet(t, client, fleet.Selection{})
			if len(f.XRs) != xrs || slices.ContainsFunc(f.XRs, func(xr *fleet.XR) bool { return xr.Resources["key"] == nil }) {
				t.Errorf("got %d XRs, or some without their resource", len(f.XRs))
			}
			if got := requestsFor(server, "parts"); len(got) != tc.requests {
				t.Errorf("%s\ngot the requests %q", tc.reason, got)
			}
		})
	}
}

func TestResourcesComeInTheVersionOfTheirReference(t *testing.T) {
	_, client := start(t, app("a", "{apiVersion: example.org/v1beta1, kind: Part, name: p}"),
		composed("example.org/v1", "Part", "p", ""), composed("example.org/v1beta1", "Part", "p", ""))
	if got := readFleet(t, client, fleet.Selection{}).XRs[0].Resources["key"].APIVersion; got != "example.org/v1beta1" {
		t.Errorf("got %s", got)
	}
}

func TestNestedXRsBringTheirResources(t *testing.T) {
	_, client := start(t, app("parent", "{apiVersion: example.org/v1, kind: App, name: child}"),
		`{apiVersion: example.org/v1, kind: App, metadata: {name: child, annotations: {crossplane.io/composition-resource-name: nested}},
			spec: {resourceRefs: [{apiVersion: example.org/v1, kind: Part, name: p}]}}`,
		composed("example.org/v1", "Part", "p", ""))
	if child := readFleet(t, client, fleet.Selection{Names: []string{"parent"}}).XRs[0]; child.Resources["key"] == nil {
		t.Errorf("%s has the resources %v", child, child.Resources)
	}
}

func TestSecretsAreNeverAllListed(t *testing.T) {
	server, client := start(t)
	reader := client.NewReader(t.Context(), noProgress{})
	for i := range 30 {
		if _, err := reader.Find(fleet.RequiredResource{APIVersion: "v1", Kind: "Secret", Namespace: "a", Name: fmt.Sprint(i)}); err != nil {
			t.Fatal(err)
		}
	}
	if got := server.Requests(); len(got) != 30 || slices.Contains(got, "list secrets") {
		t.Errorf("got the requests %q", got)
	}
}

func TestAComposedSecretNeedsOnlyGet(t *testing.T) {
	server, client := start(t, app("a", "{apiVersion: v1, kind: Secret, namespace: shop, name: s}"),
		composed("v1", "Secret", "s, namespace: shop", ""))
	server.Forbid("list secrets")
	if xr := readFleet(t, client, fleet.Selection{}).XRs[0]; xr.Err != nil || xr.Resources["key"] == nil {
		t.Errorf("got the resources %v and the error %v", xr.Resources, xr.Err)
	}

	server.Forbid("list secrets", "get secrets")
	got, _ := errors.AsType[*cluster.ForbiddenError](readFleet(t, client, fleet.Selection{}).XRs[0].Err)
	if diff := cmp.Diff(&cluster.ForbiddenError{Verb: "get", Resource: "secrets", Namespace: "shop"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatAFunctionRequiresStaysText(t *testing.T) {
	server, client := start(t, composed("example.org/v1", "Part", "p", "a: b"))
	for name, want := range map[string]fleet.RequiredResource{
		"APIVersion": {APIVersion: "../api/v1", Kind: "Secret"},
		"Name":       {APIVersion: "example.org/v1", Kind: "Part", Name: "../parts/p"},
		"Namespace":  {APIVersion: "v1", Kind: "Secret", Namespace: "..", Name: "p"},
		"Label":      {APIVersion: "example.org/v1", Kind: "Part", MatchLabels: map[string]string{"a": "b,!c"}},
	} {
		found, _ := client.NewReader(t.Context(), noProgress{}).Find(want)
		if requests := server.Requests(); len(found) > 0 || len(requests) > 0 {
			t.Errorf("%s: found %v with the requests %q", name, found, requests)
		}
	}
}

func TestPinLeavesAnothersPinAlone(t *testing.T) {
	_, client := start(t, app("free", ""), app("taken, annotations: {versioned.fn.crossplane.io/pin: v1}", ""))
	want := []error{nil, cluster.ErrForeignPin}
	for i, xr := range readFleet(t, client, fleet.Selection{}).XRs {
		if err := client.Pin(t.Context(), xr.Document, "v2"); !errors.Is(err, want[i]) {
			t.Errorf("%s: got %v, want %v", xr, err, want[i])
		}
	}
	for i, xr := range readFleet(t, client, fleet.Selection{}).XRs {
		if got := cluster.HasOurPin(xr.Document); got != (want[i] == nil) {
			t.Errorf("%s: HasOurPin is %v", xr, got)
		}
	}
}

func TestAForbiddenLookForRegressionsFailsNoXR(t *testing.T) {
	server, client := start(t, composed("v1", "Secret", "s", ""), composed("example.org/v1", "Bucket", "b", ""))
	server.Forbid("list")
	reader := client.NewReader(t.Context(), noProgress{})
	for _, kind := range [][2]string{{"v1", "Secret"}, {"example.org/v1", "Bucket"}} {
		want := fleet.RequiredResource{APIVersion: kind[0], Kind: kind[1], MatchLabels: map[string]string{annotation.Regressed: "app"}}
		if _, err := reader.Find(want); err != nil {
			t.Errorf("%s: %v", want.Kind, err)
		}
		want.MatchLabels = map[string]string{"stage": "dev"}
		if _, err := reader.Find(want); err == nil {
			t.Errorf("%s: any other list must fail", want.Kind)
		}
	}
	// The role for reading never allows Secrets, so that is no news.
	if notes := reader.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "list buckets.example.org") {
		t.Errorf("got the notes %q", notes)
	}
}
