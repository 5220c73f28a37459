package scripted

import (
	"maps"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

func resource(kind string) object { return object{"apiVersion": "example.org/v1", "kind": kind} }

func annotated(kind, key, value string) object {
	o := resource(kind)
	objectAt(o, "metadata", "annotations")[prefix+key] = value
	return o
}

// composing returns a script that composes a resource under each key.
func composing(ttl string, keys ...string) script {
	s := script{TTL: ttl, Resources: map[string]object{}}
	for _, key := range keys {
		s.Resources[key] = resource("Thing")
	}
	return s
}

// sameFor gives every version the same script.
func sameFor(s script) map[string]script {
	scripts := map[string]script{}
	for _, name := range versionNames() {
		scripts[name] = s
	}
	return scripts
}

// input returns a step's input. An empty logicVersion and a nil rollout are left out.
func input(logicVersion string, rollout object, scripts map[string]script) object {
	in := object{"apiVersion": prefix + "v1beta1", "scripts": scripts}
	if logicVersion != "" {
		in["logicVersion"] = logicVersion
	}
	if rollout != nil {
		in["rollout"] = rollout
	}
	return in
}

func (w *world) anyTTL() string { return pick(w, "1m", "1m", "10s", "1h", "1000h", "0s", "") }

func (w *world) anyFailure() string {
	return pick(w, "fatal", "fatal", "fatal", "error", "panic", "nil")
}

// Choices has no rollout. It chooses a version by the input, by the revision's label, by default and by passthrough.
func Choices(w *world) {
	w.setting.OwnBundle, w.failureRate = w.chance(20), 15
	if w.isLegacy && w.chance(25) {
		w.release, w.setting.BetaService = crossplane116, true
	}
	isLocalRender, hasSecondStep := w.chance(15), w.chance(30)
	w.maybe(20, w.annotations(), pinKey, "v1", "v2", "v9")
	step := func(keys ...string) object {
		s := composing(w.anyTTL(), keys...)
		s.Report = w.chance(20)
		switch w.IntN(20) {
		case 0, 1:
			s.Failure = w.anyFailure()
		case 2:
			s.Resources = nil
		case 3:
			s.Resources["odd"] = object{"apiVersion": "example.org/v1", "kind": "Thing", "metadata": object{"annotations": "text"}}
		}
		in := input(pick(w, "", "", "", "v1", "v2", "v10"), nil, sameFor(s))
		w.maybe(25, in, "apiVersion", passthroughAPIVersion)
		w.maybe(20, in, "recordName", "network")
		return in
	}
	for range 3 {
		steps := []object{step("a", "b")}
		if hasSecondStep {
			steps = append(steps, step("c"))
		}
		w.edit(pick(w, "", "", "v1", "v2", "v2", "v2", "v10", "v9"), steps...)
		switch {
		case isLocalRender:
			delete(w.machinery(), "compositionRevisionRef")
			w.Shuffle(len(w.revisions), func(i, j int) { w.revisions[i], w.revisions[j] = w.revisions[j], w.revisions[i] })
			if w.chance(20) {
				delete(w.machinery(), "compositionRef")
			}
		case w.chance(6):
			w.machinery()["compositionRevisionRef"] = object{"name": "deleted"}
		}
		w.reconcile()
		if w.chance(25) {
			w.reconcile()
		}
	}
}

// Rollouts takes an XR through pauses, exclusions, waves, a daily window and pins, while its resources come and go.
func Rollouts(w *world) {
	w.failureRate = 15
	s := composing(w.anyTTL(), "a", "b")
	if w.chance(10) {
		// A nested XR has its parent's record, and a patch can copy that to the XR's own resources.
		w.annotations()[logicVersionKey], s.CopyAnnotations = pick(w, "v1", "v2"), true
	}
	pipeline := w.anyPipeline(s)
	if w.chance(80) {
		first := input(pick(w, "v1", "v1", "v1", "v1", "v10"), nil, sameFor(s))
		if w.chance(25) {
			first = object{"apiVersion": passthroughAPIVersion, "scripts": sameFor(s)}
		}
		w.edit("", pipeline(first)...)
		w.reconcile()
	}
	rollout, target, byLabel := w.anyRollout(), "v2", w.chance(15)
	for i := range 4 {
		if i == 0 || w.chance(25) {
			if i > 0 {
				target, rollout = pick(w, "v1", "v2", "v2", "v10"), pick(w, rollout, rollout, w.anyRollout(), w.anyRollout(), nil)
			}
			if byLabel {
				w.edit(target, pipeline(input("", rollout, sameFor(s)))...)
			} else {
				w.edit("", pipeline(input(target, rollout, sameFor(s)))...)
			}
		}
		w.disturb()
		w.reconcile()
		w.wait(pick(w, time.Second, time.Hour, 2*time.Hour, 2*time.Hour, 24*time.Hour, w.lastTTL))
	}
}

// anyPipeline returns a function that puts a step into a pipeline, which sometimes has a second step of this function.
func (w *world) anyPipeline(s script) func(step object) []object {
	if w.chance(78) {
		return func(step object) []object { return []object{step} }
	}
	other := input(pick(w, "v1", "v2"), nil, sameFor(composing(s.TTL, "c")))
	w.maybe(40, other, "recordName", "other")
	w.maybe(15, other, "rollout", object{"from": "v1"})
	isNamed, isFirst := w.chance(50), w.chance(50)
	return func(step object) []object {
		if isNamed {
			step["recordName"] = "network"
		}
		if isFirst {
			return []object{step, other}
		}
		return []object{other, step}
	}
}

func (w *world) anyRollout() object {
	rollout := object{"from": pick(w, "v1", "v1", "v1", "v1", "v1", "v2")}
	w.maybe(18, rollout, "paused", true, true, false)
	w.maybe(25, rollout, "exclude", w.anyFilter())
	w.maybe(40, rollout, "window", object{"timeOfDay": pick(w, "12:00", "14:00"), "duration": "2h"})
	var waves list
	for range pick(w, 0, 0, 1, 1, 2, 3) {
		wave := object{}
		w.maybe(30, wave, "name", "canary")
		w.maybe(35, wave, "include", w.anyFilter())
		w.maybe(45, wave, "percent", 0, 100, w.IntN(100), w.IntN(100), w.bucket(), w.bucket()+1)
		w.maybe(35, wave, "notBefore", "2025-01-15T12:00:00Z", "2025-01-15T12:00:00.5Z", "2025-01-15T14:00:00+01:00", "2025-01-16T13:00:00Z")
		w.maybe(25, wave, "minAge", "0s", "1h", "2h", "24h")
		waves = append(waves, wave)
	}
	if waves != nil {
		rollout["waves"] = waves
	}
	return rollout
}

func (w *world) anyFilter() object {
	name, _ := objectAt(w.xr, "metadata")["name"].(string)
	names := list{"another", pick(w, name, "shop/"+name, "finance/"+name, "claim", "shop/claim", "finance/claim")}
	selector := pick(w,
		object{"matchLabels": object{"stage": "dev"}},
		object{"matchExpressions": list{object{"key": "stage", "operator": pick(w, "In", "NotIn"), "values": list{"prod"}}}},
		object{"matchExpressions": list{object{"key": "stage", "operator": pick(w, "Exists", "DoesNotExist")}}})
	return pick(w, object{"names": names}, object{"selector": selector}, object{"names": names, "selector": selector})
}

// disturb sometimes does what people and other controllers do between two reconciles.
func (w *world) disturb() {
	keys := slices.Sorted(maps.Keys(w.resources))
	switch w.IntN(30) {
	case 0, 1, 2, 3:
		w.annotations()[pinKey] = pick(w, "v1", "v1", "v2", "v2", "v10", "v9", "")
	case 4, 5, 6:
		delete(w.annotations(), pinKey)
	case 7:
		clear(w.resources)
	case 8:
		for _, key := range keys[:w.IntN(len(keys)+1)] {
			w.startDeleting(key)
		}
	case 9:
		// A restore from a backup loses the XR's status.
		delete(w.xr, "status")
	case 10:
		// The XR last ran a version that this build does not have.
		for _, key := range keys[:w.IntN(len(keys)+1)] {
			objectAt(w.resources[key], "metadata", "annotations")[logicVersionKey] = "v0"
		}
	}
}

// Trials moves an XR to a version that may be Fatal, delete resources or change their kind, with and without allowDeletions.
func Trials(w *world) {
	old := composing("1m", "db", "cache")
	old.Resources["net-a"] = pick(w, resource("Subnet"), annotated("Subnet", "loop", "net"), annotated("Subnet", "loop", "lan"))
	old.Resources["cache"] = pick(w, resource("Thing"), annotated("Thing", "template", "store"))
	first := input("v1", nil, sameFor(old))
	if w.chance(15) {
		first = object{"apiVersion": passthroughAPIVersion, "scripts": sameFor(old)}
		w.annotations()[pinKey] = "v2"
	}
	w.edit("", first)
	if w.chance(92) {
		w.reconcile()
	}

	present, next := old, old
	present.Resources, next.Resources = maps.Clone(old.Resources), maps.Clone(old.Resources)
	present.Report, next.Report = w.chance(20), w.chance(20)
	w.changeScripts(&present, &next)
	if w.chance(25) {
		w.changeScripts(&present, &next)
	}
	rollout, scripts := object{"from": "v1"}, map[string]script{"v1": present, "v2": next}
	w.maybe(55, rollout, "allowDeletions", list{"cache"}, list{"store"}, list{"net"}, list{"net"}, list{"net-a", "db"}, list{"*"}, list{"ca"})
	w.maybe(15, rollout, "window", object{"timeOfDay": "11:00", "duration": "2h"})
	if w.chance(20) {
		own := input(pick(w, "", "v1"), nil, map[string]script{"v1": present})
		own["onlyInTheOldInput"] = true
		rollout["inputs"], scripts = object{"v1": own}, map[string]script{"v2": next}
	}
	if w.chance(10) && w.resources["cache"] != nil {
		w.startDeleting("cache")
	}
	w.edit("", input("v2", rollout, scripts))
	w.reconcile()
	w.maybe(70, w.annotations(), allowDeletionsKey, "cache", "db, cache", " net ,store,", "*", "", "db cache")
	w.maybe(15, w.annotations(), pinKey, "v1", "v2")
	w.reconcile()
}

// changeScripts makes one difference between the version that an XR runs and the version that it would move to.
func (w *world) changeScripts(present, next *script) {
	switch w.IntN(15) {
	case 0, 1, 2:
		delete(next.Resources, "cache")
	case 3, 4:
		delete(next.Resources, "net-a")
		next.Resources["net-b"] = pick(w, annotated("Subnet", "loop", "net"), annotated("Subnet", "loop", "net"), resource("Subnet"))
	case 5:
		next.Resources["db"] = resource("Other")
	case 6:
		next.Resources["db"] = object{"apiVersion": pick(w, "example.org/v2", "other.example.org/v1"), "kind": "Thing"}
	case 7:
		present.Resources["db"], next.Resources["db"] = resource("Other"), resource(pick(w, "Other", "Other", "Thing", "Third"))
	case 8:
		next.Failure = w.anyFailure()
	case 9, 10:
		present.Failure = w.anyFailure()
		delete(next.Resources, pick(w, "cache", "none"))
	case 11:
		clear(next.Resources)
		if w.chance(50) {
			clear(present.Resources)
		}
	case 12:
		delete(present.Resources, "cache")
		delete(next.Resources, "cache")
	case 13:
		present.Resources["not-created-yet"] = resource("Thing")
	case 14:
		next.Resources["odd"] = object{"apiVersion": "example.org/v1", "kind": "Thing", "metadata": "text"}
	}
}

// Requirements runs versions that require resources and schemas, alone and in a trial, on each release of Crossplane.
func Requirements(w *world) {
	if w.isLegacy && w.chance(15) {
		w.release, w.setting.BetaService = crossplane116, true
	}
	if w.chance(25) {
		w.declared = map[string]*fnv1.ResourceSelector{
			pick(w, "config", "declared"): {ApiVersion: "v1", Kind: "ConfigMap", Match: &fnv1.ResourceSelector_MatchName{MatchName: "declared"}},
		}
	}
	scripts := map[string]script{}
	for _, name := range []string{"v1", "v2"} {
		s := composing(pick(w, "1m", "1m", ""), "a")
		keys := []string{pick(w, "config", "config", name, prefix+"revision/app-1"), "second", "third", "fourth", "fifth"}
		field := pick(w, "resources", "resources", "extraResources", "extraResources", "schemas")
		for _, key := range keys[:pick(w, 0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 4, 5)] {
			s.Requires = append(s.Requires, requirement{Key: key, Name: pick(w, "shared", "for-"+name, "for-"+name, "missing"), Field: field})
		}
		s.NeverSettles = w.chance(5)
		if w.chance(15) {
			s.Failure = w.anyFailure()
		}
		scripts[name] = s
	}
	byLabel := w.chance(35)
	choose := func(version string, rollout object) {
		if byLabel {
			w.edit(version, input("", rollout, scripts))
		} else {
			w.edit("", input(version, rollout, scripts))
		}
	}
	choose("v1", nil)
	w.reconcile()
	rollout := object{"from": "v1"}
	w.maybe(15, rollout, "waves", list{object{"minAge": "1s"}})
	choose("v2", rollout)
	w.wait(time.Minute)
	w.reconcile()
	if w.release == crossplane24 {
		w.reconcile()
	}
}
