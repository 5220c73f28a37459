package health

import (
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func object(t *testing.T, text string) *structpb.Struct {
	t.Helper()
	s := &structpb.Struct{}
	if err := yaml.Unmarshal([]byte("{"+text+"}"), s); err != nil {
		t.Fatal(err)
	}
	return s
}

func conditions(list string) string { return "status: {conditions: [" + list + "]}" }

func TestJudge(t *testing.T) {
	const (
		ready, synced = `{type: Ready, status: "True"}`, `{type: Synced, status: "True"}`
		rejected      = `{type: Synced, status: "False"}`
		newRevision   = ready + `, {type: Synced, status: "False", message: "revision app-1 does not have a valid function pipeline"}`
		second        = "metadata: {generation: 2}, "
	)
	for name, tc := range map[string]struct {
		xr, resource            string // An empty xr is Ready and Synced.
		lacksRecord, laterSteps bool
		want                    Reason
	}{
		"NoStatus":                 {want: Healthy},
		"NotReady":                 {xr: synced, want: Unhealthy},
		"NotSynced":                {xr: ready, want: Unhealthy},
		"NewRevision":              {xr: newRevision + ", {type: RolloutHealthy, reason: Healthy}", want: Healthy},
		"NewRevisionAfterAFailure": {xr: newRevision + ", {type: RolloutHealthy, reason: FatalError}", want: Unhealthy},
		"Rejected":                 {resource: conditions(ready + ", " + rejected), want: Unhealthy},
		"RejectedLater":            {resource: conditions(synced + `, {type: LastAsyncOperation, status: "False"}`), want: Unhealthy},
		"Stalled":                  {resource: conditions(`{type: Stalled, status: "True"}`), want: Unhealthy},
		"NotStalled":               {resource: conditions(`{type: Stalled, status: "False"}`), want: Healthy},
		"DeadlineExceeded": {
			resource: conditions(`{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}`), want: Unhealthy,
		},
		"UnhealthyNestedXR":      {resource: conditions(`{type: RolloutHealthy.net, status: "False", reason: Unhealthy}`), want: Unhealthy},
		"ProgressingNestedXR":    {resource: conditions(`{type: RolloutHealthy, status: "False", reason: Progressing}`), want: Healthy},
		"BeingDeleted":           {resource: "metadata: {deletionTimestamp: now}, " + conditions(rejected), lacksRecord: true, want: Healthy},
		"ALaterStepsFails":       {resource: conditions(rejected), laterSteps: true, lacksRecord: true, want: Unhealthy},
		"ALaterStepsHasNoRecord": {laterSteps: true, lacksRecord: true, want: Healthy},
		"NoRecordYet":            {lacksRecord: true, want: Progressing},
		"NeverApplied":           {xr: ready, lacksRecord: true, want: Unhealthy},
		"StatusIsBehind":         {resource: second + "status: {observedGeneration: 1}", want: Progressing},
		"OldFailureIsBehind":     {resource: second + conditions(`{type: Synced, status: "False", observedGeneration: 1}`), want: Progressing},
		"ReadyIsBehind":          {resource: second + conditions(`{type: Ready, observedGeneration: 1}`), want: Progressing},
		"SyncedHasCaughtUp": {
			resource: second + conditions(`{type: Synced, observedGeneration: 2}, {type: Ready, observedGeneration: 1}`), want: Healthy,
		},
		"NoStamp": {resource: second + conditions(synced), want: Healthy},
	} {
		t.Run(name, func(t *testing.T) {
			if tc.xr == "" {
				tc.xr = ready + ", " + synced
			}
			all := composite.Resources{"db": &fnv1.Resource{Resource: object(t, tc.resource)}}
			composed, lacking := all, all
			if tc.laterSteps {
				composed = nil
			}
			if !tc.lacksRecord {
				lacking = nil
			}
			if got := Judge(composite.XR{Object: wire.Read(object(t, conditions(tc.xr))), Resources: all}, composed,
				lacking); got.Reason != tc.want {
				t.Errorf("want %s, got %+v", tc.want, got)
			}
		})
	}
}

func TestAConditionDoesNotRepeatAProvidersMessage(t *testing.T) {
	resource := object(t, "kind: Bucket, "+conditions(`{type: Synced, status: "False", message: the password is hunter2}`))
	status := Judge(composite.XR{Resources: composite.Resources{"db": {Resource: resource}}}, nil, nil)
	const want = "v2@3fa9c1d2e4b5 is unhealthy: a resource of kind Bucket has Synced False"
	if got := status.Condition("", "v2@3fa9c1d2e4b5").GetMessage(); got != want || status.Detail != "the password is hunter2" {
		t.Errorf("want %q, got %q from %+v", want, got, status)
	}
}
