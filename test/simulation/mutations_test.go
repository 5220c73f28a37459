package simulation

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var mutate = flag.Bool("mutate", false, "break each rule in the source on purpose, and require that the simulation notices")

// A mutation replaces one boolean expression in a file of the decision. Only the histories of one theme are tried on it.
type mutation struct{ theme, file, old, new string }

const (
	inDispatch = "dispatch/"
	inRollout  = "internal/decision/rollout/"
	inRecord   = "internal/decision/record/"
	inHealth   = "internal/decision/health/"
)

var mutations = map[string]mutation{
	// Records and trials.
	"TrialAllowsLosses":       {trials, inDispatch + "trial.go", "c.xr.Object.IsBeingDeleted() || a.isFatal()", "true"},
	"TrialDoesNotLookAhead":   {trials, inDispatch + "ahead.go", "len(status)+len(seen) == 0", "true"},
	"TrialAllowsFatal":        {harms, inDispatch + "decide.go", "objection == nil && c.plan != nil:", "(objection == nil || o.isFatal()) && c.plan != nil"},
	"EarlierStepsMayLose":     {trials, inDispatch + "together.go", `note.Runs.Name != ""`, "false"},
	"LaterStepsMayLose":       {trials, inDispatch + "together.go", "r != nil && !r.IsCarried", "false"},
	"MovesBeforeABlockedStep": {trials, inDispatch + "together.go", "o.wait.Reason == rollout.Blocked:", "false"},
	"MovesAfterABlockedStep":  {trials, inDispatch + "trial.go", "n.IsBlocked", "false"},
	"NoStepCarriesARecord":    {trials, inDispatch + "respond.go", `note.Record != ""`, "false"},
	"BelievesAStaleCondition": {steps, inDispatch + "present.go", "c.found.OnResources != nil", "len(own) > 0"},
	"TakesAnotherStepsRecord": {steps, inDispatch + "present.go", "ownerOf(own[0]) == edition.ThisStep", "true"},
	"TakesItsParentsRecord":   {steps, inRecord + "read.go", "r.XR != xr.ID()", "false"},
	"SecondCallWorksTwice":    {trials, "internal/decision/relay/relay.go", "last.Before != nil", "false"},
	"RemovedRolloutReleases":  {steps, inRollout + "refusals.go", "!x.Record.InRollout", "true"},
	"HoldsAskInTurn":          {trials, inRollout + "holds.go", "m.Haste&r.skippedBy != 0", "m.Haste&r.skippedBy != 0 || x.Lookups.Pending"},
	"PinIsIgnored":            {holds, inRollout + "pin.go", "!isSet || x.IsForced", "isSet || !x.IsForced"},
	"PauseIsIgnored":          {holds, inRollout + "refusals.go", "x.Plan.Paused():", "false"},
	"PauseLabelIsIgnored":     {holds, inRollout + "refusals.go", "len(x.pausedRevisions()) > 0", "false"},
	"ExclusionIsIgnored":      {holds, inRollout + "refusals.go", "x.Plan.exclude.Matches(x.subject)", "false"},
	"WindowIsIgnored":         {holds, inRollout + "schedule.go", "chance.Start.After(x.Now)", "false"},
	"MinAgeIsIgnored":         {holds, inRollout + "schedule.go", "w.minAge > 0", "false"},
	"MinAgeSurvivesARevert":   {holds, inRollout + "schedule.go", "len(x.Record.Awaited) > 0", "false"},
	"SpreadIsIgnored":         {holds, inRollout + "schedule.go", "x.wave.spread == 0", "true"},

	// Health, and stopping.
	"FaultsAreIgnored":          {harms, inHealth + "resource.go", `(conditionType == "Synced" || conditionType == "LastAsyncOperation") && isFalse`, "isFalse && false"},
	"FailedAppliesAreIgnored":   {harms, inHealth + "reconcile.go", "mayNameAny(match[1]+match[2], own)", "false"},
	"OutagesAreFaults":          {steps, inHealth + "reconcile.go", "match != nil && mayNameAny(match[1]+match[2], own)", "match != nil || strings.HasPrefix(message, pipelineFailed)"},
	"HealthyBeforeTheProvider":  {harms, inHealth + "resource.go", "seen < generation", "false"},
	"NoProgressDeadline":        {harms, inHealth + "health.go", "e.Now.Sub(since) >= e.Deadline", "false"},
	"OwnEditsRestartTheSoak":    {proofs, inHealth + "health.go", "severity == underWay && j.Stay.WasHealthy", "false"},
	"DeadlineFromFailedAttempt": {trials, inRollout + "history.go", "!r.WasRetried", "true"},
	"NothingRegresses":          {harms, inRollout + "history.go", "r.LeftHealthy && isSoon", "isSoon && false"},
	"LateFaultsDoNotCount":      {harms, inRollout + "history.go", "since.Sub(r.Since) <= regressionPeriod", "false"},
	"IllBeforeCountsToo":        {harms, inRollout + "history.go", "r.LeftHealthy && isSoon", "isSoon"},
	"NothingHalts":              {harms, inRollout + "halt.go", "len(regressions) <= x.Plan.MaxUnhealthy()", "true"},
	"CanariesTakeTheHarm":       {harms, inRollout + "halt.go", "!x.isAmong(m.To.Name, regressions)", "true"},
	"AHaltHoldsTheFix":          {harms, inRollout + "halt.go", "isWatched || goesBack", "goesBack"},
	"NothingRecovers":           {harms, inRollout + "halt.go", "len(r.Regressions()) == 0", "true"},
	"GoingBackIsRecovery":       {harms, inRollout + "halt.go", "r.Undone > 0 && r.Name != x.goal.Name", "false"},
	"HealthyXRsHurryBack":       {harms, inRollout + "holds.go", "m.Haste&r.skippedBy != 0", "m.Haste&r.skippedBy != 0 || x.placeInHistory(m.To.Name) == 0"},
	"NoWayBack":                 {harms, inRollout + "decide.go", "isUnhealthy && i >= 0", "i >= 0 && false"},
	"NeverRollsBack":            {harms, inRollout + "decide.go", "isDue && !x.CannotRollBack", "isDue && false"},
	"RollsBackAtOnce":           {harms, inRollout + "decide.go", "x.Now.Sub(later(stays[i].RegressedAt, r.Since)) < *x.Plan.rollBackAfter", "false"},
	"TakesRolledBackAgain":      {harms, inRollout + "refusals.go", "x.Record.Earlier[i].WasRolledBack", "false"},
	"ExpediteSkipsTheCanaries":  {harms, inRollout + "gate.go", "w == nil", "w == nil || m.Haste&Expedited != 0"},

	// Proofs.
	"NoSoak":                 {proofs, inRollout + "canary.go", "!now.Before(s.Opens)", "true"},
	"ShortStaysProve":        {proofs, inRecord + "record.go", "s.HealthyFor() >= soak.Truncate(time.Second)", "true"},
	"IllnessKeepsTheProof":   {proofs, inRecord + "record.go", "!s.LeftUnhealthy", "true"},
	"RevertsKeepTheProof":    {proofs, inRollout + "history.go", "r.Name == x.goal.Name:", "true"},
	"IllCanariesShutNothing": {proofs, inRollout + "canary.go", "w.unhealthy > w.maxUnhealthy", "false"},
	"OneCanaryIsEnough":      {proofs, inRollout + "canary.go", "w.isExcused(c, name)", "true"},
	"SelectorsAreIgnored":    {proofs, inRollout + "proof.go", `!revision.At("metadata", "labels", label).Is(value)`, `label == value`},
	"GoesBackToAProof":       {holds, inRollout + "proof.go", "numberOf(revision) > numberOf(present)", "present.Exists()"},
	"OnlyTheTargetPasses":    {pace, inRollout + "decide.go", "!wait.isAboutEdition", "true"},
	"NewXRsStartOnTheTarget": {proofs, inRollout + "start.go", "x.XR.IsNew()", "false"},
	"SoaksAreNotFinished":    {pace, inRollout + "soak.go", "x.wave.finishSoak", "false"},
	"NoCanaryJoinsASoak":     {pace, inRollout + "soak.go", "isSoaking && !isKnown", "isSoaking && isKnown"},
	"ApprovalIsIgnored":      {holds, inRollout + "refusals.go", `x.wave.approved == ""`, "true"},
	"WithdrawalIsIgnored":    {holds, inRollout + "refusals.go", "x.isWithdrawn(m.To.Name)", "false"},
	"FreezesAreIgnored":      {holds, "internal/decision/window/freeze.go", "frozen < 0", "true"},
}

// rare are the mutations that need a history which chance hardly gives. One of the dispatcher's written stories must catch each.
var rare = []string{
	"BelievesAStaleCondition", "IllCanariesShutNothing", "IllnessKeepsTheProof", "MinAgeSurvivesARevert", "TakesItsParentsRecord",
}

// TestEachBrokenRuleIsCaught compiles the simulation once, over a copy of the source in which an environment variable chooses
// the mutation. The product has no hook for that.
func TestEachBrokenRuleIsCaught(t *testing.T) {
	if !*mutate {
		t.Skip("it takes minutes: run hack/check.sh mutations")
	}
	dir := t.TempDir()
	binary := filepath.Join(dir, "simulation.test")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", writeOverlay(t), "-o", dir, ".", "../../dispatch")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	brokenRule := regexp.MustCompile(`Seeds/(\d+) .*\n.*Broken rule: (.*)`)
	failedStory := regexp.MustCompile(`--- FAIL: (\w+)`)
	for name, m := range mutations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := exec.CommandContext(t.Context(), binary, "-test.run=TestSimulation", "-test.failfast", fmt.Sprint("-seeds=", *seeds), "-theme", m.theme)
			if slices.Contains(rare, name) {
				run = exec.CommandContext(t.Context(), filepath.Join(dir, "dispatch.test"), "-test.failfast")
			}
			run.Env = append(os.Environ(), "MUTATION="+name, "GOMAXPROCS=1")
			out, _ := run.CombinedOutput() // It is meant to fail.
			found := brokenRule.FindSubmatch(out)
			if story := failedStory.FindSubmatch(out); story != nil && slices.Contains(rare, name) {
				t.Logf("Under %s, %s fails", name, story[1])
				return
			}
			if found == nil {
				t.Fatalf("under %s, no rule was broken: %s", name, out)
			}
			if err := exec.CommandContext(t.Context(), binary, "-test.run=TestSimulation", "-seed", string(found[1])).Run(); err != nil {
				t.Fatalf("seed %s fails with no mutation too: %v", found[1], err)
			}
			t.Logf("Under %s, seed %s breaks the rule: %s", name, found[1], found[2])
		})
	}
}

// writeOverlay returns the path of a file for go build's -overlay.
func writeOverlay(t *testing.T) string {
	t.Helper()
	root, _ := filepath.Abs("../..")
	sources := map[string]string{}
	for _, name := range longestFirst() {
		m := mutations[name]
		path := filepath.Join(root, m.file)
		original, err := os.ReadFile(path)
		if err != nil || strings.Count(string(original), m.old) != 1 {
			t.Errorf("%s: %s must have %q exactly once: %v", name, m.file, m.old, err)
			continue
		}
		if sources[path] == "" {
			sources[path] = string(original)
		}
		// A colon only tells a case from the same expression elsewhere.
		old := strings.TrimSuffix(m.old, ":")
		either := fmt.Sprintf("(mutation != %q && (%s) || mutation == %[1]q && (%[3]s))%s", name, old, m.new, m.old[len(old):])
		sources[path] = strings.Replace(sources[path], m.old, either, 1)
		dir := filepath.Dir(path)
		sources[filepath.Join(dir, "mutation.go")] = fmt.Sprintf("package %s\nimport \"os\"\nvar mutation = os.Getenv(\"MUTATION\")\n", filepath.Base(dir))
	}
	dir, replace := t.TempDir(), map[string]string{}
	write := func(name string, content []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	for path, source := range sources {
		replace[path] = write(fmt.Sprint(len(replace), ".go"), []byte(source))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	return write("overlay.json", overlay)
}

// longestFirst orders the mutations so that one may be inside another's expression.
func longestFirst() []string {
	return slices.SortedFunc(maps.Keys(mutations), func(a, b string) int { return len(mutations[b].old) - len(mutations[a].old) })
}
