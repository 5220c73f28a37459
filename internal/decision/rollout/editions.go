package rollout

import (
	"cmp"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// An EditionSituation is all that a decision between editions depends on, beside the Plan.
type EditionSituation struct {
	Circumstances

	Target     edition.Name
	Input      *structpb.Struct // The target's input, without the dispatcher's fields.
	RecordName string

	Records record.Editions
	// RecordedVersion is the XR's logic version by its version record. It may be empty.
	RecordedVersion string
	// IsUnhealthy judges the XR on the edition that it runs. It is called only if a favour depends on it, or for a move.
	IsUnhealthy func() bool

	// Take moves the XR to the target whatever holds it, except for the trial. It is for a preview.
	Take bool
}

// A Choice is an edition that an XR may run in this call.
type Choice struct {
	// Record is what to write on the XR's resources. It has the edition's name.
	Record record.Edition
	Input  *structpb.Struct
	// Err is set if the edition cannot be run, because its input cannot be had.
	Err error
}

// An EditionDecision is a Decision whose Present and Version hold the names of editions. Next takes the place of TryFrom.
type EditionDecision struct {
	Decision

	// Current is the edition that the XR runs, and Next the one that it moves to. Next is nil if it stays.
	Current Choice
	Next    *Choice
	// Standing says how the XR's edition is known.
	Standing Standing
}

type editionDecider struct {
	turn
	EditionSituation

	current  Choice
	next     *Choice
	standing Standing
}

// DecideEdition is Decide for a plan that rolls out edits.
func (p *Plan) DecideEdition(s EditionSituation) (EditionDecision, error) {
	x := editionDecider{turn: p.newTurn(s.Circumstances, "", runningEdition), EditionSituation: s}
	x.findCurrent()
	x.decide()
	if x.d.Lookups.MustWait() && !s.Known.CanAsk {
		x.err = cmp.Or(x.err, errCannotAsk)
	}
	return EditionDecision{Decision: x.d, Current: x.current, Next: x.next, Standing: x.standing}, x.err
}

func (x *editionDecider) decide() {
	present, previous := x.current.Record.Name, x.current.Record.Previous
	text, hasPin := x.XR.Pin()
	pin := edition.Name(text)
	pinned := hasPin && pin != "" && (pin == present || pin == x.Target || pin == previous.Name)
	if hasPin && !pinned {
		x.warnf("annotation %s is %.100q, which is not the XR's edition, the target (%s) or the edition that the XR came from: "+
			"the XR stays on %s", annotation.Pin, pin, x.Target, present)
	}

	switch {
	case x.Take && present != x.Target:
		x.moveTo(x.target(), RolledOut, byRollout)
	case pinned && pin == present:
		x.settle(x.d.Present, Pinned, byPin)
	case pinned && pin == x.Target:
		x.moveTo(x.target(), Pinned, byPin)
	case pinned:
		x.moveTo(x.choose(previous), Pinned, byPin)
	case present == x.Target:
		x.settle(x.d.Present, RolledOut, byRollout)
	default:
		h := x.await()
		if !h.holds() && hasPin {
			h = hold{Blocked, awaitsValidPin}
		}
		if h.holds() {
			x.stay(h.reason, string(x.Target)+" "+h.why)
		} else {
			x.moveTo(x.target(), RolledOut, byRollout)
		}
	}

	if x.standing == Unrecorded && x.d.Reason != Pinned && x.d.Reason != Blocked {
		x.revisitWithin(recordDelay)
		x.d.Reason, x.d.Message = AwaitingRecord, x.running(x.d.Version)+"; it awaits its record on the XR's resources"
	}
}

// await returns what keeps the XR from the target, if anything does. It asks for an object only when nothing that is
// already known holds the XR. That matters most for canaries, since each change to one reconciles all who asked for it.
func (x *editionDecider) await() hold {
	if h := x.awaitRollout(); h.holds() {
		return h
	}
	isNew := x.standing == Unrecorded && x.XR.IsNew()
	// An XR with no record must first get one. But if it cannot even run what it has, it never will.
	if x.standing == Unrecorded && !isNew && (x.XR.IsSynced() || x.Trial.PresentWorks) {
		return hold{reason: AwaitingRecord}
	}
	if x.expedite == x.Target || x.mayGoAtOnce() {
		return cmp.Or(x.awaitPauseLabel(), x.awaitResource())
	}
	s, h := x.awaitSlot(!isNew)
	if h.holds() {
		return h
	}
	if h := x.awaitPauseLabel(); h.holds() {
		return h
	}
	gateOpened, h := x.awaitGate(s.wave, x.Target, x.RecordName)
	if h.holds() || isNew {
		return h
	}
	s.opened = later(s.opened, gateOpened)
	return cmp.Or(x.awaitSpread(s), x.awaitResource())
}

// mayGoAtOnce reports whether an Unhealthy XR may take the target without waiting, because that is its way out. The
// target is then the edition that it came from, or the first new one since it was created on a broken edition.
func (x *editionDecider) mayGoAtOnce() bool {
	r := x.current.Record
	isWayOut := r.Previous.Name == x.Target || r.CreatedFor != "" && r.CreatedFor != x.Target
	// An XR whose input cannot be had is Unhealthy for that reason alone. It must not move early because of it.
	return isWayOut && x.current.Err == nil && x.IsUnhealthy()
}

// awaitResource holds an XR that would lose its record by moving, because the target composes nothing for it.
func (x *editionDecider) awaitResource() hold {
	if x.Trial.Empty && x.standing == Recorded {
		return hold{AwaitingRecord, awaitsResource}
	}
	return hold{}
}

func (x *editionDecider) target() Choice { return x.choose(record.Source{Name: x.Target}) }

func (x *editionDecider) moveTo(next Choice, reason Reason, why string) {
	trial := x.Trial
	if next.Err != nil {
		trial = Trial{Objection: string(next.Record.Name) + " cannot be run", Detail: next.Err.Error()}
	}
	switch {
	case x.Stay:
		x.stay(Paused, makesNoMove)
	case trial.Objection != "":
		x.block(trial)
	default:
		x.recordMove(&next.Record)
		x.next = &next
		x.settle(string(next.Record.Name), reason, why)
	}
}

// recordMove fills in how the XR came to its next edition.
func (x *editionDecider) recordMove(next *record.Edition) {
	current := x.current.Record
	next.Moves = min(current.Moves, math.MaxUint32-1) + 1
	switch {
	case x.standing == Unrecorded && x.XR.IsNew():
		next.Moves, next.CreatedFor = 0, x.Target
	case x.standing == Lost, next.Name == current.Previous.Name:
		// An XR that goes back forgets where it came from, so that a second attempt waits like any other edit.
	case current.Previous.Name != "" && x.IsUnhealthy():
		// A fix that fails must not hide the last edition that worked.
		next.Previous = current.Previous
	default:
		next.Previous = current.Source
	}
}

// runningEdition starts the message of the LogicVersion condition, whose first word must be the logic version.
func runningEdition(name string) string {
	return runningVersion(edition.Name(name).Version()) + " as edition " + name
}

// RevisitFor returns the longest TTL for an XR of this health, or zero for no limit. Health is judged from the state
// before a reconcile, so it takes another one to notice that the XR has become Ready.
func RevisitFor(reason health.Reason) time.Duration {
	switch reason {
	case health.Progressing:
		return recordDelay
	case health.Unhealthy:
		return gateDelay
	default:
		return 0
	}
}
