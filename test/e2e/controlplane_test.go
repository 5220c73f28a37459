//go:build e2e

package e2e

import (
	"fmt"
	"os"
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
		"Upgrade":   anUpgradeInTheMiddleOfARolloutChangesNothing,
		"Halt":      harmThatNoCanaryShowsHaltsTheRollout,
		"Abort":     abortFindsABadEditUnderANewerOne,
		"Hotfix":    aHotfixMustPassTheCanary,
		"DailyWork": dailyWorkDoesNotRestartASoak,
		"Wait":      waitingNeedsAnXRThatHasRunTheEdit,
	} {
		for _, s := range c.core.shapes {
			t.Run(name+"/"+s.title, func(t *testing.T) {
				t.Parallel()
				play(newScenario(t, c, s))
			})
		}
	}
	if !*useOldCore {
		t.Run("Week", func(t *testing.T) {
			t.Parallel()
			productionKeepsUpWithAnEditEachDay(newScenario(t, c, namespaced))
		})
	}
	t.Run("CanaryPolicy", func(t *testing.T) { theCanaryPolicyReservesTheLabel(t, c) })
	t.Run("Manual", func(t *testing.T) { theManualsManifestsAreValid(t, c) })
	// These are not parallel, so that their builds finish before the other scenarios start.
	t.Run("Package", func(t *testing.T) { thePushedPackageInstallsAndRuns(newScenario(t, c, c.core.shapes[0])) })
	t.Run("Bundle", func(t *testing.T) { aBundleOfReleasesRollsOut(newScenario(t, c, c.core.shapes[0])) })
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
	a.expect("v1", "AwaitingChoice")
	a.keepsSpecs(before)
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
	due.shutWindow()
	waiting.shutWindow()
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
	due.shutWindow()
	moved := due.parts()
	fn.crash(s.t)
	due.expect("v2", "RolledOut")
	due.unchanged(moved)
	othersStay()

	const pin = "metadata.annotations[" + pinKey + "]"
	waiting.set(pin, "v2")
	waiting.expect("v2", "Pinned")
	due.set(pin, "v1")
	due.expect("v1", "Pinned")

	// With no rollout, an XR may still go back to where it came from.
	s.publish(original)
	for _, a := range apps {
		a.reconcile()
		a.set(pin, nil)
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
	s.publish(ownInput + s.named("db", "cache") + "logicVersion: v1")
	a := s.create("shop")
	a.expect("v1", "Input")
	before := a.parts()

	edited := ownInput + s.named("db") + "logicVersion: v2\n"
	s.publish(edited + "rollout: {}")
	a.expect("v1", "Blocked")
	a.unchanged(before)
	statusAgrees(s, a)

	// A wrong indentation would remove the rollout too.
	s.publish(edited)
	a.expect("v1", "Blocked")
	a.unchanged(before)

	s.publish(edited + "rollout: {}")
	a.set("metadata.annotations[versioned.fn.crossplane.io/allow-deletions]", "cache")
	a.expect("v2", "RolledOut")
	a.keeps(before, "db")
}

func renamedTemplatesKeepTheirObjects(s *scenario) {
	s.installOurs()
	s.publish(ownInput + s.resources(s.template("", "db"), s.template("", "cache"), s.template("", "queue")) + "logicVersion: v1")
	a := s.create("shop")
	a.expect("v1", "Input")
	before := a.parts()

	primary := s.resources(s.template("queue", "queue"), s.template("primary", "db"))
	for _, step := range []struct {
		input, version string
		roles          []string
	}{
		{s.named("db", "cache", "queue"), "v1", []string{"db", "cache", "queue"}},
		{s.named("queue", "db", "cache"), "v1", []string{"db", "cache", "queue"}},
		{s.named("queue", "db"), "v1", []string{"db", "queue"}},
		{primary + "moved: [{from: db, to: primary}]\n", "v2", []string{"db", "queue"}},
		{primary, "v2", []string{"db", "queue"}},
		{primary, "v1", []string{"db", "queue"}},
	} {
		s.publish(ownInput + step.input + "logicVersion: " + step.version)
		a.reconcile()
		a.keeps(before, step.roles...)
		settled := a.parts()
		a.expect(step.version, "Input")
		a.unchanged(settled)
	}
}
