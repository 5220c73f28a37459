package dispatch_test

import (
	"fmt"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// says returns the status of an XR that has a LogicVersion condition.
func says(reason, message string) string {
	return fmt.Sprintf("status: {conditions: [{type: LogicVersion, status: 'True', reason: %s, message: %q}]}", reason, message)
}

// Each case is an XR that an earlier release has left in a paused rollout from v1 to v2, and the version that it is found to run.
func TestWhatAnXRRuns(t *testing.T) {
	const (
		plain    = "kind: App, metadata: {name: a}, "
		nested   = "kind: App, metadata: {name: a, annotations: {" + recordKey + ": v2}}, "
		twoRefs  = "spec: {resourceRefs: [{name: a}, {name: b}]}, "
		erased   = "status: {conditions: [{type: LogicVersion, status: Unknown, reason: FatalError, message: A fatal error occurred}]}"
		deleting = "{metadata: {deletionTimestamp: '2027-01-01T00:00:00Z', annotations: {" + recordKey + ": %s}}}"
	)
	onV2 := says("RolledOut", "v2 is running, the target of the rollout")
	written := func(record, writer string) map[string]string {
		return map[string]string{"db": thingWith(recordKey, record, writerKey, writer)}
	}
	onlyV2 := map[string]string{"db": thingWith(recordKey, "v2")}
	unrecorded := map[string]string{"other": "kind: Other"}
	cases := map[string]struct {
		reason, xr string
		observed   map[string]string
		want       string
	}{
		"ByALaterStep": {"The writer was given more than this step is.", plain, written("v2", `{"xr":"App//a","received":2}`), "v1"},
		"ForAnotherXR": {"The record was copied with its writer.", nested, written("v2", `{"version":"v2","xr":"Parent//p"}`), "v1"},
		"Copied":       {"A step that wrote a record would have set the condition.", nested, onlyV2, "v1"},
		"CopiedOver":   {"The writer says what the record was.", nested, written("v2", `{"version":"v3","xr":"App//a"}`), "v3"},
		"CopiedLater":  {"The condition outlives a step's last record.", nested + says("Input", "v1 is running"), onlyV2, "v1"},
		"NestedAndOwn": {"The XR runs the same version as its parent.", nested, written("v2", `{"version":"v2","xr":"App//a"}`), "v2"},

		"NestedBeforeWriters":        {"An earlier release noted no writer.", nested + onV2, onlyV2, "v2"},
		"NestedBeforeWritersFailing": {"A failure erases only the condition's message.", nested + erased, onlyV2, "v2"},
		"NestedBeforeWritersTwoSteps": {
			"The condition of an earlier release shows the last step.", nested + says("Input", "v1 is running"),
			map[string]string{"db": thingWith(recordKey, "v2", recordKey+".net", "v1")},
			"v2",
		},

		"NoResources":     {"The condition decides.", plain + onV2, nil, "v2"},
		"ErasedCondition": {"Nothing says what the XR ran.", plain + twoRefs + erased, nil, "v1"},
		"BeingDeleted": {
			"The record counts until a live one does.", plain + erased, map[string]string{"db": fmt.Sprintf(deleting, "v2")}, "v2",
		},
		"DeletedByMove": {
			"The condition is newer than that record.", plain + onV2, map[string]string{"db": fmt.Sprintf(deleting, "v1")}, "v2",
		},
		"OneIsMissing":   {"The step's own resource is gone for a moment.", plain + twoRefs + onV2, unrecorded, "v2"},
		"StaleCondition": {"The step has since run with no record.", plain + onV2, unrecorded, "v1"},
		"ComposedNothing": {
			"The live resources are a later step's.",
			plain + says("RolledOut", `v2 is running. Records: logic-version="v2" (on no resource)`), unrecorded, "v2",
		},
		"LaterStepsCondition": {
			"The first word is another record's.", plain + says("Input", `v2 is running. Records: logic-version.net="v2"`), nil, "v1",
		},
		"ListedByALaterStep": {
			"The list has this step's version.",
			plain + says("Input", `v2 is running. Records: logic-version="v3", logic-version.net="v2"`), nil, "v3",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			rsp := call(t, bundle(t, threeVersions()), request(rolloutToV2(paused), "{"+tc.xr+"}", tc.observed))
			if got := outcomeOf(rsp).Ran; got != tc.want {
				t.Errorf("%s\nthe XR runs %s, want %s", tc.reason, got, tc.want)
			}
		})
	}
}

func TestRefusalKeepsAConditionThatIsTheOnlyRecord(t *testing.T) {
	const message = "v2 is running, the target of the rollout"
	d := bundle(t, threeVersions())
	if got := condition(call(t, d, request("logicVersion: v9", says("RolledOut", message), nil))); got.GetMessage() != message ||
		got.GetStatus() != fnv1.Status_STATUS_CONDITION_TRUE {
		t.Errorf("want the condition as it was, got %v", got)
	}
	if got := condition(call(t, d, request("logicVersion: v9", says("RolledOut", message), on("v2")))); got != nil {
		t.Errorf("the resources have the record, so want no condition: got %v", got)
	}
}
