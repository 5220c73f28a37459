//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A history is a state in which a release may leave a Composition and its XRs. An XR's name says where it stands: see halfWay.
type history struct {
	name  string
	needs string // A field that a release must have, if not all do.
	// play brings the state about. If more than its window holds the XR "waiting", play returns what ends that.
	play func(*scenario) (release func())
	// survivesGoingBack is whether the release can take over again, once this build has reconciled the XRs.
	survivesGoingBack bool
}

var histories = []history{
	{"Incumbent", "", func(s *scenario) func() { return s.atRest(incumbentInput + s.named("db")) }, true},
	{"Default", "", func(s *scenario) func() { return s.atRest(ownInput + s.named("db")) }, true},
	{"Label", "", func(s *scenario) func() { return s.atRest(ownInput+s.named("db"), versionKey+": v2") }, true},
	{"LogicVersion", "", func(s *scenario) func() { return s.atRest(s.step("v2", "first", "db")) }, true},
	{"Versions", "", versionsAreHalfWay, false},
	{"Inputs", "inputs", inputsAreHalfWay, false},
	{"Edits", "edits", editsAreHalfWay, true},
	{"Gate", "edits", aGateIsShut, true},
	{"PausedField", "", pausedByTheField, false},
	{"PausedLabel", "edits", pausedByTheLabel, true},
	{"StepsNamed", "", namedStepsAreHalfWay, false},
	{"StepsEdits", "edits", stepsAreHalfWayThroughEdits, true},
	{"StepsUnnamed", "", func(s *scenario) func() { return s.amongSteps("", ownInput+s.named("cache")) }, false},
	{"StepsUnnamedAtRest", "", func(s *scenario) func() {
		return s.atRest(s.step("v2", "first", "db") + "---\n" + ownInput + s.named("cache"))
	}, true},
	{"StepsIncumbent", "", func(s *scenario) func() {
		return s.amongSteps(incumbentInput+s.named("net"), incumbentInput+s.named("cache"))
	}, false},
	{"StepsEmptyFirst", "", func(s *scenario) func() { return s.aStepComposesNothing("%[1]s\n---\n%[2]s") }, false},
	{"StepsEmptyLast", "", func(s *scenario) func() { return s.aStepComposesNothing("%[2]s\n---\n%[1]s") }, false},
	{"NestedParent", "", aParentIsHalfWay, false},
	{"NestedChild", "", aChildIsHalfWay, false},
}

// These rollouts let an XR move at once, unless it has a window of its own.
const (
	ownWindows   = `window: {fromFieldPaths: [spec.maintenance], cron: "* * * * *", duration: 2h}`
	versionsOnly = "rollout: {from: v1, " + ownWindows + "}\n"
	withEdits    = "rollout: {edits: true, " + ownWindows + "}\n"
)

// step returns an input that composes a part for each role, with the given spec.mark.
func (s *scenario) step(version, mark string, roles ...string) string {
	return ownInput + "logicVersion: " + version + "\n" + strings.ReplaceAll(s.named(roles...), "public: false", "mark: "+mark)
}

func (s *scenario) atRest(input string, labels ...string) func() {
	s.publish(input, labels...)
	s.create("resting").reconcile()
	return nil
}

// halfWay creates XRs under one input, and then publishes another. Each XR does as its name says:
//
//	moved         takes the new input. It is a canary.
//	waiting       has a window that opens in 12 hours.
//	pinned-ahead  has such a window too, but a pin moves it.
//	pinned-back   moves, and is then pinned to where it came from.
//	half-applied  moves, but the API server refuses the change to its cache. Then its window shuts.
func (s *scenario) halfWay(before, after string, names ...string) {
	s.publish(before)
	s.createForHistory(names...)
	s.leaveHalfWay(func() { s.publish(after) })
}

func (s *scenario) createForHistory(names ...string) {
	for _, name := range names {
		switch a := s.create(name); name {
		case "moved":
			a.set("metadata.labels.stage", "dev")
		case "waiting", "pinned-ahead":
			a.shutWindow()
		}
	}
	for range 2 { // The second reconcile sees the record.
		reconcileAll(s.created)
	}
}

func (s *scenario) leaveHalfWay(edit func()) {
	first := s.created[0]
	old, pinToOld, pinToNew := first.state(), "v1", "v2"
	if edition := first.editionOf(); edition != "" {
		pinToOld = edition
	}
	if a := s.app("half-applied"); a != nil {
		a.labelPart("cache", "locked", "true")
	}
	edit()
	for _, a := range s.created {
		switch a.appName {
		case "waiting":
			a.reconcile()
			continue
		case "pinned-ahead":
			a.set("metadata.annotations["+pinKey+"]", pinToNew)
		}
		eventually(s.t, a.appName+" to move", func() error {
			if a.state() == old {
				return fmt.Errorf("it has %v", a.xr().at("status.conditions"))
			}
			return nil
		})
		switch a.appName {
		case "half-applied":
			a.shutWindow()
			continue
		case "pinned-back":
			a.reconcile()
			a.set("metadata.annotations["+pinKey+"]", pinToOld)
			a.awaitState(old)
		}
		a.reconcile()
		if edition := a.editionOf(); a == first && edition != "" {
			pinToNew = edition
		}
	}
	s.app("waiting").awaitState(old)
}

func (s *scenario) app(name string) *app {
	if i := slices.IndexFunc(s.created, func(a *app) bool { return a.appName == name }); i >= 0 {
		return s.created[i]
	}
	return nil
}

func versionsAreHalfWay(s *scenario) func() {
	s.halfWay(s.step("v1", "first", "db", "cache"), s.step("v2", "first", "db", "cache")+versionsOnly,
		"moved", "waiting", "pinned-ahead", "pinned-back", "half-applied")
	return nil
}

func inputsAreHalfWay(s *scenario) func() {
	before := s.step("v1", "first", "db", "cache")
	oldInput := strings.ReplaceAll(strings.Replace(before, "logicVersion: v1\n", "", 1), "\n", ", ")
	s.publish(before)
	oldRevision := s.revision
	s.createForHistory("moved", "waiting", "half-applied")
	after := s.step("v2", "second", "db", "cache")
	s.leaveHalfWay(func() { s.publish(after + "rollout: {from: v1, inputs: {v1: {" + oldInput + "}}, " + ownWindows + "}") })

	// This is the upgrade step. It comes after the new binary, as the release would not understand the pin.
	s.afterUpgrade = func() {
		waiting := s.app("waiting")
		waiting.awaitCondition("Synced", "ReconcileError", "rollout.inputs")
		waiting.set("metadata.annotations["+pinKey+"]", oldRevision)
		eventually(s.t, "the pin to reach the XR", func() error {
			if waiting.xr().text("metadata.annotations["+pinKey+"]") == "" {
				return fmt.Errorf("it has %v", waiting.xr().at("metadata"))
			}
			return nil
		})
		s.publish(after + versionsOnly)
		waiting.reconcile()
		waiting.set("metadata.annotations["+pinKey+"]", nil)
	}
	return nil
}

func editsAreHalfWay(s *scenario) func() {
	s.halfWay(s.step("v2", "first", "db", "cache")+withEdits, s.step("v2", "second", "db", "cache")+withEdits,
		"moved", "waiting", "pinned-ahead", "pinned-back", "half-applied")
	return nil
}

func aGateIsShut(s *scenario) func() {
	gated := func(mark string, soak time.Duration) string {
		return s.step("v2", mark, "db") + s.gatedRollout(soak) + "  edits: true"
	}
	s.halfWay(gated("first", time.Hour), gated("second", time.Hour), "moved", "waiting")
	s.app("waiting").openWindow()
	s.app("waiting").await("first", "AwaitingHealth", "Healthy")
	return func() { s.publish(gated("second", time.Second)) }
}

func pausedByTheField(s *scenario) func() {
	after := s.step("v2", "first", "db") + versionsOnly
	s.halfWay(s.step("v1", "first", "db"), after, "moved", "waiting")
	s.publish(strings.Replace(after, "from: v1", "from: v1, paused: true", 1))
	s.app("waiting").reconcile()
	s.app("waiting").openWindow()
	return func() { s.publish(after) }
}

func pausedByTheLabel(s *scenario) func() {
	s.halfWay(s.step("v2", "first", "db")+withEdits, s.step("v2", "second", "db")+withEdits, "moved", "waiting")
	s.labelRevision(s.revision, `"true"`)
	s.app("waiting").reconcile()
	s.app("waiting").openWindow()
	return func() { s.labelRevision(s.revision, "null") }
}

func namedStepsAreHalfWay(s *scenario) func() {
	steps := func(version, rollout string) string {
		return s.step(version, "first", "db") + rollout + "recordName: db\n---\n" + s.step(version, "first", "cache") + rollout + "recordName: cache"
	}
	s.halfWay(steps("v1", ""), steps("v2", versionsOnly), "moved", "waiting")
	return nil
}

func stepsAreHalfWayThroughEdits(s *scenario) func() {
	steps := func(mark string) string {
		return s.step("v2", mark, "db") + withEdits + "---\n" + s.step("v2", mark, "cache") + withEdits + "recordName: cache"
	}
	s.halfWay(steps("first"), steps("second"), "moved", "waiting")
	return nil
}

// amongSteps rolls out a version for one step, while the steps before and after it stay as they are.
func (s *scenario) amongSteps(earlier, later string) func() {
	steps := func(middle string) string { return earlier + "---\n" + middle + "---\n" + later }
	s.halfWay(steps(s.step("v1", "first", "db")), steps(s.step("v2", "first", "db")+versionsOnly), "moved", "waiting")
	return nil
}

// aStepComposesNothing rolls out a version for a step that only writes to the XR's status. order is a format for that step and another.
func (s *scenario) aStepComposesNothing(order string) func() {
	steps := func(version, rollout string) string {
		return fmt.Sprintf(order, ownInput+rollout+"logicVersion: "+version+`
recordName: summary
environment:
  patches:
  - {type: FromCompositeFieldPath, fromFieldPath: spec.size, toFieldPath: size, transforms: [{type: string, string: {type: Format, fmt: "%dGi"}}]}
  - {type: ToCompositeFieldPath, fromFieldPath: size, toFieldPath: status.summary}`, s.step("v2", "first", "db"))
	}
	s.halfWay(steps("v1", ""), steps("v2", versionsOnly), "pinned-ahead", "waiting")
	return nil
}

// nest returns a scenario for the Composition of a nested XR, and a function that gives a parent's input such an XR.
func (s *scenario) nest() (child *scenario, withChild func(input string) string) {
	child = &scenario{cluster: s.cluster, shape: s.shape, t: s.t, name: s.name + "-child", function: s.function}
	template := fmt.Sprintf("{name: child, base: {apiVersion: %s, kind: %s, spec: {crossplane: {compositionRef: {name: %s}}}}, "+
		"patches: [{fromFieldPath: metadata.labels.scenario}, {fromFieldPath: metadata.labels.app, toFieldPath: metadata.labels.parent}, "+
		"{fromFieldPath: spec.size}, {fromFieldPath: spec.ping}, {fromFieldPath: spec.maintenance}]}", testAPI, s.composite, child.name)
	return child, func(input string) string {
		return strings.Replace(input, "resources: [", "resources: ["+template+", ", 1)
	}
}

// asChild makes a nested XR's parts count as its parent's. They also copy its annotations, among which is its parent's record.
func asChild(input string) string {
	return strings.ReplaceAll(input, "fromFieldPath: metadata.labels.app}",
		"fromFieldPath: metadata.labels.parent, toFieldPath: metadata.labels.app}, {fromFieldPath: metadata.annotations}")
}

func aParentIsHalfWay(s *scenario) func() {
	child, withChild := s.nest()
	child.publish(asChild(ownInput + s.named("inner")))
	s.halfWay(withChild(s.step("v1", "first", "db")), withChild(s.step("v2", "first", "db"))+versionsOnly, "moved", "waiting")
	return nil
}

func aChildIsHalfWay(s *scenario) func() {
	child, withChild := s.nest()
	child.publish(asChild(s.step("v1", "first", "inner")))
	s.publish(withChild(s.step("v2", "first", "db")))
	s.createForHistory("moved", "waiting")
	s.leaveHalfWay(func() { child.publish(asChild(s.step("v2", "first", "inner")) + versionsOnly) })
	return nil
}
