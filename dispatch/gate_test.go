package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

func TestGate(t *testing.T) {
	const open, shut = "2 RolledOut Healthy", "1 AwaitingHealth Healthy"
	type change func(f *fleet, x *simulated.XR)
	selector := simulated.Object{"compositionRevisionSelector": simulated.Object{"matchLabels": simulated.Object{"channel": "stable"}}}
	machinery := func(m simulated.Object) change { return func(_ *fleet, x *simulated.XR) { x.Machinery = m } }
	// The canary dev-1 stays healthy. The provider rejects the edit for dev-2, which is not enough to halt the rollout.
	for name, tc := range map[string]struct {
		after, rollout string
		dev2, prod     change
		want           string
	}{
		"OneCanaryFails":           {want: shut},
		"ThatIsAllowed":            {after: "maxUnhealthy: 1", want: open},
		"ButTwoMustBeHealthy":      {after: "maxUnhealthy: 1, minXRs: 2", want: shut},
		"NoneIsWatched":            {after: "namespace: empty", want: shut},
		"NoneNeedBe":               {after: "namespace: empty, minXRs: 0", want: open},
		"ItIsExcluded":             {rollout: "exclude: {names: [dev-2]}", want: open},
		"ItIsManual":               {dev2: machinery(simulated.Object{"compositionUpdatePolicy": "Manual"}), want: open},
		"ItHasAnotherSelector":     {dev2: machinery(selector), want: open},
		"ItIsInAnotherNamespace":   {after: "namespace: shop", want: open, dev2: func(_ *fleet, x *simulated.XR) { x.Namespace = "lab" }},
		"ItIsOfAnotherComposition": {dev2: machinery(simulated.Object{"compositionRef": simulated.Object{"name": "other"}}), want: open},
		"ItIsInAnEarlierWave":      {dev2: func(_ *fleet, x *simulated.XR) { x.Labels["lab"] = "yes" }, want: open},
		"ItIsPinnedBack": {want: shut, dev2: func(_ *fleet, x *simulated.XR) {
			x.Annotations = simulated.Object{pinKey: editionOf("v1", `size: "1"`)}
		}},
		"NoCanarySharesTheSelector": {prod: machinery(selector), want: shut},
		"ItSharesTheSelector":       {dev2: machinery(selector), prod: machinery(selector), want: shut},
		"AManualXRPasses": {want: open, prod: func(f *fleet, x *simulated.XR) {
			x.Machinery, x.Revision = simulated.Object{"compositionUpdatePolicy": "Manual"}, f.Latest
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, fmt.Sprintf(`waves: [{include: {selector: {matchLabels: {lab: "yes"}}}}, %s, {after: {wave: canary, healthyFor: 10m, %s}}], %s`,
				canaries, tc.after, "maxUnhealthy: 1, "+tc.rollout), "dev-1", "dev-2", "prod")
			f.Rejects = func(r wire.Value) bool {
				return r.At("metadata", "name").Text() == "dev-2-db" && r.At("spec", "size").Text() == "2"
			}
			f.apply(`size: "2"`)
			for name, change := range map[string]change{"dev-2": tc.dev2, "prod": tc.prod} {
				if change != nil {
					change(f, f.xr(name))
				}
			}
			f.wait(15 * time.Minute)
			f.want("prod", tc.want)
			if message := f.xr("prod").Conditions["LogicVersion"].Message; strings.Contains(message, "dev-") {
				t.Errorf("the condition names another XR: %s", message)
			}
		})
	}
}

func TestAGateOfClaimsWatchesTheClaimsNamespace(t *testing.T) {
	f := newFleet(t, "waves: ["+canaries+", {after: {wave: canary, namespace: shop, healthyFor: 0s}}]")
	for _, name := range []string{"dev-1", "dev-2", "prod"} {
		f.add(name).HasClaim = true
	}
	f.xr("dev-2").Namespace, f.xr("dev-2").Annotations = "lab", simulated.Object{pinKey: editionOf("v1", `size: "1"`)}
	f.wait(time.Minute)
	f.edit(`size: "2"`)
	f.wait(2 * time.Minute)
	f.want("prod", "2 RolledOut Healthy")
}

func TestACanaryThatFailsLaterHaltsThoseStillWaiting(t *testing.T) {
	f := newFleet(t, gated+", "+nightly, "dev", "prod")
	f.edit(`size: "2"`)
	f.wait(5 * time.Hour)
	f.Rejects = func(r wire.Value) bool { return r.At("spec", "size").Text() == "2" }
	f.touch("dev")
	f.wait(10 * time.Hour)
	f.want("prod", "1 AwaitingHealth Healthy")
}

func TestTooManyCanariesKeepTheGateShut(t *testing.T) {
	f := newFleet(t, "waves: ["+canaries+", {after: {wave: canary, minXRs: 0}}]", "prod")
	for i := range 101 {
		f.Others = append(f.Others,
			object(fmt.Sprintf("{apiVersion: example.org/v1, kind: XApp, metadata: {name: x%d, labels: {stage: dev}}}", i)))
	}
	f.edit(`size: "2"`)
	f.want("prod", "1 AwaitingHealth Healthy")
	f.says("prod", warning, "more than 100")
	f.Others = f.Others[:len(f.Others)-1]
	f.wait(2 * time.Minute)
	f.want("prod", "2 RolledOut Healthy")
}

func TestWhenAnXRMoves(t *testing.T) {
	const own = "window: {fromFieldPaths: [spec.window], timeOfDay: '04:00', duration: 2h, timeZone: Asia/Tokyo}"
	// The edit is made on Monday, 11 January, at 12:01. The bucket of shop/prod is 92.
	for name, tc := range map[string]struct {
		rollout string
		window  any
		want    string // Empty means never.
	}{
		"SkipWindow":        {rollout: "waves: [{skipWindow: true}], " + nightly, want: "Jan 11 12:01"},
		"SpreadFromTheEdit": {rollout: "waves: [{spread: 100m}]", want: "Jan 11 13:33"},
		"SpreadFromTheWave": {
			rollout: "waves: [{spread: 100m, notBefore: '2027-01-12T00:00:00Z'}]", want: "Jan 12 01:32",
		},
		"SpreadFromTheWindow": {rollout: "waves: [{spread: 100m}], " + nightly, want: "Jan 12 03:32"},
		"SpreadFitsTheWindow": {rollout: "waves: [{spread: 100h}], " + nightly, want: "Jan 12 03:39"},
		"SpreadFromTheGate": {
			rollout: "waves: [" + canaries + ", {spread: 100m, after: {wave: canary, healthyFor: 1h}}]", want: "Jan 11 14:33",
		},
		"WeekOfMonth": {
			rollout: "window: {weekOfMonth: last, dayOfWeek: sunday, timeOfDay: '02:00', duration: 1h}", want: "Jan 31 02:00",
		},
		"OwnWeekOfMonth": {
			rollout: own, window: simulated.Object{"weekOfMonth": 3, "dayOfWeek": "thursday"}, want: "Jan 20 19:00",
		},
		"OwnSeven":        {rollout: own, window: simulated.Object{"cron": "0 9 * * 7"}, want: "Jan 17 00:00"},
		"OwnWeeklyRange":  {rollout: own, window: "wed:03:00-wed:05:00", want: "Jan 13 03:00"},
		"OwnDailyRange":   {rollout: own, window: "03:00-05:00", want: "Jan 12 03:00"},
		"ShortDayAndHour": {rollout: "window: {dayOfWeek: Wed, timeOfDay: '2:00', duration: 1d}", want: "Jan 13 02:00"},
		"WaveOnADate":     {rollout: "waves: [{notBefore: '2027-01-14'}]", want: "Jan 14 00:00"},
		"FreezeAlone": {
			rollout: "window: {timeZone: Asia/Tokyo, except: [{from: '2027-01-11', until: '2027-01-13'}]}", want: "Jan 13 15:00",
		},
		"FreezesInARow": {
			rollout: "window: {timeOfDay: '02:00', duration: 2h, except: [{from: '2027-01-13', until: '2027-01-14T03:00:00Z'}, " +
				"{from: '2027-01-12', until: '2027-01-12'}]}",
			want: "Jan 14 03:00",
		},
		"FreezeShutsAnOwnWindow": {
			rollout: "window: {fromFieldPaths: [spec.window], except: [{from: '2027-01-12', until: '2027-01-12'}]}", window: "03:00-05:00",
			want: "Jan 13 03:00",
		},
		"SkipWindowSkipsAFreeze": {
			rollout: "waves: [{skipWindow: true}], window: {except: [{from: '2027-01-11', until: '2027-01-13'}]}", want: "Jan 11 12:01",
		},
		"OwnNonsense": {rollout: own, window: "wednesdays"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, tc.rollout)
			apply := func(version string) {
				f.Apply(simulated.Step{
					Name:  "main",
					Input: object(fmt.Sprintf("{logicVersion: %s, rollout: {%s}}", version, tc.rollout)),
				})
			}
			f.Now = monday
			apply("v1")
			f.add("dev")
			x := f.add("prod")
			x.Spec = simulated.Object{"window": tc.window}
			f.wait(time.Minute)
			apply("v2")
			got := ""
			f.Applies = func(moving *simulated.XR, all int) int {
				if moving == x && got == "" && outcomeOf(x.Answer).Ran == "v2" {
					got = f.Now.Format("Jan 2 15:04")
				}
				return all
			}
			if f.wait(30 * day); got != tc.want {
				t.Errorf("want a move at %q, got %q: %v", tc.want, got, x.Conditions)
			}
		})
	}
}
