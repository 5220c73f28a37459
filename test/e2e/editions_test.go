//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// healthyFor is long enough to show an XR that moves too early.
const healthyFor = 10 * time.Second

var withGoTemplating = flag.Bool("go-templating", false, "run the tests that need function-go-templating")

// A markedInput returns an input that composes the part "db" with the given spec.mark.
type markedInput func(mark string) string

func (s *scenario) builtInInput(mark string) string { return s.step("v2", mark, "db") }

// gatedRollout watches the apps whose label is stage: dev. An app's window is always open, unless it has one of its own.
func (s *scenario) gatedRollout(soak time.Duration) string {
	return fmt.Sprintf(`rollout:
  window: {fromFieldPaths: [spec.maintenance], cron: "* * * * *", duration: 2h}
  waves:
  - {name: canary, include: {selector: {matchLabels: {scenario: %s, stage: dev}}}}
  - {name: rest, after: {wave: canary, healthyFor: %s}}
`, s.name, soak)
}

func editsRollOutBehindAGate(s *scenario) { editsRollOut(s, s.installOurs(), s.builtInInput) }

// TestGoTemplating rolls out edits for a function that is not ours. Run it with hack/check.sh go-templating.
func TestGoTemplating(t *testing.T) {
	if !*withGoTemplating {
		t.Skip("It needs -go-templating.")
	}
	c, versions := startCluster(t), t.TempDir()
	if err := os.Symlink(tool("function-go-templating"), filepath.Join(versions, "v0.13.3")); err != nil {
		t.Fatal(err)
	}
	example := parseAll(t, string(run(t, 0, ours("render", filepath.Join(root, "example", "go-templating"), "--versions-dir", versions))))
	if instance := example[len(example)-1]; instance.text("spec.forProvider.tier") != "large" ||
		instance.text("metadata.annotations["+editionKey+"]") == "" {
		t.Errorf("the example composes %v", instance)
	}
	for _, shape := range c.core.shapes {
		t.Run(shape.title, func(t *testing.T) {
			t.Parallel()
			s := newScenario(t, c, shape)
			editsRollOut(s, s.installOurs("--versions-dir", versions), s.goTemplateInput)
		})
	}
}

func (s *scenario) goTemplateInput(mark string) string {
	return fmt.Sprintf(`apiVersion: gotemplating.fn.crossplane.io/v1beta1
kind: GoTemplate
logicVersion: v0.13.3
source: Inline
inline:
  template: |
    {{ $xr := .observed.composite.resource }}
    apiVersion: %[1]s
    kind: %[2]s
    metadata:
      labels: {scenario: {{ $xr.metadata.labels.scenario }}, app: {{ $xr.metadata.labels.app }}}
      annotations:
        {{ setResourceNameAnnotation "db" }}
        gotemplating.fn.crossplane.io/ready: "True"
    spec: {role: db, mark: %[3]s}
    ---
    apiVersion: %[1]s
    kind: %[4]s
    status:
      ping: {{ $xr.spec.ping | default "" | quote }}
      revision: {{ $xr.%[5]s.compositionRevisionRef.name }}
`, testAPI, s.composed, mark, s.composite, s.crossplaneFields)
}

func editsRollOut(s *scenario, fn *function, input markedInput) {
	s.startProvider()
	s.publish(input("first"))
	canary, prod := s.create("canary", isCanary), s.create("prod")
	edit := func(mark string) { s.publish(input(mark) + s.gatedRollout(healthyFor)) }
	before := map[*app]map[string]part{}
	for _, a := range []*app{canary, prod} {
		a.reconcile()
		before[a] = a.protectParts()
	}

	s.t.Log("Adding the rollout changes only our annotations.")
	edit("first")
	for a, parts := range before {
		a.await("first", "RolledOut", "Healthy")
		if now := a.parts()["db"]; now.UID != parts["db"].UID || now.Generation != parts["db"].Generation {
			s.t.Fatalf("the part of %s was %+v, and is %+v", a.appName, parts["db"], now)
		}
	}

	s.t.Log("A good edit passes the gate, although the function restarts half-way.")
	edit("good")
	canary.await("good", "RolledOut", "Healthy")
	fn.crash(s.t)
	prod.movesAfterTheSoakOf(canary, "good")

	s.t.Log("A bad edit halts at the canary.")
	edit("bad")
	canary.await("bad", "RolledOut", "Unhealthy")
	waiting := prod.parts()
	time.Sleep(healthyFor)
	prod.reconcile()
	prod.await("good", "AwaitingHealth", "Healthy")
	prod.unchanged(waiting)

	s.t.Log("A revert cures the canary, although its window is shut.")
	canary.shutWindow()
	canary.reconcile()
	edit("good")
	canary.await("good", "RolledOut", "Healthy")
	prod.await("good", "RolledOut", "Healthy")
	canary.openWindow()

	s.t.Log("The label on an older revision pauses the next edit.")
	labelled := s.revision
	s.labelRevision(labelled, `"true"`)
	edit("last")
	canary.reconcile()
	canary.await("good", "Paused", "Healthy")
	prod.await("good", "Paused", "Healthy")
	s.labelRevision(labelled, "null")
	canary.await("last", "RolledOut", "Healthy")
	prod.movesAfterTheSoakOf(canary, "last")
	for a, parts := range before {
		a.keeps(parts, "db")
	}
}

func (s *scenario) labelRevision(name, value string) {
	s.merge(s.t, parse(s.t, `{apiVersion: %s, kind: CompositionRevision, metadata: {name: %s, labels: {%s: %s}}}`,
		compositionAPI, name, pauseLabel, value))
}

// shows returns an error unless the app's part has the mark, and its owner sees these reasons in the two conditions.
func (a *app) shows(mark, reason, health string) error {
	seen, err := a.one(a.t, testAPI, a.requested, a.selector())
	db, healthy := a.parts()["db"], seen.condition("RolloutHealthy")
	got := [3]string{db.Spec.text("mark"), seen.condition("LogicVersion").text("reason"), healthy.text("reason")}
	// Crossplane writes the conditions after the part, so they may still be about the edition before.
	if err != nil || got != [3]string{mark, reason, health} || !strings.HasPrefix(healthy.text("message"), db.Edition) {
		return fmt.Errorf("it shows %v, with %v (error: %w)", got, seen.at("status.conditions"), err)
	}
	return nil
}

// await edits nothing, so only a watch or the TTL can bring Crossplane back.
func (a *app) await(mark, reason, health string) {
	a.t.Helper()
	eventually(a.t, fmt.Sprintf("%s to show %s, %s and %s", a.appName, mark, reason, health), func() error {
		return a.shows(mark, reason, health)
	})
}

func (a *app) movesAfterTheSoakOf(canary *app, mark string) {
	a.t.Helper()
	since, err := time.Parse(time.RFC3339, canary.xr().condition("RolloutHealthy").text("lastTransitionTime"))
	if err != nil {
		a.t.Fatal(err)
	}
	opens := since.Add(healthyFor)
	eventually(a.t, a.appName+" to pass the gate", func() error {
		if a.parts()["db"].Spec.text("mark") == mark && time.Now().Before(opens) {
			a.t.Fatalf("%s moved %v before its gate opened", a.appName, time.Until(opens))
		}
		return a.shows(mark, "RolledOut", "Healthy")
	})
	a.t.Logf("%s had moved %v after its gate opened", a.appName, time.Since(opens).Round(time.Millisecond))
}
