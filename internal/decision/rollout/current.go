package rollout

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Standing says how an XR's edition is known.
type Standing int

const (
	// Recorded means that a resource has the XR's record.
	Recorded Standing = iota
	// Unrecorded means that none has. The XR is new, or edits have just been turned on, so it runs today's input.
	Unrecorded
	// Lost means that none has, but the XR's condition names an edition with another input. That input cannot be found.
	Lost
)

var (
	errCannotAsk = errors.New("rollout.edits needs Crossplane 1.17 or later, which can fetch objects for a function")
	errNotFound  = errors.New("was not found")
	errPending   = errors.New("has not been fetched yet")
)

// findCurrent works out which edition the XR runs, and gets its input.
func (x *editionDecider) findCurrent() {
	recorded := x.Records.Live
	var reported health.Reported
	if recorded == nil {
		reported = health.Read(x.XR, x.RecordName)
		// No move updates the record of a resource that is being deleted, so it may be older than the condition.
		if r := x.Records.Terminating; r != nil && (reported.Edition == "" || reported.Edition == r.Name) {
			recorded = r
		}
	}
	presumed := x.Target.WithVersion(cmp.Or(x.RecordedVersion, x.from, x.Target.Version()))
	// If a later step fails, Crossplane writes a new XR's condition although nothing has been applied.
	neverApplied := x.XR.IsNew() && reported.Reason == health.Progressing

	switch {
	case recorded != nil:
		x.standing, x.current = Recorded, x.choose(recorded.Source)
		r := &x.current.Record
		r.Moves, r.Previous, r.CreatedFor = recorded.Moves, recorded.Previous, recorded.CreatedFor
	case reported.Edition == "" || reported.Edition == presumed || neverApplied:
		x.standing, x.current = Unrecorded, x.choose(record.Source{Name: presumed})
		if len(x.XR.Resources) == 0 && reported.Reason != health.Healthy {
			x.current.Record.CreatedFor = x.Target
		}
	default:
		x.standing, x.current.Record.Name = Lost, reported.Edition
		x.current.Err = fmt.Errorf("the XR last ran edition %.100s, but no resource has its record, so that edition's input cannot be found. %s",
			reported.Edition, untilItsTurn(x.Target))
	}
	x.d.Present, x.d.Version = string(x.current.Record.Name), string(x.current.Record.Name)
}

// choose gets an edition's input. Nothing is fetched if that is today's input.
func (x *editionDecider) choose(source record.Source) Choice {
	c := Choice{Record: record.Edition{Source: source, XR: x.XR.ID(), Composition: x.XR.Composition()}}
	if source.Name.Digest() == x.Target.Digest() {
		c.Record.Revision, c.Input = x.XR.Revision(), x.Input
		return c
	}
	step, old, err := x.fetchRevisions(source.Revision)
	if err == nil {
		c.Input, err = step.InputIn(old, source.Name)
	}
	if err != nil {
		c.Err = fmt.Errorf("edition %.100s needs its input from CompositionRevision %.253q, which %w. %s",
			source.Name, source.Revision, err, untilItsTurn(x.Target))
	}
	return c
}

// fetchRevisions returns an old revision, and the step as the XR's current revision has it.
func (x *editionDecider) fetchRevisions(name string) (step edition.Step, old wire.Value, err error) {
	// Crossplane would fail the reconcile on a name that no object can have, and then the XR could never move.
	if !lookup.IsObjectName(name) {
		return step, old, errNotFound
	}
	step = edition.Step{Composition: x.XR.Composition(), RecordName: x.RecordName}
	if current := x.XR.Revision(); current != "" {
		if found, _ := x.d.Lookups.Find(x.Known, lookup.Revision(current)); len(found) > 0 {
			step.Revision = found[0]
		}
	}
	found, _ := x.d.Lookups.Find(x.Known, lookup.Revision(name))
	switch {
	case x.d.Lookups.Pending:
		return step, old, errPending
	case len(found) == 0:
		return step, old, errNotFound
	}
	return step, found[0], nil
}

func untilItsTurn(target edition.Name) string {
	return fmt.Sprintf("Nothing is applied to the XR until its turn in the rollout. To move it now, annotate it with %s=%s",
		annotation.Pin, target)
}
