package control

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	revertInstead   = "Revert the edit in the Composition, and then resume."
	chooseOrRevert  = "Choose an edition with --to, or revert the edit in the Composition and then resume."
	seeStatus       = "Run status to see what is wrong with it."
	crossplanePause = "crossplane.io/paused"
)

// A way is what an abort does about one XR.
type way struct {
	xr   *fleet.XR
	legs []leg

	pin         string // It is empty if the XR is left alone.
	why, fix    string // Set if abort cannot help the XR.
	isUnhealthy bool
}

// A leg is what an abort does about one step of an XR.
type leg struct {
	pipeline.StepReport

	step *abortedStep
	// mustLeave is whether the XR must not stay on its edition.
	mustLeave bool
	// to is where the XR is to end up. It is zero if the XR must leave, and has nowhere to go.
	to edition.Source
}

func (w way) stuck(why, fix string) way {
	w.why, w.fix = why, fix
	return w
}

func (a *abort) wayOf(ctx context.Context, l look) way {
	w := way{xr: l.xr, isUnhealthy: l.Err != nil}
	for _, step := range a.steps {
		if report, ok := l.reportOf(step); ok {
			w.legs = append(w.legs, step.legOf(l.xr, report))
			w.isUnhealthy = w.isUnhealthy || report.Health.Reason == health.Unhealthy
		}
	}
	leaving := slices.DeleteFunc(slices.Clone(w.legs), func(l leg) bool { return !l.mustLeave })
	switch {
	case len(w.legs) == 0 && l.Err != nil:
		return w.stuck("what it runs is not known: "+l.Err.Error(), "Fix that, and run abort again.")
	case len(leaving) == 0:
		return a.stay(w)
	}
	for _, l := range leaving {
		if l.to.Name == "" {
			return w.stuck("it has no good edition to go back to from "+string(l.Present), chooseOrRevert)
		}
	}
	pin := a.pinFor(leaving)
	if theirs, isForeign := foreignPin(w.xr); isForeign && theirs != pin {
		return w.stuck(fmt.Sprintf("someone has pinned it to %.100q", theirs), a.annotate(w.xr, annotation.Pin, pin))
	}
	w.pin = pin
	return a.tryPin(ctx, w)
}

func (s *abortedStep) legOf(xr *fleet.XR, report pipeline.StepReport) leg {
	r := report.Record
	l := leg{StepReport: report, step: s, to: r.Source}
	// An XR that has gone back still counts as regressed, but need not go further.
	l.mustLeave = s.isSuspect(report, r.Name) || len(r.Regressions()) > 0 && r.Undone == 0
	switch {
	case s.to.Name != "":
		if l.mustLeave = (l.mustLeave || cluster.HasOurPin(xr.Document)) && r.Name != s.to.Name; l.mustLeave {
			l.to = s.to
		}
	case l.mustLeave:
		r.Earlier = r.Earlier[r.Undone:]
		l.to, _ = r.WayBack(func(name edition.Name) bool {
			return s.isSuspect(report, name) || isAmong(report, name, report.Plan.Withdrawn())
		})
	}
	return l
}

// stay is for an XR that runs nothing suspect.
func (a *abort) stay(w way) way {
	theirs, isForeign := foreignPin(w.xr)
	for _, l := range w.legs {
		switch pinned := a.editionOfPin(theirs, l.step.Step); {
		case isForeign && pinned != l.Present && l.step.isSuspect(l.StepReport, pinned):
			why := fmt.Sprintf("someone has pinned it to %s, so it moves despite the pause", theirs)
			return w.stuck(why, a.annotate(w.xr, annotation.Pin, string(l.Present)))
		case l.Health.Reason != health.Unhealthy:
		case l.Record.Undone == 0:
			return w.stuck(fmt.Sprintf("it is Unhealthy on %s, which is not the target, and on which no XR has regressed", l.Present), seeStatus)
		case l.Record.HasRegressed() || a.After == nil: // Just after a pin, its provider has had no time.
			return w.stuck(fmt.Sprintf("it has gone back to %s, and is Unhealthy there", l.Present), seeStatus)
		}
	}
	return w
}

// pinFor returns the pin that moves the steps which must leave their editions. An edition moves one step, if the XR knows it.
// A revision moves them all, so it is the oldest of those that they are to go to.
func (a *abort) pinFor(leaving []leg) string {
	first := leaving[0]
	if len(leaving) == 1 && slices.ContainsFunc(first.Record.Earlier, func(s record.Stay) bool { return s.Name == first.to.Name }) {
		return string(first.to.Name)
	}
	if i := slices.IndexFunc(leaving, func(l leg) bool { return l.step.to.Name != "" }); i >= 0 {
		return leaving[i].to.Revision
	}
	for _, revision := range a.revisions {
		if slices.ContainsFunc(leaving, func(l leg) bool { return l.to.Revision == revision.Name }) {
			return revision.Name
		}
	}
	return string(first.to.Name)
}

// tryPin asks the dispatcher what the pin would do. A pin that is Blocked is still set, as it does no harm, and acts as soon as
// the XR is freed.
func (a *abort) tryPin(ctx context.Context, w way) way {
	pinned := *w.xr
	pinned.Stored, pinned.Err = wire.With(w.xr.Stored, w.pin, "metadata", "annotations", annotation.Pin)
	then := a.runner.Run(ctx, &pinned, pipeline.Options{})
	for _, report := range then.Reports {
		switch {
		case report.Objection != nil && len(report.Objection.Deletions) > 0:
			allowed := slices.Concat(storedXR(w.xr).AllowedDeletions(), namesToAllow(w.xr, then, report.Objection.Deletions))
			return w.stuck("Blocked: "+report.Message, a.annotate(w.xr, annotation.AllowDeletions, strings.Join(allowed, ",")))
		case report.Wait.Reason == rollout.Blocked:
			return w.stuck("Blocked: "+report.Message, revertInstead)
		}
	}
	if then.Err != nil {
		return w.stuck("its pipeline fails even so: "+then.Err.Error(), "Fix that. The pin then takes it back.")
	}
	for _, l := range w.legs {
		if report, ok := (look{Outcome: then}).reportOf(l.step); ok && report.Ran != a.To && l.step.isSuspect(report, report.Ran) {
			return w.stuck(fmt.Sprintf("an XR has only one pin, and with that step %q runs %s", l.step.Name, report.Ran), chooseOrRevert)
		}
	}
	if w.xr.Annotation(crossplanePause) == "true" {
		return w.stuck("Crossplane does not reconcile it", a.annotate(w.xr, crossplanePause, "false"))
	}
	return w
}

// namesToAllow gives a loop's name in place of a key that comes from a secret.
func namesToAllow(xr *fleet.XR, outcome *pipeline.Outcome, keys []string) []string {
	names := slices.Clone(keys)
	for i, key := range keys {
		if resource := xr.Resources[key]; resource != nil && outcome.Secrets.Key(key) != key {
			names[i] = resource.Annotation(annotation.Loop)
		}
	}
	return slices.Compact(names)
}

func storedXR(xr *fleet.XR) composite.XR { return composite.XR{Object: wire.Read(xr.Stored)} }

// foreignPin returns the XR's pin, and whether someone else than abort has set it.
func foreignPin(xr *fleet.XR) (string, bool) {
	pin, isSet := storedXR(xr).Pin()
	return pin, isSet && !cluster.HasOurPin(xr.Document)
}

// annotate returns the kubectl command that sets an annotation of an XR. If the XR has a claim, Crossplane copies the claim's
// annotations over its own, so the command is for the claim.
func (a *abort) annotate(xr *fleet.XR, key, value string) string {
	object := objectOf(xr.Document)
	if claim := xr.At("spec", "claimRef"); claim.Exists() {
		object = Object{claim.At("apiVersion").Text(), claim.At("kind").Text(), claim.At("namespace").Text(), claim.At("name").Text()}
	}
	words := append(slices.Clone(a.Kubectl), "annotate", "--overwrite", strings.ToLower(object.Kind)+"."+xr.Group(), object.Name)
	if object.Namespace != "" {
		words = append(words, "-n", object.Namespace)
	}
	words = append(words, key+"="+value)
	for i := range words {
		words[i] = shellWord(words[i])
	}
	return strings.Join(words, " ")
}
