package main

import (
	"strings"
	"testing"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/cli"
	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

func function(tb testing.TB) *dispatch.Dispatcher {
	tb.Helper()
	d, err := newFunction(cli.Settings{Log: logging.NewNopLogger(), TTL: time.Minute})
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

// The format tells the versions apart.
const sized = `
xr: {spec: {size: 20, crossplane: {compositionRevisionRef: {name: app-1}}}}
input:
  resources:
  - name: db
    base: {apiVersion: v1, kind: Thing}
    patches: [{fromFieldPath: spec.size, transforms: [{type: string, string: {type: Format, fmt: "%dGi"}}]}]
`

func TestRunFunction(t *testing.T) {
	const (
		ours, incumbents = "versioned.fn.crossplane.io/v1beta1", "pt.fn.crossplane.io/v1beta1"
		key              = "versioned.fn.crossplane.io/logic-version"
		byV1, byV2       = "%!d(float64=20)Gi", "20Gi"
	)
	versions := function(t).Versions()
	newest := versions[len(versions)-1].Name
	cases := map[string]struct {
		reason                          string
		apiVersion, logicVersion, label string
		size, record, condition, fatal  string
	}{
		"Incumbent": {
			reason:     "function-patch-and-transform's input gets the newest version, whatever the revision says.",
			apiVersion: incumbents, label: "v1", size: byV2, record: newest, condition: "Default",
		},
		"IncumbentPinned": {
			reason:     "logicVersion works under the incumbent's apiVersion too.",
			apiVersion: incumbents, logicVersion: "v2", size: byV2, record: "v2", condition: "Input",
		},
		"Input": {
			reason:     "The input's choice beats the revision's.",
			apiVersion: ours, logicVersion: "v1", label: "v2", size: byV1, record: "v1", condition: "Input",
		},
		"Revision": {
			reason:     "The revision's label chooses when the input does not.",
			apiVersion: ours, label: "v2", size: byV2, record: "v2", condition: "Revision",
		},
		"Default": {
			reason:     "With no choice a new XR gets the newest version.",
			apiVersion: ours, size: byV2, record: newest, condition: "Default",
		},
		"Unknown": {
			reason:     "A version that this build lacks is Fatal, and the message lists those it has.",
			apiVersion: ours, logicVersion: "v9", fatal: "v1, v2",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Log(tc.reason)
			c := versiontest.Parse(t, sized)
			c.Input["apiVersion"], c.Input["kind"] = tc.apiVersion, "Resources"
			if tc.logicVersion != "" {
				c.Input["logicVersion"] = tc.logicVersion
			}
			labels := map[string]any{}
			if tc.label != "" {
				labels[key] = tc.label
			}
			rsp := runStep(t, c.Request(), map[string]any{"metadata": map[string]any{"name": "app-1", "labels": labels}})
			if tc.fatal != "" {
				versiontest.Case{Fatal: []string{tc.fatal}, Keys: []string{}}.Check(t, rsp)
				return
			}
			versiontest.Case{Want: map[string]any{"db.spec.size": tc.size}}.Check(t, rsp)
			stored := wire.Read(rsp.GetDesired().GetResources()["db"].GetResource()).Annotation(annotation.Edition)
			if r := record.Decode(stored); r == nil || r.Name.Version() != tc.record {
				t.Errorf("want a record of %s, got %s", tc.record, stored)
			}
			var reasons []string
			for _, condition := range rsp.GetConditions() {
				reasons = append(reasons, condition.GetReason())
			}
			if got := strings.Join(reasons, ","); got != tc.condition {
				t.Errorf("the condition's reason is %q, want %q", got, tc.condition)
			}
		})
	}
}

// runStep calls again with the revision, if the first answer asks for it.
func runStep(t *testing.T, req *fnv1.RunFunctionRequest, revision map[string]any) *fnv1.RunFunctionResponse {
	t.Helper()
	version := dispatch.Version{Function: function(t)}
	req.Meta = &fnv1.RequestMeta{
		Capabilities: []fnv1.Capability{fnv1.Capability_CAPABILITY_CAPABILITIES, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES},
	}
	rsp := versiontest.Run(t, version, req)
	for key := range rsp.GetRequirements().GetResources() {
		req.RequiredResources = map[string]*fnv1.Resources{key: {Items: []*fnv1.Resource{{Resource: versiontest.Struct(revision)}}}}
		rsp = versiontest.Run(t, version, req)
	}
	return rsp
}
