//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package dispatch_test

import (
	"context"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
)

func onRevision(name string) string {
	return "{metadata: {name: a}, spec: {crossplane: {compositionRevisionRef: {name: " + name + "}}}}"
}

func revisions() []*structpb.Struct {
	return []*structpb.Struct{
		revision("two", recordKey+": v2, crossplane.io/composition-name: labelled"),
		revision("three", recordKey+": v3"),
		revision("plain", "crossplane.io/composition-name: plain"),
		revision("nine", recordKey+": v9"),
		revision("blank", recordKey+": ''"),
	}
}

func TestChoose(t *testing.T) {
	cases := map[string]struct {
		reason    string
		input, xr string
		observed  map[string]string
		noDefault bool
		want      outcome
	}{
		"Input": {
			reason: "The input wins over the revision's label.",
			input:  "logicVersion: v3", xr: onRevision("two"), want: ran("v3", "Input"),
		},
		"Revision": {
			reason: "The label counts when the input, of any type, does not choose.",
			input:  "{apiVersion: v1, kind: ConfigMap, logicVersion: null}", xr: onRevision("two"), want: ran("v2", "Revision"),
		},
		"LegacyXR": {
			reason: "A legacy XR names its revision at the top of its spec.",
			xr:     "spec: {compositionRevisionRef: {name: three}}", want: ran("v3", "Revision"),
		},
		"Unlabelled": {
			reason: "A revision with no label gives the default.",
			xr:     onRevision("plain"), want: ran("v1", "Default"),
		},
		"NoDefault": {
			reason: "With no default, nothing is guessed.",
			xr:     onRevision("plain"), noDefault: true, want: outcome{Fatal: "v1, v2, v3"},
		},
		"RevisionNotFound": {
			reason: "A missing revision is not taken for an unlabelled one.",
			xr:     onRevision("gone"), want: outcome{Fatal: `"gone"`},
		},
		"UnknownInInput": {
			reason: "An unknown version is refused with those that there are.",
			input:  "logicVersion: v9", want: outcome{Fatal: `logicVersion: logic version "v9" is not in this build, which has v1, v2, v3`},
		},
		"UnknownInLabel": {
			reason: "An unknown version is refused with those that there are.",
			xr:     onRevision("nine"), want: outcome{Fatal: "v1, v2, v3"},
		},
		"EmptyLabel": {
			reason: "A label that a template left empty is not taken for no label.",
			xr:     onRevision("blank"), want: outcome{Fatal: "v1, v2, v3"},
		},
		"Render": {
			reason: "Under crossplane render the XR names only its Composition, whose label counts.",
			xr:     "spec: {crossplane: {compositionRef: {name: labelled}}}", want: ran("v2", "Revision"),
		},
		"RenderWithNoRevision": {
			reason: "With no revision to be had, the default applies.",
			xr:     "spec: {compositionRef: {name: other}}", want: ran("v1", "Default"),
		},
		"EmptyRequest": {
			reason: "Neither an input nor an XR is needed.",
			want:   ran("v1", "Default"),
		},
		"Passthrough": {
			reason: "The older function's input has its own default, whatever the label says.",
			input:  "apiVersion: old/v1", xr: onRevision("two"), want: ran("v1", "Default"),
		},
		"PassthroughWithVersion": {
			reason: "A logicVersion ends the passthrough.",
			input:  "{apiVersion: old/v1, logicVersion: v2}", want: ran("v2", "Input"),
		},
		"PassthroughWithRollout": {
			reason: "A rollout ends the passthrough.",
			input:  "{apiVersion: old/v1, rollout: {from: v1}}", xr: onRevision("two"), want: ran("v2", "RolledOut"),
		},
		"NoRollout": {
			reason: "With no rollout an XR moves at once, and is told so.",
			input:  "logicVersion: v2", observed: on("v1"), want: moved("v2", "Input"),
		},
		"PinWithNoRollout": {
			reason: "A pin needs no rollout.",
			input:  "logicVersion: v2", xr: pinned("v1"), observed: on("v1"), want: ran("v1", "Pinned"),
		},
		"AgreeingPin": {
			reason: "A pin that agrees is no cause for a warning.",
			input:  "logicVersion: v2", xr: pinned("v2"), want: ran("v2", "Pinned"),
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			opts := []dispatch.Option{dispatch.WithPassthrough("old/v1", "v1")}
			if !tc.noDefault {
				opts = append(opts, dispatch.WithDefault("v1"))
			}
			for release, c := range cores {
				t.Run(release, func(t *testing.T) {
					c.cluster = revisions()
					expect(t, tc.reason, tc.want, c.reconcile(t, bundle(t, threeVersions(), opts...), request(tc.input, tc.xr, tc.observed)))
				})
			}
		})
	}
}

func TestCallsPerReconcile(t *testing.T) {
	for release, c := range cores {
		t.Run(release, func(t *testing.T) {
			c.cluster = revisions()
			d := bundle(t, threeVersions(), dispatch.WithPassthrough("old/v1", "v1"))
			var got []int
			for _, input := range []string{"logicVersion: v2", "apiVersion: old/v1", "{logicVersion: v2, rollout: {from: v1}}", "", ""} {
				c.reconcile(t, d, request(input, onRevision("two"), on("v1")))
				got = append(got, c.Calls)
			}
			want := []int{1, 1, 1, 2, 2}
			if c.SendsAhead {
				want[4] = 1
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("only the revision may cost a call, and none once it is sent ahead: -want +got:\n%s", diff)
			}
		})
	}
}

func TestXRChangesRevision(t *testing.T) {
	for release, c := range cores {
		t.Run(release, func(t *testing.T) {
			d := bundle(t, threeVersions())
			c.cluster = revisions()
			c.reconcile(t, d, request("", onRevision("two"), nil))
			expect(t, "The old revision, sent ahead, must not choose.", ran("v3", "Revision"),
				c.reconcile(t, d, request("", onRevision("three"), nil)))

			c.cluster = revisions()[:1]
			expect(t, "That the old revision is gone says nothing of the new.", ran("v2", "Revision"),
				c.reconcile(t, d, request("", onRevision("two"), nil)))
		})
	}
}

func TestAskForRevision(t *testing.T) {
	d := bundle(t, threeVersions(), dispatch.WithDefault("v1"))
	req := request("", onRevision("three"), nil)
	req.Context, req.Desired = object("earlier: step"), state(on("v1"))
	ask := func() *fnv1.Requirements {
		t.Helper()
		rsp, err := d.RunFunction(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "The answer that asks holds only what earlier steps composed.", outcome{}, rsp)
		if ttl := rsp.GetMeta().GetTtl(); ttl != nil {
			t.Errorf("the answer that asks has the TTL %v, so Crossplane's response cache would make it final", ttl)
		}
		if diff := cmp.Diff(req.GetContext(), rsp.GetContext(), protocmp.Transform()); diff != "" {
			t.Errorf("the next call gets this context: -want +got:\n%s", diff)
		}
		return rsp.GetRequirements()
	}

	old := ask()
	if len(old.GetExtraResources()) != 1 || len(old.GetResources()) != 0 {
		t.Fatalf("a core with no capabilities must be asked in the old spelling alone: %v", old)
	}
	req.Meta = &fnv1.RequestMeta{Capabilities: []fnv1.Capability{fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES}}
	want := &fnv1.Requirements{Resources: old.GetExtraResources()}
	if diff := cmp.Diff(want, ask(), protocmp.Transform()); diff != "" {
		t.Errorf("a core that knows the new spelling must be asked in that alone: -want +got:\n%s", diff)
	}
	for key := range want.GetResources() {
		req.RequiredResources = map[string]*fnv1.Resources{key: {Items: []*fnv1.Resource{{Resource: revisions()[0]}}}}
	}
	if diff := cmp.Diff(want, ask(), protocmp.Transform()); diff != "" {
		t.Errorf("another revision under the right key is no answer: -want +got:\n%s", diff)
	}
}

type betaStream struct{ grpc.ServerTransportStream }

func (betaStream) Method() string {
	return "/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction"
}

func overBeta(ctx context.Context) context.Context {
	return grpc.NewContextWithServerTransportStream(ctx, betaStream{})
}

func TestBetaService(t *testing.T) {
	cases := map[string]struct {
		reason    string
		input, xr string
		want      outcome
	}{
		"Revision": {
			"Such a core may take the answer that asks as final, and delete everything.", "", onRevision("two"), outcome{Fatal: "1.17"},
		},
		"Input":  {"The input needs nothing fetched.", "logicVersion: v3", onRevision("two"), moved("v3", "Input")},
		"Render": {"No revision is named, or to be had.", "", "", ran("v1", "Default")},
		"Trial": {
			"A move that cannot be tried does not happen.", "{logicVersion: v2, rollout: {from: v1}}", "", outcome{Fatal: "1.17"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			d := bundle(t, []dispatch.Version{fake("v1"), fake("v2", requires("two")), fake("v3")}, dispatch.WithDefault("v1"))
			rsp, err := d.RunFunction(overBeta(t.Context()), request(tc.input, tc.xr, on("v1")))
			if err != nil {
				t.Fatal(err)
			}
			expect(t, tc.reason, tc.want, rsp)
		})
	}
}

func TestBundleAsAVersionAnnouncesNoMove(t *testing.T) {
	inner := bundle(t, threeVersions(), dispatch.WithDefault("v1"))
	d := bundle(t, []dispatch.Version{{Name: "release", Function: inner}})
	rsp := call(t, d, request("logicVersion: release", "", on("release")))
	if got := outcomeOf(rsp); got.Record != "release" || got.Moved {
		t.Errorf("want the XR to stay on release with no event, got %+v", got)
	}
}
