package rollout

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// These are the holds that somebody has asked for. Only somebody can end them.

// holdByRemovedRollout keeps a wrong indentation, which removes the rollout, from releasing an edit to every XR.
func holdByRemovedRollout(x *decider, m Move) Hold {
	if x.Plan != nil || x.IsForced || !x.Record.InRollout || x.placeInHistory(m.To.Name) == 0 && x.Record.Undone == 0 {
		return Hold{}
	}
	// Server-side apply stores null for a block that it empties.
	const why = "is held back, as the step has lost its rollout: restore that, or write rollout: {} to move every XR at once, after the trial. " +
		"With server-side apply, write rollout: {paused: false}"
	return Hold{Reason: Blocked, Why: why, Warning: string(m.To.Name) + " " + why}
}

func holdByPause(x *decider, _ Move) Hold {
	switch {
	case x.Plan.Paused():
		return Hold{Reason: Paused, Why: "awaits the end of the rollout's pause"}
	case len(x.pausedRevisions()) > 0:
		return Hold{Reason: Paused, Why: "awaits the removal of the label " + annotation.Paused + " from the Composition's revisions", Revisit: gateDelay}
	}
	return Hold{}
}

func (x *decider) pausedRevisions() []wire.Value {
	if x.Plan == nil || x.XR.Composition() == "" {
		return nil
	}
	revisions, _ := x.Lookups.Find(lookup.PausedRevisions(x.XR.Composition()))
	return revisions
}

func holdByExclusion(x *decider, _ Move) Hold {
	if x.Plan != nil && x.Plan.exclude.Matches(x.subject) {
		return Hold{Reason: Excluded, Why: "is held back, as the rollout excludes this XR"}
	}
	return Hold{}
}

func holdByWithdrawal(x *decider, m Move) Hold {
	if x.isWithdrawn(m.To.Name) {
		return Hold{Reason: Withdrawn, Why: "has been withdrawn", isAboutEdition: true}
	}
	if i := x.placeInHistory(m.To.Name); i >= 0 && x.Record.Earlier[i].WasRolledBack {
		return rolledBack(m.To.Name)
	}
	return Hold{}
}

func rolledBack(name edition.Name) Hold {
	return Hold{Reason: RolledBack, Edition: name, Why: "was rolled back, as the XR had regressed", isAboutEdition: true}
}

func (x *decider) isWithdrawn(name edition.Name) bool {
	return slices.ContainsFunc(x.Plan.withdrawn, func(withdrawn edition.Name) bool { return x.same(withdrawn, name) })
}

func holdByApproval(x *decider, m Move) Hold {
	if x.wave == nil || x.wave.approved == "" || x.same(x.wave.approved, m.To.Name) {
		return Hold{}
	}
	return Hold{Reason: AwaitingApproval, Why: "awaits its approval for " + x.wave.title, isAboutEdition: true}
}
