//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestControlPlane(t *testing.T) {
	c := startCluster(t)
	if *useResponseCache {
		t.Cleanup(func() {
			if entries, err := os.ReadDir(c.responseCache); len(entries) == 0 {
				t.Errorf("Crossplane did not use its response cache (error: %v)", err)
			}
		})
	}
	for name, play := range map[string]func(*scenario){
		"Swap":      swappingTheIncumbentChangesNothing,
		"Revisions": eachXRRunsItsRevisionsVersion,
		"Rollout":   aRolloutMovesEachXRAtItsOwnTime,
		"Deletion":  aMoveThatWouldDeleteIsBlocked,
		"ToV3":      aMoveToV3KeepsItemsAndRenames,
		"Order":     aChainIsCreatedInOrder,
		"Readiness": aConfigMapNeedsNoReadinessCheck,
		"Inserted":  aNamedStepGoesBeforeAnAnonymousOne,
		"Names":     renamedTemplatesKeepTheirObjects,
		"Unpinned":  removingLogicVersionKeepsEverything,
		"Editions":  editsRollOutBehindAGate,
		"Trial":     aTrialWithRequirementsKeepsEverything,
	} {
		for _, s := range c.core.shapes {
			t.Run(name+"/"+s.title, func(t *testing.T) {
				t.Parallel()
				play(newScenario(t, c, s))
			})
		}
	}
	t.Run("CanaryPolicy", func(t *testing.T) { theCanaryPolicyReservesTheLabel(t, c) })
	t.Run("Manual", func(t *testing.T) { theManualsManifestsAreValid(t, c) })
	// This one is not parallel, so that its builds finish before the other scenarios start.
	t.Run("Package", func(t *testing.T) { thePushedPackageInstallsAndRuns(newScenario(t, c, c.core.shapes[0])) })
}

func swappingTheIncumbentChangesNothing(s *scenario) {
	input := incumbentInput + s.named("db", "cache")
	incumbent := s.install(s.t, s.name+"-incumbent", tool("function-patch-and-transform"))
	s.function = incumbent.name
	s.publish(input)
	a := s.create("shop")
	a.reconcile()
	before := a.parts()
	if got := before["db"].Spec.text("disk"); got != disk["v1"] {
		s.t.Fatalf("the incumbent wrote %q", got)
	}

	s.function = s.installOurs().name
	s.publish(input)
	a.reconcile()
	incumbent.kill()
	a.reconcile()
	a.unchanged(before)
}

func eachXRRunsItsRevisionsVersion(s *scenario) {
	s.installOurs()
	input := ownInput + s.named("db")
	s.publish(input, versionKey+": v1")
	manual, automatic := s.create("manual"), s.create("automatic")
	manual.expect("v1", "Revision")
	manual.hold()
	manual.expect("v1", "Revision")
	automatic.expect("v1", "Revision")
	manualBefore, automaticBefore := manual.parts(), automatic.parts()

	s.publish(input, versionKey+": v2")
	automatic.expect("v2", "Revision")
	automatic.keeps(automaticBefore, "db")
	manual.expect("v1", "Revision")
	manual.unchanged(manualBefore)
	statusAgrees(s, manual, automatic)
	diffPredictsTheMove(s, manual)

	manual.hold()
	manual.expect("v2", "Revision")
	manual.keeps(manualBefore, "db")
}

func windowAt(opens time.Time) map[string]any {
	return map[string]any{"timeOfDay": opens.UTC().Format(time.TimeOnly)}
}

func aRolloutMovesEachXRAtItsOwnTime(s *scenario) {
	fn := s.installOurs()
	original := ownInput + s.named("db") + "logicVersion: v1"
	s.publish(original)
	due, waiting, excluded := s.create("due"), s.create("waiting"), s.create("excluded")
	due.set("spec.maintenance", windowAt(time.Now().Add(12*time.Hour)))
	waiting.set("spec.maintenance", windowAt(time.Now().Add(12*time.Hour)))
	excluded.set("spec.maintenance", windowAt(time.Now().Add(-time.Minute)))
	apps, before := []*app{due, waiting, excluded}, map[*app]map[string]part{}
	for _, a := range apps {
		a.expect("v1", "Input")
		before[a] = a.parts()
	}

	s.publish(ownInput + s.named("db") + fmt.Sprintf(`logicVersion: v2
rollout:
  from: v1
  exclude: {names: [%s/excluded]}
  window: {fromFieldPaths: [spec.maintenance], duration: 2h}`, s.name))
	othersStay := func() {
		waiting.expect("v1", "AwaitingWindow")
		waiting.unchanged(before[waiting])
		excluded.expect("v1", "Excluded")
		excluded.unchanged(before[excluded])
	}
	due.expect("v1", "AwaitingWindow")
	othersStay()
	movesWhenItsWindowOpens(due)
	othersStay()
	statusAgrees(s, apps...)
	diffPredictsTheMove(s, waiting, excluded)

	// Its window is shut again, so only the record can keep it on v2.
	due.set("spec.maintenance", windowAt(time.Now().Add(12*time.Hour)))
	moved := due.parts()
	fn.crash(s.t)
	due.expect("v2", "RolledOut")
	due.unchanged(moved)
	othersStay()

	const pin = "metadata.annotations[versioned.fn.crossplane.io/pin]"
	waiting.set(pin, "v2")
	waiting.expect("v2", "Pinned")
	due.set(pin, "v1")
	due.expect("v1", "Pinned")

	s.publish(original)
	for _, a := range apps {
		a.expect("v1", "Input")
		a.keeps(before[a], "db")
	}
}

// movesWhenItsWindowOpens gives the app a window that opens soon. It then waits without editing anything, so only the TTL can
// bring Crossplane back.
func movesWhenItsWindowOpens(a *app) {
	opens := time.Now().Add(20 * time.Second).Truncate(time.Second)
	a.set("spec.maintenance", windowAt(opens))
	eventually(a.t, a.appName+" to move in its window", func() error {
		if a.parts()["db"].Spec.text("disk") != disk["v1"] && time.Now().Before(opens) {
			a.t.Fatalf("%s moved %v before its window", a.appName, time.Until(opens))
		}
		return a.runs("v2", "RolledOut")
	})
	a.t.Logf("%s had moved %v after its window opened", a.appName, time.Since(opens).Round(time.Millisecond))
}

func aMoveThatWouldDeleteIsBlocked(s *scenario) {
	s.installOurs()
	original := ownInput + s.named("db", "cache")
	s.publish(original + "logicVersion: v1")
	a := s.create("shop")
	a.expect("v1", "Input")
	before := a.parts()

	oldInput := "{" + strings.ReplaceAll(original, "\n", ", ") + "}"
	s.publish(ownInput + s.named("db") + "logicVersion: v2\nrollout: {from: v1, inputs: {v1: " + oldInput + "}}")
	a.expect("v1", "Blocked")
	a.unchanged(before)
	statusAgrees(s, a)

	a.set("metadata.annotations[versioned.fn.crossplane.io/allow-deletions]", "cache")
	a.expect("v2", "RolledOut")
	a.keeps(before, "db")
}

func renamedTemplatesKeepTheirObjects(s *scenario) {
	s.installOurs()
	s.publish(ownInput + s.resources(s.template("", "db"), s.template("", "cache"), s.template("", "queue")))
	a := s.create("shop")
	a.expect("v1", "Default")
	before := a.parts()

	primary := s.resources(s.template("queue", "queue"), s.template("primary", "db"))
	for _, step := range []struct {
		input, version, reason string
		roles                  []string
	}{
		{s.named("db", "cache", "queue"), "v1", "Default", []string{"db", "cache", "queue"}},
		{s.named("queue", "db", "cache"), "v1", "Default", []string{"db", "cache", "queue"}},
		{s.named("queue", "db"), "v1", "Default", []string{"db", "queue"}},
		{primary + "logicVersion: v2\nmoved: [{from: db, to: primary}]", "v2", "Input", []string{"db", "queue"}},
		{primary + "logicVersion: v2", "v2", "Input", []string{"db", "queue"}},
		{primary + "logicVersion: v1", "v1", "Input", []string{"db", "queue"}},
	} {
		s.publish(ownInput + step.input)
		a.reconcile()
		a.keeps(before, step.roles...)
		settled := a.parts()
		a.expect(step.version, step.reason)
		a.unchanged(settled)
	}
}
