package dispatch_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
)

// Parts of a rollout, as of monday.
const (
	open   = "window: {dayOfWeek: MONDAY, timeOfDay: '12:00', duration: 2h}"
	closed = "window: {timeOfDay: '10:00', duration: 2h}" // It has just ended.
	own    = "window: {fromFieldPaths: [spec.first, 'spec.list[0]'], dayOfWeek: sunday, timeOfDay: '12:00', duration: 2h}"
	ownAll = "window: {fromFieldPaths: [spec.first], duration: 2h}"
	paused = "paused: true"
	late   = "waves: [{notBefore: '2027-01-11T12:00:01Z'}]"
	frozen = "exclude: {names: [team-a/billing]}"

	// The bucket of team-a/billing.
	billingBucket = 30
)

func pinned(version string) string { return annotated(pinKey, version) }

func annotated(key, value string) string {
	return fmt.Sprintf("metadata: {namespace: team-a, name: billing, annotations: {%s: %q}}", key, value)
}

func rolloutToV2(rollout string) string {
	return fmt.Sprintf("{logicVersion: v2, rollout: {from: v1, %s}}", rollout)
}

func TestRollout(t *testing.T) {
	const billing = "metadata: {namespace: team-a, name: billing, labels: {stage: dev}}"
	none, unrecorded := map[string]string{}, map[string]string{"db": "{apiVersion: example.org/v1, kind: Thing}"}
	deleting := fmt.Sprintf("metadata: {deletionTimestamp: '2027-01-01T00:00:00Z', annotations: {%s: v2}}", runsKey)
	percent := func(n int) string { return fmt.Sprintf("waves: [{percent: %d}]", n) }

	// Unless a case says otherwise, the XR is billing, on v1, and the target is v2.
	cases := map[string]struct {
		rollout, xr string
		observed    map[string]string
		want        outcome
	}{
		"NothingHolds":          {want: moved("v2", "RolledOut")},
		"WindowStartIsIncluded": {rollout: open, want: moved("v2", "RolledOut")},
		"WindowEndIsExcluded":   {rollout: closed, want: waits("v1", "AwaitingWindow")},
		"ArrivedStays":          {rollout: paused + "," + frozen + "," + closed, observed: on("v2"), want: ran("v2", "RolledOut")},

		"PausedComesFirst":   {rollout: paused + "," + frozen + "," + late + "," + closed, want: waits("v1", "Paused")},
		"ExcludedComesNext":  {rollout: frozen + "," + late + "," + closed, want: waits("v1", "Excluded")},
		"WaveComesThird":     {rollout: late + "," + closed, observed: unrecorded, want: waits("v1", "AwaitingWave")},
		"WindowComesFourth":  {rollout: closed, observed: unrecorded, want: waits("v1", "AwaitingWindow")},
		"NoRecordIsNeeded":   {rollout: open, observed: unrecorded, want: moved("v2", "RolledOut")},
		"ExcludedByClaim":    {rollout: frozen, xr: "spec: {claimRef: {namespace: team-a, name: billing}}", want: waits("v1", "Excluded")},
		"ExcludedBySelector": {rollout: "exclude: {selector: {matchLabels: {stage: dev}}}", want: waits("v1", "Excluded")},

		"RecordBeatsFrom": {rollout: closed, observed: on("v3"), want: waits("v3", "AwaitingWindow")},
		"DeletingIsNoRecord": {
			rollout: closed, observed: map[string]string{"db": thing("v1"), "b": deleting}, want: waits("v1", "AwaitingWindow"),
		},
		"RetiredCannotWait": {rollout: closed, observed: on("v0"), want: outcome{Fatal: "v1, v2, v3"}},
		"RetiredCanMove":    {observed: on("v0"), want: moved("v2", "RolledOut")},

		"BucketBelowPercent": {rollout: percent(billingBucket + 1), want: moved("v2", "RolledOut")},
		"BucketAtPercent":    {rollout: percent(billingBucket), want: waits("v1", "AwaitingWave")},
		"IncludeAndPercent":  {rollout: "waves: [{include: {names: [billing]}, percent: 0}]", want: waits("v1", "AwaitingWave")},
		"FirstWaveIsItsWave": {
			rollout: "waves: [{include: {names: [billing]}, notBefore: '2030-01-01T00:00:00Z'}, {}]", want: waits("v1", "AwaitingWave"),
		},
		"WavesAreIndependent": {
			rollout: "waves: [{include: {names: [other]}, notBefore: '2030-01-01T00:00:00Z'}, {notBefore: '2027-01-11T13:00:00+01:00'}]",
			want:    moved("v2", "RolledOut"),
		},
		"RevisionOldEnough": {rollout: "waves: [{minAge: 24h}]", xr: onRevision("plain"), want: moved("v2", "RolledOut")},
		"RevisionTooYoung": {
			rollout: "waves: [{minAge: 24h1s, notBefore: '2020-01-01T00:00:00Z'}]", xr: onRevision("plain"), want: waits("v1", "AwaitingWave"),
		},
		"RevisionOfNoAge": {rollout: "waves: [{minAge: 1s}]", want: waits("v1", "AwaitingWave")},
		"RevisionMissing": {rollout: "waves: [{minAge: 1s}]", xr: onRevision("gone"), want: waits("v1", "AwaitingWave")},

		"OwnDay":          {rollout: own, xr: "spec: {first: {dayOfWeek: Monday, unrelated: 1}}", want: moved("v2", "RolledOut")},
		"OwnTimeKeepsDay": {rollout: own, xr: "spec: {first: {timeOfDay: '11:30:00'}}", want: waits("v1", "AwaitingWindow")},
		"OwnCronDropsDay": {rollout: own, xr: "spec: {first: {cron: '0 11 * * *'}}", want: moved("v2", "RolledOut")},
		"OwnDuration":     {rollout: own, xr: "spec: {first: {cron: '0 11 * * *', duration: 1h}}", want: waits("v1", "AwaitingWindow")},
		"OwnZone":         {rollout: own, xr: "spec: {first: {cron: '0 21 * * *', timeZone: Asia/Tokyo}}", want: moved("v2", "RolledOut")},
		"OwnTimeDropsCron": {
			rollout: "window: {fromFieldPaths: [spec], cron: '0 0 * * 0', duration: 1h}", xr: "spec: {timeOfDay: '12:00'}",
			want: moved("v2", "RolledOut"),
		},
		"FirstPathWins": {
			rollout: own, xr: "spec: {first: {dayOfWeek: friday}, list: [{dayOfWeek: monday}]}", want: waits("v1", "AwaitingWindow"),
		},
		"PathNeedsAStart": {
			rollout: own, xr: "spec: {first: {duration: bad, cron: null}, list: [{dayOfWeek: monday}]}", want: moved("v2", "RolledOut"),
		},
		"NoOwnWindow": {rollout: own, want: waits("v1", "AwaitingWindow")},
		"BadOwnDay": {
			rollout: own, xr: "spec: {first: {dayOfWeek: someday}}", want: waits("v1", "AwaitingWindow").warns("spec.first.dayOfWeek"),
		},
		"OwnTimeIsANumber": {
			rollout: own, xr: "spec: {first: {timeOfDay: 720}}", want: waits("v1", "AwaitingWindow").warns("spec.first.timeOfDay"),
		},
		"OwnStartTwice": {
			rollout: own, xr: "spec: {first: {cron: '* * * * *', dayOfWeek: monday}}",
			want: waits("v1", "AwaitingWindow").warns("spec.first.cron"),
		},
		"MissingStart":      {rollout: ownAll, want: waits("v1", "AwaitingWindow").warns("spec.first")},
		"MissingTime":       {rollout: ownAll, xr: "spec: {first: {dayOfWeek: monday}}", want: waits("v1", "AwaitingWindow").warns("timeOfDay")},
		"ArrivedNeedsNoOwn": {rollout: ownAll, observed: on("v2"), want: ran("v2", "RolledOut")},

		"NewSkipsWindow":    {rollout: ownAll, observed: none, want: ran("v2", "RolledOut")},
		"NewObeysPause":     {rollout: paused, observed: none, want: waits("v1", "Paused")},
		"NewObeysExclusion": {rollout: frozen, observed: none, want: waits("v1", "Excluded")},
		"NewObeysWaves":     {rollout: late, observed: none, want: waits("v1", "AwaitingWave")},
		"EmptyRefsAreNew":   {rollout: closed, xr: "spec: {resourceRefs: []}", observed: none, want: ran("v2", "RolledOut")},
		"RefsAreNotNew": {
			rollout: closed, xr: "spec: {crossplane: {resourceRefs: [{name: a}]}}", observed: none, want: waits("v1", "AwaitingWindow"),
		},
		"LegacyRefs": {rollout: closed, xr: "spec: {resourceRefs: [{name: a}]}", observed: none, want: waits("v1", "AwaitingWindow")},

		"PinMoves": {
			rollout: paused + "," + frozen + "," + late + "," + closed, xr: pinned("v2"), observed: unrecorded, want: moved("v2", "Pinned"),
		},
		"PinHolds":        {xr: pinned("v1"), want: ran("v1", "Pinned")},
		"PinMovesBack":    {rollout: closed, xr: pinned("v1"), observed: on("v2"), want: moved("v1", "Pinned")},
		"PinToPresent":    {xr: pinned("v3"), observed: on("v3"), want: ran("v3", "Pinned")},
		"PinToThird":      {xr: pinned("v3"), want: waits("v1", "Blocked").warns(pinKey)},
		"EmptyPin":        {xr: pinned(""), want: waits("v1", "Blocked").warns(pinKey)},
		"BadPinOnArrived": {xr: pinned("v9"), observed: on("v2"), want: ran("v2", "RolledOut").warns(pinKey)},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if tc.observed == nil {
				tc.observed = on("v1")
			}
			req := request(rolloutToV2(tc.rollout), cmp.Or(tc.xr, billing), tc.observed)
			c, d := core{cluster: revisions()}, bundle(t, threeVersions())
			expect(t, "Ordinary request", tc.want, c.reconcile(t, d, req))
			expect(t, "Packed request", tc.want, c.reconcile(t, d, packed(t, req)))
		})
	}
}

func TestTrial(t *testing.T) {
	cache := alsoCache("example.org/v1", "Thing")
	withCache := func(doc string) map[string]string { return map[string]string{"db": thing("v1"), "cache": doc} }
	marked := func(key string) map[string]string {
		return withCache("metadata: {annotations: {versioned.fn.crossplane.io/" + key + ": caches}}")
	}
	move, blocked := moved("v2", "RolledOut"), waits("v1", "Blocked")
	deletes := blocked.warns(`delete resource "cache"`)

	// Unless a case says otherwise, "db" and "cache" exist, v1 keeps both, and v2 only "db".
	cases := map[string]struct {
		rollout, xr string
		observed    map[string]string
		v1, v2      []edit
		want        outcome
	}{
		"Deletes":       {want: deletes},
		"PinIsTriedToo": {xr: pinned("v2"), want: deletes},
		"Fatal":         {v2: []edit{cache, fails}, want: blocked.warns("out of order")},
		"Panics": {
			v2: []edit{func(*fnv1.RunFunctionRequest, *fnv1.RunFunctionResponse) { panic(1) }}, want: blocked.warns("panicked"),
		},
		"FatalIsNotAllowed": {rollout: "allowDeletions: ['*']", v2: []edit{fails}, want: blocked.warns("out of order")},
		"ChangesKind":       {v2: []edit{alsoCache("example.org/v1", "Other")}, want: blocked.warns("Other.example.org")},
		"ChangesGroup":      {v2: []edit{alsoCache("other.org/v1", "Thing")}, want: blocked.warns("Thing.other.org")},
		"ChangesAPIVersion": {v2: []edit{alsoCache("example.org/v2", "Thing")}, want: move},
		"BothChangeKind":    {v1: []edit{alsoCache("a/v1", "B")}, v2: []edit{alsoCache("a/v1", "B")}, want: move},
		"NotCreatedYet":     {observed: on("v1"), want: move},
		"AlreadyGoing":      {observed: withCache("metadata: {deletionTimestamp: '2027-01-01T00:00:00Z'}"), want: move},
		"NeitherKeepsIt":    {v1: []edit{}, want: move},

		"AllowedByKey":      {rollout: "allowDeletions: [cache]", want: move},
		"AllowedByStar":     {rollout: "allowDeletions: ['*']", want: move},
		"AllowedByTemplate": {rollout: "allowDeletions: [caches]", observed: marked("template"), want: move},
		"AllowedByLoop":     {rollout: "allowDeletions: [caches]", observed: marked("loop"), want: move},
		"AllowedByXR":       {xr: annotated(allowKey, "other , cache"), want: move},
		"AllowedKindChange": {rollout: "allowDeletions: [cache]", v2: []edit{alsoCache("a/v1", "B")}, want: move},
		"OthersAllowed":     {rollout: "allowDeletions: [cach, db]", xr: annotated(allowKey, ",,"), want: deletes},

		"PresentFatalCanMove": {v1: []edit{fails}, v2: []edit{cache}, want: move},
		"PresentFatalKeepsRecorded": {
			v1: []edit{fails}, want: outcome{Ran: "v1", Reason: "Blocked", Waits: true, Warning: "cache", Fatal: "out of order"},
		},
		"PresentFatalIgnoresOthers": {v1: []edit{fails}, observed: withCache("kind: OfALaterStep"), want: move},
		"PresentFatalWithNoRecord": {
			v1: []edit{fails}, xr: pinned("v2"), observed: map[string]string{"db": "{apiVersion: example.org/v1, kind: Thing}", "cache": "kind: Thing"},
			want: outcome{Ran: "v1", Reason: "Blocked", Waits: true, Warning: "cache", Fatal: "out of order"},
		},

		"NewAndFatal": {
			rollout: closed, observed: map[string]string{}, v2: []edit{fails}, want: outcome{Ran: "v2", Reason: "RolledOut", Fatal: "out of order"},
		},
		"ComposesNothing": {rollout: "allowDeletions: ['*']", v2: []edit{composesNothing}, want: outcome{Reason: "RolledOut", Moved: true}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if tc.observed == nil {
				tc.observed = withCache(thing("v1"))
			}
			if tc.v1 == nil {
				tc.v1 = []edit{cache}
			}
			d := bundle(t, []dispatch.Version{fake("v1", tc.v1...), fake("v2", tc.v2...)})
			rsp := call(t, d, request(rolloutToV2(tc.rollout), tc.xr, tc.observed))
			expect(t, "", tc.want, rsp)
			if i := slices.IndexFunc(rsp.GetResults(), func(r *fnv1.Result) bool { return r.GetSeverity() == fatal }); i >= 0 &&
				i < len(rsp.GetResults())-1 {
				t.Errorf("Crossplane reads no result after a Fatal one: %v", rsp.GetResults())
			}
		})
	}
}

func TestHangingVersionLeavesTimeForTheOther(t *testing.T) {
	hangs := dispatch.FunctionFunc(func(ctx context.Context, _ *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	for i, want := range []outcome{moved("v2", "RolledOut"), waits("v1", "Blocked").warns("deadline")} {
		synctest.Test(t, func(t *testing.T) {
			versions := threeVersions()
			versions[i].Function = hangs
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			expect(t, versions[i].Name+" hangs.", want, new(core).reconcileIn(ctx, t, bundle(t, versions), request(toV2, "", on("v1"))))
			if ctx.Err() != nil {
				t.Error("the answer came too late")
			}
		})
	}
}

func TestWaitingXRIsToldWhen(t *testing.T) {
	cases := map[string]struct {
		rollout, message string
		v1               []edit
		ttl              time.Duration
	}{
		"Paused": {
			rollout: paused + "," + closed, ttl: versionTTL,
			message: "v1 is running; v2 awaits the end of the rollout's pause",
		},
		"Blocked": {
			rollout: open, v1: []edit{alsoCache("example.org/v1", "Thing")}, ttl: time.Hour,
			message: `v1 is running; the move is blocked, as v2 would delete resource "cache"`,
		},
		"BlockedWhereWindowsOverlap": {
			rollout: "window: {cron: '1 * * * *', duration: 2h}", v1: []edit{alsoCache("example.org/v1", "Thing")},
			ttl:     61 * time.Minute / 2,
			message: `v1 is running; the move is blocked, as v2 would delete resource "cache"`,
		},
		"NearWindow": {
			rollout: "window: {timeOfDay: '14:00', duration: 2h, timeZone: Europe/Zurich}", ttl: time.Hour,
			message: "v1 is running; v2 awaits the window from 2027-01-11T13:00:00Z to 2027-01-11T15:00:00Z",
		},
		"FarWindow": {
			rollout: closed, ttl: 23 * time.Hour * 10 / 11,
			message: "v1 is running; v2 awaits the window from 2027-01-12T10:00:00Z to 2027-01-12T12:00:00Z",
		},
		"VersionWantsSooner": {
			rollout: "window: {cron: '@monthly', duration: 1h}", ttl: versionTTL,
			message: "v1 is running; v2 awaits the window from 2027-02-01T00:00:00Z to 2027-02-01T01:00:00Z",
		},
		"VersionGivesNoTTL": {
			rollout: "waves: [{name: rest, notBefore: '2027-01-18T12:00:00Z'}]", ttl: 7 * 24 * time.Hour,
			v1:      []edit{func(_ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) { rsp.Meta = nil }},
			message: `v1 is running; v2 awaits wave "rest", which opens at 2027-01-18T12:00:00Z`,
		},
		"WaveOpensLateInAWindow": {
			rollout: "waves: [{notBefore: '2027-01-11T13:58:00Z'}], " + open, ttl: 119 * time.Minute * 10 / 11,
			message: "v1 is running; v2 awaits wave 1, which opens at 2027-01-11T13:58:00Z",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			req := request(rolloutToV2(tc.rollout), "", map[string]string{"db": thing("v1"), "cache": thing("v1")})
			rsp := call(t, bundle(t, []dispatch.Version{fake("v1", tc.v1...), fake("v2")}), req)
			tc.message = strings.NewReplacer("v1 is running", "v1 is running as edition "+editionOf("v1", ""), "v2", editionOf("v2", "")).Replace(tc.message)
			if got := condition(rsp).GetMessage(); got != tc.message {
				t.Errorf("want message %q, got %q", tc.message, got)
			}
			if got := rsp.GetMeta().GetTtl().AsDuration(); got != tc.ttl.Truncate(time.Millisecond) || rsp.GetMeta().GetTag() != "tag" {
				t.Errorf("want a TTL of %s and the request's tag, got %s in %v", tc.ttl, got, rsp.GetMeta())
			}
		})
	}
}

func TestWindowOfTheWrongType(t *testing.T) {
	const window = "window: {fromFieldPaths: [spec.a.b, 'spec.list[0]'], timeOfDay: '12:00', duration: 2h}"
	held := func(path string) outcome { return waits("v1", "AwaitingWindow").warns(path + " must be") }
	for spec, want := range map[string]outcome{
		"{a: {b: at night}}":           waits("v1", "AwaitingWindow").warns("is not a range"),
		"{a: {b: 3}}":                  held("spec.a.b"),
		"{a: {b: false}}":              held("spec.a.b"),
		"{a: {b: [{cron: '@daily'}]}}": held("spec.a.b"),
		"{a: at night}":                held("spec.a"),
		"{list: {cron: '@daily'}}":     held("spec.list"),
		"{a: {b: ''}, list: ''}":       moved("v2", "RolledOut"),
		"{a: {b: null}, list: null}":   moved("v2", "RolledOut"),
		"{a: {b: {note: soon}}}":       moved("v2", "RolledOut"),
	} {
		expect(t, spec, want, call(t, bundle(t, threeVersions()), request(rolloutToV2(window), "spec: "+spec, on("v1"))))
	}
}
