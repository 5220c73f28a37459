package health

import (
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/record"
)

var now = time.Date(2027, time.January, 11, 12, 0, 0, 0, time.UTC)

func resource(t *testing.T, fields string) *fnv1.Resource {
	t.Helper()
	s := &structpb.Struct{}
	if err := yaml.Unmarshal([]byte("{"+fields+"}"), s); err != nil {
		t.Fatal(err)
	}
	return &fnv1.Resource{Resource: s}
}

// Where an XR stands on its edition.
var (
	justMoved  = record.Stay{Since: now.Add(-time.Minute)}
	overdue    = record.Stay{Since: now.Add(-time.Hour)}
	wasHealthy = record.Stay{Since: now.Add(-48 * time.Hour), WasHealthy: true}
)

// verdicts are an XR's health when it has just moved, when the deadline has passed, and when it has been Healthy.
type verdicts [3]Reason

var (
	isFine     = verdicts{Healthy, Healthy, Healthy}
	isUnderWay = verdicts{Progressing, Unhealthy, Healthy}
	isUnknown  = verdicts{Progressing, Progressing, Progressing}
	isFault    = verdicts{Unhealthy, Unhealthy, Unhealthy}
)

func TestJudge(t *testing.T) {
	const (
		managed = "apiVersion: sql.example.org/v1, kind: Instance, metadata: {generation: 2}, "
		nested  = "apiVersion: example.org/v1, kind: XDatabase, spec: {crossplane: {}}, "
		ready   = "{type: Ready, status: 'True'}"
	)
	conditions := func(list ...string) string { return "status: {conditions: [" + strings.Join(list, ", ") + "]}" }
	notSynced := func(message string) string { return "{type: Synced, status: 'False', message: '" + message + "'}" }
	apps := func(kind, spec, status string) string {
		return "apiVersion: apps/v1, kind: " + kind + ", metadata: {generation: 2}, spec: {" + spec + "}, status: {observedGeneration: 2, " + status + "}"
	}
	const (
		three      = "replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, "
		rolledOut  = "conditions: [{type: Available, status: 'True'}, {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]"
		job        = "apiVersion: batch/v1, kind: Job, "
		argo       = "apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {generation: 2}, "
		statefulOK = three + "currentReplicas: 3, currentRevision: b, updateRevision: b"
	)
	stuck := apps("StatefulSet", "replicas: 3", "replicas: 3, updatedReplicas: 1, readyReplicas: 2, currentRevision: a, updateRevision: b")

	// Unless a case says otherwise, the step calls its one resource ready, and the XR is Synced.
	cases := map[string]struct {
		live, xr string
		notReady bool
		want     verdicts
	}{
		"Ready":             {live: managed + conditions(ready), want: isFine},
		"StoppedBeingReady": {live: managed + conditions("{type: Ready, status: 'False', reason: Unavailable}"), notReady: true, want: isFault},
		"FailsItsChecks":    {live: managed + conditions(ready), notReady: true, want: isFault},
		"BeingCreated":      {live: managed + conditions("{type: Ready, status: 'False', reason: Creating}"), notReady: true, want: isUnderWay},
		"NotReportedOn":     {live: managed + "spec: {}", notReady: true, want: isUnderWay},
		"NeverBeenReady": {
			live:     "metadata: {annotations: {versioned.fn.crossplane.io/starting: 'true'}}, " + conditions("{type: Ready, status: 'False'}"),
			notReady: true, want: isUnderWay,
		},
		"ConfigMap": {live: "apiVersion: v1, kind: ConfigMap", notReady: true, want: isFine},

		"Rejected":         {live: managed + conditions(ready, notSynced("no")), want: isFault},
		"RejectedAndLags":  {live: managed + "status: {observedGeneration: 1, conditions: [" + notSynced("no") + "]}", want: isFault},
		"Lags":             {live: managed + conditions(ready, "{type: Synced, status: 'True', observedGeneration: 1}"), want: isUnderWay},
		"OnlyReadyLags":    {live: managed + conditions("{type: Ready, status: 'True', observedGeneration: 1}", "{type: Synced, status: 'True'}"), want: isFine},
		"UpdateRuns":       {live: managed + conditions(ready, "{type: AsyncOperation, status: 'False'}"), want: isUnderWay},
		"UpdateFailed":     {live: managed + conditions(ready, "{type: LastAsyncOperation, status: 'False'}"), want: isFault},
		"Stalled":          {live: managed + conditions(ready, "{type: Stalled, status: 'True'}"), want: isFault},
		"Paused":           {live: managed + conditions("{type: Synced, status: 'False', reason: ReconcilePaused}"), notReady: true, want: isUnknown},
		"NestedIsIll":      {live: nested + conditions(ready, "{type: RolloutHealthy.a, status: 'False', reason: Unhealthy}"), want: isFault},
		"NestedNewRev":     {live: nested + conditions(ready, notSynced("no valid function pipeline")), want: isUnderWay},
		"NestedOutage":     {live: nested + conditions(ready, notSynced("cannot compose resources: cannot run")), want: isUnknown},
		"NestedNotApplied": {live: nested + conditions(ready, notSynced("Unsynced resources: x")), want: isFault},

		"NewRevision":     {live: managed + conditions(ready), xr: notSynced("no valid function pipeline"), want: isUnderWay},
		"Outage":          {live: managed + conditions(ready), xr: notSynced("cannot compose resources: cannot run"), want: isUnknown},
		"QuotesTheWords":  {live: managed + conditions(ready), xr: notSynced("cannot compose resources: pipeline step: cannot apply x"), want: isUnknown},
		"NotApplied":      {live: managed + conditions(ready), xr: notSynced(`cannot compose resources: cannot apply composed resource "db": no`), want: isFault},
		"Invalid":         {live: managed + conditions(ready), xr: notSynced("Invalid resources: a, b, and db"), want: isFault},
		"AnotherStepsOwn": {live: managed + conditions(ready), xr: notSynced("Unsynced resources: db-2"), want: isUnknown},

		"Deployment":        {live: apps("Deployment", "replicas: 3", three+rolledOut), want: isFine},
		"DeploymentRolls":   {live: apps("Deployment", "replicas: 3", "replicas: 4, updatedReplicas: 1, readyReplicas: 3"), notReady: true, want: isUnderWay},
		"DeploymentGivesUp": {live: apps("Deployment", "", "conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]"), want: isFault},
		"DeploymentIsDown":  {live: apps("Deployment", "replicas: 3", "replicas: 3, updatedReplicas: 3, "+rolledOut), want: isFault},
		"ScaledToZero":      {live: apps("Deployment", "replicas: 0", rolledOut), want: isFine},
		"StatefulSet":       {live: apps("StatefulSet", "replicas: 3", statefulOK), want: isFine},
		"StatefulSetStuck":  {live: stuck, want: isUnderWay},
		"DaemonSetRolls": {
			live: apps("DaemonSet", "", "desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 1, numberReady: 2"), want: isUnderWay,
		},
		"JobRuns":      {live: job + "status: {active: 1, startTime: '2027-01-11T11:00:00Z'}", want: isUnderWay},
		"JobCompleted": {live: job + conditions("{type: Complete, status: 'True'}"), want: isFine},
		"JobFailed":    {live: job + conditions("{type: Failed, status: 'True'}"), want: isFault},
		"JobSuspended": {live: job + "spec: {suspend: true}, status: {}", want: isFine},
		"Argo":         {live: argo + "status: {phase: Healthy, observedGeneration: '2'}", want: isFine},
		"ArgoLags":     {live: argo + "status: {phase: Healthy, observedGeneration: '1'}", want: isUnderWay},
		"ArgoDegraded": {live: argo + "status: {phase: Degraded}", want: isFault},
		"InAnObject": {
			live: "apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, status: {atProvider: {manifest: {" + stuck + "}}}", want: isUnderWay,
		},
		"AnotherGroupsJob": {live: "apiVersion: glue.example.org/v1, kind: Job, " + conditions(ready), want: isFine},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			desired := resource(t, "kind: Instance")
			if !tc.notReady {
				desired.Ready = fnv1.Ready_READY_TRUE
			}
			// The XR's own Ready must play no part.
			observed := &fnv1.State{
				Composite: resource(t, conditions("{type: Ready, status: 'False'}", tc.xr)),
				Resources: composite.Resources{"db": resource(t, tc.live), "later": resource(t, conditions(notSynced("of a later step")))},
			}
			var got verdicts
			for i, stay := range []record.Stay{justMoved, overdue, wasHealthy} {
				status := Judge(Evidence{
					XR: composite.Read(observed), Composed: composite.Resources{"db": desired}, StatesReadiness: true,
					Stay: stay, Now: now, Deadline: time.Hour,
				})
				if got[i] = status.Reason; status.Reason != Healthy && tc.xr == "" && status.Resource != "db" {
					t.Errorf("the status does not name the resource: %+v", status)
				}
			}
			if got != tc.want {
				t.Errorf("want %v, got %v", tc.want, got)
			}
		})
	}
}

func TestReadinessMayBeLeftToALaterStep(t *testing.T) {
	for status, want := range map[string]Reason{"True": Healthy, "False": Unhealthy} {
		observed := &fnv1.State{Resources: composite.Resources{"db": resource(t, "status: {conditions: [{type: Ready, status: '"+status+"'}]}")}}
		if got := Judge(Evidence{XR: composite.Read(observed), Composed: composite.Resources{"db": resource(t, "")}}); got.Reason != want {
			t.Errorf("Ready is %s: want %s, got %+v", status, want, got)
		}
	}
}

func TestAMessageNamesTheResourceButRepeatsNoProvidersText(t *testing.T) {
	observed := &fnv1.State{Resources: composite.Resources{
		"b": resource(t, "status: {conditions: [{type: Synced, status: 'False', message: the password is hunter2}]}"),
		"c": resource(t, "status: {conditions: [{type: Stalled, status: 'True'}]}"),
	}}
	composed := composite.Resources{"a": resource(t, ""), "b": resource(t, "kind: Instance"), "c": resource(t, "")}
	status := Judge(Evidence{XR: composite.Read(observed), Composed: composed})
	const want = `v1@3fa9c1d2e4b5 is unhealthy: resource "b" (Instance) has Synced False`
	if got := status.Message("v1@3fa9c1d2e4b5", status.Resource); got != want {
		t.Errorf("want %q, got %q", want, got)
	}
}
