// Package rollout decides when an XR moves from one logic version, or one edition, to another. It runs no version and
// reads no clock: a Decision is a function of a Plan and a Situation.
//
// decide.go has the decision between versions, and editions.go the one between editions. Both ask turn.go whether it is
// the XR's turn, and losses.go whether a move would delete something.
package rollout

import (
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
)

// A Plan is a compiled rollout. It is immutable.
type Plan struct {
	edits          bool
	from           string
	paused         bool
	exclude        *filter.Filter
	waves          []*wave
	windows        *windows // It is nil if XRs may move at any time.
	allowDeletions []string
	expedite       edition.Name
}

// Edits reports whether edits of the input roll out too. It is false for a nil Plan.
func (p *Plan) Edits() bool { return p != nil && p.edits }

// From returns the version that an XR with no record runs. With Edits it may be empty.
func (p *Plan) From() string { return p.from }

// Paused reports whether the rollout has paused: true.
func (p *Plan) Paused() bool { return p != nil && p.paused }

// Expedite returns the edition that is to skip waves and windows, or "".
func (p *Plan) Expedite() edition.Name { return p.expedite }

// AllowDeletions returns what any XR's move may delete. The caller must not change it.
func (p *Plan) AllowDeletions() []string { return p.allowDeletions }

// A Compiler makes Plans. They share its cache of the windows that XRs define for themselves.
type Compiler struct {
	ownWindows *cache.Cache[ownWindow]
}

// NewCompiler returns a Compiler.
func NewCompiler() *Compiler {
	const maxBytes = 8 << 20
	return &Compiler{ownWindows: cache.New[ownWindow](maxBytes)}
}

const needsEdits = "needs rollout.edits to be true"

// Compile returns a Plan and the rollout's mistakes. Use the Plan only if there are none. The caller must check that the
// versions which it names are in the bundle.
func (c *Compiler) Compile(in *v1beta1.Rollout, at fieldpath.Path) (*Plan, problem.List) {
	exclude, problems := filter.Compile(in.Exclude, at.Field("exclude"))
	p := &Plan{
		edits: in.Edits, from: in.From, paused: in.Paused, exclude: exclude,
		allowDeletions: in.AllowDeletions, expedite: edition.Name(in.Expedite),
	}
	p.compileWaves(in.Waves, at.Field("waves"), &problems)
	if in.Window != nil {
		p.windows = c.compileWindows(in.Window, in.Edits, at.Field("window"), &problems)
	}
	for i, name := range in.AllowDeletions {
		if name == "" {
			problems.Addf(at.Field("allowDeletions").Index(i), `is empty: name a resource or a template, or write "*"`)
		}
	}
	switch {
	case p.expedite != "" && !p.edits:
		problems.Addf(at.Field("expedite"), needsEdits)
	case p.expedite != "" && !p.expedite.IsValid():
		problems.Addf(at.Field("expedite"), "%.100q is not the name of an edition, such as v2@3fa9c1d2e4b5: diff prints that name", p.expedite)
	}
	return p, problems
}
