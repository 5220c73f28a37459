package simulation

// A rule is a promise of the manual.
type rule string

// What must never happen.
const (
	ruleNothingLost      rule = "no resource is deleted unless that was allowed"
	ruleKeepsReconciling rule = "under a rollout, no edit makes an XR Fatal"
	ruleSixCalls         rule = "no step takes more than six calls"
	ruleRunsOnce         rule = "a step that is called again does its work once"
	ruleTogether         rule = "no step moves while another is Blocked"
	rulePin              rule = "a pinned XR takes what the pin names, and nothing else"
	ruleRemovedRollout   rule = "removing a rollout releases nothing"
	rulePause            rule = "no XR moves while it is paused or excluded"
	ruleWithdrawn        rule = "no XR takes a withdrawn edition"
	ruleApproval         rule = "a wave takes only the approved edition"
	ruleWindow           rule = "no healthy XR moves outside its window, or in a freeze"
	ruleMinAge           rule = "no XR takes an edition that is younger than minAge"
	ruleSpread           rule = "no XR moves before its share of the spread"
	ruleFinishSoak       rule = "a canary finishes its soak"
	ruleGate             rule = "no XR behind a gate takes an edition that is not proven"
	ruleShutGate         rule = "ill canaries shut a gate for every edition"
	ruleHalt             rule = "no XR moves to a harmful edition once a regression can be seen"
	ruleNoWayBack        rule = "no XR goes back unasked"
	ruleStaysRolledBack  rule = "an XR does not take an edition again that it has rolled back"
	ruleStart            rule = "a new XR starts where its wave is allowed to be"
	ruleHealth           rule = "an XR's health is what its resources show"
	ruleRegression       rule = "an XR has the label regressed when it has regressed, and only then"
)

// What must happen.
const (
	ruleMovesInTurn rule = "an XR moves when its turn has come"
	ruleTakesProven rule = "an XR takes a proven edition while a newer one soaks"
	ruleRevertCures rule = "a revert reaches an unhealthy XR at once"
	ruleRollsBack   rule = "a regressed XR goes back after rollBackAfter"
	ruleFixArrives  rule = "a fix always gets through"
	ruleKeepsUp     rule = "under finishSoak, production lags by a bounded time"
)

// A sight is something that the long run must come across. Without it, some rule would have had nothing to judge.
type sight int

const (
	sawAllowedDeletion sight = iota
	sawStepsHeldTogether
	sawPinnedMove
	sawWayBack
	sawRollBack
	sawFirstFix
	sawExpedited
	sawRegression
	sawFixDuringHalt
	sawOlderProof
	sawOlderStart
	sawJoinedSoak
	sights
)
