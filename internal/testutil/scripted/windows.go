package scripted

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"
)

// bucket is the XR's bucket as the manual defines it. It lets a wave's percent end exactly at this XR.
func (w *world) bucket() int {
	metadata := objectAt(w.xr, "metadata")
	namespace, _ := metadata["namespace"].(string)
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s", namespace, metadata["name"]))
	return int(binary.BigEndian.Uint64(sum[:8]) % 100)
}

// Windows follows an XR up to its window and through it, often on a night when the clocks change. The versions give no
// TTL, so the TTL in each answer shows when the dispatcher expects the window.
func Windows(w *world) {
	night := pick(w,
		[2]string{"", "2025-01-19T02:00:00Z"},
		[2]string{"Asia/Kathmandu", "2025-02-28T20:00:00Z"},
		[2]string{"Europe/Zurich", "2025-03-30T01:00:00Z"},
		[2]string{"Europe/Zurich", "2025-10-26T01:00:00Z"},
		[2]string{"Europe/Zurich", "2025-10-26T01:00:00Z"},
		[2]string{"America/New_York", "2025-03-09T07:00:00Z"},
		[2]string{"America/New_York", "2025-11-02T06:00:00Z"},
		[2]string{"Australia/Lord_Howe", "2025-04-05T15:00:00Z"},
		[2]string{"Australia/Lord_Howe", "2025-10-04T15:30:00Z"})
	w.setting.Now, w.err = time.Parse(time.RFC3339, night[1])
	w.wait(-time.Duration(pick(w, 0, 1, 2, 3, 4, 6, 48, 200)) * 30 * time.Minute)

	window := w.anyStart()
	window["duration"] = pick(w, "2h", "2h", "90m", "30m", "30m", "10m", "1s", "25h")
	if night[0] != "" {
		window["timeZone"] = night[0]
	}
	if w.chance(45) {
		w.addOwnWindow(window)
	}
	scripts := sameFor(composing("", "a"))
	w.edit("", input("v1", nil, scripts))
	w.reconcile()
	// This set is about windows, and the others have enough records of a first reconcile.
	w.calls = nil
	if w.chance(50) {
		// An XR that fails its trial stays, so the records go on to the end of the window.
		scripts["v2"] = script{Failure: "fatal"}
	}
	rollout := object{"from": "v1", "window": window}
	w.maybe(12, rollout, "waves",
		list{object{"notBefore": w.setting.Now.Add(pick(w, time.Hour, 3*time.Hour, 30*time.Hour)).Format(time.RFC3339)}})
	w.edit("", input("v2", rollout, scripts))
	for range 5 {
		if w.reconcile(); w.lastTTL == 0 {
			return
		}
		w.wait(pick(w, w.lastTTL, w.lastTTL, 2*w.lastTTL, w.lastTTL-time.Second/2, 30*time.Minute))
	}
}

func (w *world) anyStart() object {
	if w.chance(40) {
		return object{
			"cron": pick(w, "30 2 * * 0", "30 * * * *", "@hourly", "@weekly", "*/20 1-3 * * *", "0 2 1 * 0", "15 2 * * SAT,SUN", "0 0 29 2 *"),
		}
	}
	start := object{"timeOfDay": pick(w, "02:00", "02:30", "02:30", "02:15:30", "01:30", "01:45", "03:00", "23:30")}
	w.maybe(50, start, "dayOfWeek", "sunday", "Sunday", "SATURDAY", "monday")
	return start
}

// addOwnWindow lets the XR override the Composition's window, which may then be incomplete.
func (w *world) addOwnWindow(window object) {
	window["fromFieldPaths"] = list{"spec.maintenance", "spec.plans[0].window"}
	if w.chance(20) {
		delete(window, pick(w, "duration", "timeOfDay", "cron"))
	}
	own := func() any {
		o := w.anyStart()
		w.maybe(30, o, "duration", "1h", "4h", "", nil)
		w.maybe(25, o, "timeZone", "Asia/Tokyo", "UTC", "")
		w.maybe(20, o, "note", "other keys are ignored")
		switch w.IntN(12) {
		case 0, 1:
			return object{"dayOfWeek": "monday"}
		case 2:
			return pick[any](w, object{"duration": "5h"}, object{"timeOfDay": "", "cron": nil}, object{}, nil, "")
		case 3:
			return pick[any](w, "sunday 02:00", list{o}, 2, true)
		case 4:
			o[pick(w, "timeOfDay", "dayOfWeek", "cron", "duration", "timeZone")] = pick[any](w, "wrong", 2)
		}
		return o
	}
	w.maybe(75, objectAt(w.xr, "spec"), "maintenance", own())
	w.maybe(40, objectAt(w.xr, "spec"), "plans", list{object{"window": own()}})
}
