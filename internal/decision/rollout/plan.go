// Package rollout decides when an XR moves from one logic version to another.
// It runs no version and reads no clock: a Decision is a function of a Plan and
// a Situation.
package rollout

import (
	"fmt"
	"time"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// A Plan is a compiled rollout. It is immutable.
type Plan struct {
	from           string
	paused         bool
	exclude        *filter.Filter
	waves          []wave
	windows        *windows // Nil if always open.
	allowDeletions []string
}

// From returns the version that an XR with no record runs.
func (p *Plan) From() string { return p.from }

// A Compiler makes Plans, which share its memory of XRs' own windows.
type Compiler struct {
	ownWindows *cache.Cache[ownWindow]
}

// NewCompiler returns a Compiler.
func NewCompiler() *Compiler {
	const maxBytes = 8 << 20
	return &Compiler{ownWindows: cache.New[ownWindow](maxBytes)}
}

// Compile returns a Plan, which is of no use unless the list of mistakes is
// empty. Whether the versions that it names exist is for the caller to check.
func (c *Compiler) Compile(in *v1beta1.Rollout, at fieldpath.Path) (*Plan, problem.List) {
	exclude, problems := filter.Compile(in.Exclude, at.Field("exclude"))
	p := &Plan{from: in.From, paused: in.Paused, exclude: exclude, allowDeletions: in.AllowDeletions}
	for i, w := range in.Waves {
		p.waves = append(p.waves, compileWave(w, i, at.Field("waves").Index(i), &problems))
	}
	if len(p.waves) == 0 {
		p.waves = []wave{{percent: everyone}}
	}
	if in.Window != nil {
		p.windows = c.compileWindows(in.Window, at.Field("window"), &problems)
	}
	for i, name := range in.AllowDeletions {
		if name == "" {
			problems.Addf(at.Field("allowDeletions").Index(i), `is empty: name a resource or a template, or write "*"`)
		}
	}
	return p, problems
}

func compileWave(in v1beta1.Wave, index int, at fieldpath.Path, problems *problem.List) wave {
	include, mistakes := filter.Compile(in.Include, at.Field("include"))
	*problems = append(*problems, mistakes...)
	w := wave{title: fmt.Sprintf("wave %q", in.Name), include: include, percent: everyone}
	if in.Name == "" {
		w.title = fmt.Sprintf("wave %d", index+1)
	}
	if in.Percent != nil {
		if w.percent = *in.Percent; w.percent < 0 || w.percent > everyone {
			problems.Addf(at.Field("percent"), "%d is not from 0 to 100", w.percent)
		}
	}
	var err error
	if in.NotBefore != "" {
		if w.notBefore, err = time.Parse(time.RFC3339, in.NotBefore); err != nil {
			problems.Addf(at.Field("notBefore"), "%q is not an RFC 3339 time, such as 2027-01-18T00:00:00Z", in.NotBefore)
		}
	}
	if in.MinAge != "" {
		if w.minAge, err = time.ParseDuration(in.MinAge); err != nil || w.minAge < 0 {
			problems.Addf(at.Field("minAge"), "%q is not a duration of zero or more, such as 72h", in.MinAge)
		}
	}
	return w
}
