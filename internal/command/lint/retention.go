package lint

import (
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// checkHistoryLimit finds a rollout whose Composition lets Crossplane delete old revisions. Crossplane does not know that an XR
// which waits for an edit still runs one of them.
func (l *linter) checkHistoryLimit(step *fleet.Step) {
	const field = "unusedRevisionHistoryLimit"
	limit := l.composition.At("spec", field)
	hasRollout := l.Choice(l.composition, step).Directives.Rollout != nil
	if hasRollout && !l.composition.IsRevision() && limit.IsSet() && limit.Number() != 0 {
		l.warnf(historyLimit, fieldpath.At("spec", field),
			"Crossplane may delete the revisions that XRs run while they wait for an edit: set spec.%s to 0", field)
	}
}
