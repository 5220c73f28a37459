// Package rollout decides when an XR moves from one edition to another. It runs no logic and reads no clock: a Decision is
// a function of a Situation.
//
// decide.go chooses a destination, and holds.go has the table of what may keep the XR from it. history.go says what the XR
// then remembers.
package rollout

import (
	"cmp"
	"math"
	"time"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

// A Plan is a compiled rollout. It is immutable. The exported methods take a nil Plan for a step that has no rollout.
type Plan struct {
	holdsEdits     bool
	from           string
	paused         bool
	exclude        *filter.Filter
	waves          []*wave
	windows        *windows // It is nil if XRs may move at any time.
	allowDeletions []string
	expedite       edition.Name
	withdrawn      []edition.Name

	maxUnhealthy     int64
	progressDeadline time.Duration
	rollBackAfter    *time.Duration // It is nil if XRs never go back by themselves.
}

const defaultProgressDeadline = time.Hour

func (p *Plan) orNone() *Plan { return cmp.Or(p, &Plan{progressDeadline: defaultProgressDeadline}) }

// HoldsEdits reports whether an edit that keeps the logic version waits for its turn.
func (p *Plan) HoldsEdits() bool { return p.orNone().holdsEdits }

// From returns the version that an XR with no record runs, or "" if the rollout does not say.
func (p *Plan) From() string { return p.orNone().from }

// Paused reports whether the rollout has paused: true.
func (p *Plan) Paused() bool { return p.orNone().paused }

// Expedite returns the edition that is to skip waves and windows, or "".
func (p *Plan) Expedite() edition.Name { return p.orNone().expedite }

// AllowDeletions returns what any XR's move may delete. The caller must not change it.
func (p *Plan) AllowDeletions() []string { return p.orNone().allowDeletions }

// MaxUnhealthy returns how many XRs may have regressed without halting the rollout.
func (p *Plan) MaxUnhealthy() int { return int(p.orNone().maxUnhealthy) }

// ProgressDeadline returns how long a move or a creation may take.
func (p *Plan) ProgressDeadline() time.Duration { return p.orNone().progressDeadline }

// A Compiler makes Plans. They share its cache of the windows that XRs define for themselves.
type Compiler struct {
	ownWindows *cache.Cache[ownWindow]
}

// NewCompiler returns a Compiler.
func NewCompiler() *Compiler {
	const maxBytes = 8 << 20
	return &Compiler{ownWindows: cache.New[ownWindow](maxBytes)}
}

// Compile returns a Plan and the rollout's mistakes. Use the Plan only if there are none. The caller must check that the
// version which it names is in the bundle.
func (c *Compiler) Compile(in *v1beta1.Rollout, at fieldpath.Path) (*Plan, problem.List) {
	exclude, problems := filter.Compile(in.Exclude, at.Field("exclude"))
	p := &Plan{
		holdsEdits: in.Edits == nil || *in.Edits, from: in.From, paused: in.Paused, exclude: exclude,
		allowDeletions: in.AllowDeletions, expedite: edition.Name(in.Expedite),
	}
	p.compileWaves(in.Waves, at.Field("waves"), &problems)
	if in.Window != nil {
		p.windows = c.compileWindows(in.Window, at.Field("window"), &problems)
	}
	for i, name := range in.AllowDeletions {
		if name == "" {
			problems.Addf(at.Field("allowDeletions").Index(i), `is empty: name a resource or a template, or write "*"`)
		}
	}
	if in.Expedite != "" {
		checkEdition(in.Expedite, at.Field("expedite"), &problems)
	}
	for i, name := range in.Withdrawn {
		checkEdition(name, at.Field("withdrawn").Index(i), &problems)
		p.withdrawn = append(p.withdrawn, edition.Name(name))
	}
	p.compileStopping(in, at, &problems)
	return p, problems
}

// compileStopping reads the fields that say when a rollout stops itself.
func (p *Plan) compileStopping(in *v1beta1.Rollout, at fieldpath.Path, problems *problem.List) {
	for _, w := range p.waves {
		if w.gate != nil {
			p.maxUnhealthy += min(w.gate.maxUnhealthy, math.MaxInt32)
		}
	}
	if in.MaxUnhealthy != nil {
		if p.maxUnhealthy = *in.MaxUnhealthy; p.maxUnhealthy < 0 {
			problems.Addf(at.Field("maxUnhealthy"), "%d is below 0", p.maxUnhealthy)
		}
	}
	if p.progressDeadline = defaultProgressDeadline; in.ProgressDeadline != "" {
		var err error
		if p.progressDeadline, err = window.ParseDuration(in.ProgressDeadline); err != nil || p.progressDeadline <= 0 {
			problems.Addf(at.Field("progressDeadline"), "%.100q is not a duration above zero, such as 30m", in.ProgressDeadline)
		}
	}
	if in.RollBackAfter != "" {
		p.rollBackAfter = new(parseDuration(in.RollBackAfter, at.Field("rollBackAfter"), problems))
	}
}

func checkEdition(name string, at fieldpath.Path, problems *problem.List) {
	if !edition.Name(name).IsValid() {
		problems.Addf(at, "%.100q is not the name of an edition, such as v2@3fa9c1d2e4b5: diff and history print those names", name)
	}
}
