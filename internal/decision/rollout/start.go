package rollout

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// start chooses the first edition of a step that has not run for the XR before. That is the target, unless a rollout holds
// the XR and knows of something better.
func (x *decider) start() Decision {
	m := Move{To: x.Target, Haste: Start}
	if x.Plan == nil {
		return Decision{Move: &m}
	}
	if x.same(x.Plan.expedite, m.To.Name) {
		m.Haste |= Expedited
	}
	// Only the first hold is evaluated, but the choice below may need these. They must not cost another round.
	isNewXR := x.XR.IsNew()
	if isNewXR {
		x.pausedRevisions()
		x.regressions()
		x.watch(x.gate())
	}
	wait := x.firstHold(m)
	if m.Haste = Start; !wait.Holds() {
		return Decision{Move: &m}
	}
	if from := x.Plan.from; from != "" {
		m.To.Name = m.To.Name.WithVersion(from)
	}
	if isNewXR {
		m.To = cmp.Or(x.allowedStart(), m.To)
	}
	if m.To.Name == x.Target.Name {
		wait = Hold{}
	}
	return Decision{Move: &m, Wait: wait}
}

// allowedStart returns where the XR's wave is allowed to be. It is zero if that is not known.
func (x *decider) allowedStart() edition.Edition {
	regressions := x.regressions()
	isSafe := func(name edition.Name) bool { return !x.isWithdrawn(name) && !x.isAmong(name, regressions) }
	var candidates []edition.Edition
	if x.wave != nil && x.wave.approved.IsValid() {
		if to, ok := x.findApproved(x.inOwnVersion(x.wave.approved)); ok {
			candidates = append(candidates, to)
		}
	}
	// Until something is approved, even a proven edition is untried for this wave. But it is still better than today's input.
	if w := x.watch(x.gate()); w != nil {
		if w.judge(x.goal.Name, w.terms()).IsOpen(x.Now) {
			candidates = append(candidates, x.goal)
		}
		candidates = append(candidates, x.provenEditions(w, isSafe)...)
	}
	candidates = append(candidates, x.pointedBackTo(regressions, isSafe)...)
	if i := slices.IndexFunc(candidates, func(e edition.Edition) bool { return isSafe(e.Name) }); i >= 0 {
		return candidates[i]
	}
	return edition.Edition{}
}

// pointedBackTo returns the editions that abort, or else the XRs that halt the rollout, point back to.
func (x *decider) pointedBackTo(regressions []Regression, isSafe func(edition.Name) bool) []edition.Edition {
	var sources []edition.Source
	paused := x.pausedRevisions()
	for _, revision := range paused {
		var source edition.Source
		if json.Unmarshal([]byte(revision.Annotation(annotation.StartOn+string(x.Key))), &source) == nil && source.Name.IsValid() {
			sources = append(sources, source)
		}
	}
	if len(paused) > 0 || x.Plan.paused || len(regressions) > x.Plan.MaxUnhealthy() {
		for _, r := range regressions {
			if back, ok := r.wayBack(isSafe); ok && !slices.Contains(sources, back) {
				sources = append(sources, back)
			}
		}
	}
	var editions []edition.Edition
	for _, source := range sources[:min(len(sources), maxCandidates)] {
		source.Name = x.inOwnVersion(source.Name)
		revision, _ := x.Revision(source.Revision)
		if e := x.Load(source); e.Err == nil && x.canRun(e.Name) && x.accepts(revision) {
			editions = append(editions, e)
		}
	}
	return editions
}
