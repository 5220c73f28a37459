package rollout

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

const everyone = 100 // Percent.

// ApprovesNothing is the value of a wave's approved that no edition has.
const ApprovesNothing = "none"

type wave struct {
	name       string         // Its name, or else its number, counting from 1.
	title      string         // For messages.
	include    *filter.Filter // Nil admits every XR.
	percent    int64
	notBefore  time.Time
	minAge     time.Duration
	gate       *gate        // It may be nil.
	approved   edition.Name // It is empty if the wave needs no approval.
	finishSoak bool
	skipWindow bool
	spread     time.Duration

	watchers []*gate // The gates that watch this wave.
}

func (p *Plan) compileWaves(in []v1beta1.Wave, at fieldpath.Path, problems *problem.List) {
	byName := map[string][]int{}
	for i, w := range in {
		compiled := compileWave(w, i, at.Index(i), problems)
		if w.After != nil {
			compiled.gate = p.compileGate(w.After, in, byName[w.After.Wave], at.Index(i).Field("after"), problems)
		}
		p.waves, byName[w.Name] = append(p.waves, compiled), append(byName[w.Name], i)
	}
	if len(p.waves) == 0 {
		p.waves = []*wave{{title: "the rollout", percent: everyone}}
	}
}

func compileWave(in v1beta1.Wave, index int, at fieldpath.Path, problems *problem.List) *wave {
	include, mistakes := filter.Compile(in.Include, at.Field("include"))
	*problems = append(*problems, mistakes...)
	w := &wave{
		name: cmp.Or(in.Name, strconv.Itoa(index+1)), title: fmt.Sprintf("wave %q", in.Name),
		include: include, percent: everyone, skipWindow: in.SkipWindow, finishSoak: in.FinishSoak, approved: edition.Name(in.Approved),
	}
	if in.Name == "" {
		w.title = "wave " + w.name
	}
	if in.Percent != nil {
		if w.percent = *in.Percent; w.percent < 0 || w.percent > everyone {
			problems.Addf(at.Field("percent"), "%d is not from 0 to 100", w.percent)
		}
	}
	if in.NotBefore != "" {
		w.notBefore = parseTime(in.NotBefore, time.UTC, at.Field("notBefore"), problems).Start
	}
	if in.Approved != "" && in.Approved != ApprovesNothing {
		checkEdition(in.Approved, at.Field("approved"), problems)
	}
	w.minAge = parseDuration(in.MinAge, at.Field("minAge"), problems)
	w.spread = parseDuration(in.Spread, at.Field("spread"), problems)
	return w
}

func parseDuration(text string, at fieldpath.Path, problems *problem.List) time.Duration {
	d, err := window.ParseDuration(cmp.Or(text, "0"))
	if err != nil || d < 0 {
		problems.Addf(at, "%q is not a duration of zero or more, such as 90m, 72h or 3d", text)
	}
	return d
}

// soak returns the shortest and the longest time for which the wave's XRs must be healthy, to satisfy the gates that watch them.
func (w *wave) soak() (shortest, longest time.Duration) {
	for i, g := range w.watchedBy() {
		if longest = max(longest, g.healthyFor); i == 0 || g.healthyFor < shortest {
			shortest = g.healthyFor
		}
	}
	return shortest, longest
}

// watchedBy also takes the nil wave of an XR that is in none.
func (w *wave) watchedBy() []*gate {
	if w == nil {
		return nil
	}
	return w.watchers
}

// Waves returns the waves' names, in order. A wave with no name goes by its number. A rollout that lists no waves has
// one, whose name is empty.
func (p *Plan) Waves() []string {
	names := make([]string, len(p.waves))
	for i, w := range p.waves {
		names[i] = w.name
	}
	return names
}

// WaveOf returns the name of the XR's wave, as Waves gives it, and false if no wave admits the XR.
func (p *Plan) WaveOf(xr composite.XR) (string, bool) {
	if w := p.waveOf(filter.SubjectOf(xr.Object)); w != nil {
		return w.name, true
	}
	return "", false
}

// Excludes reports whether the rollout leaves an XR out.
func (p *Plan) Excludes(xr composite.XR) bool { return p.exclude.Matches(filter.SubjectOf(xr.Object)) }

// waveOf returns the first wave that admits the XR, or nil.
func (p *Plan) waveOf(xr filter.Subject) *wave {
	for _, w := range p.waves {
		if (w.include == nil || w.include.Matches(xr)) && (w.percent == everyone || bucket(xr) < w.percent) {
			return w
		}
	}
	return nil
}

// bucket spreads XRs over 0 to 99. Any change to it would reshuffle the waves
// of rollouts that are under way.
func bucket(xr filter.Subject) int64 {
	sum := sha256.Sum256([]byte(xr.Namespace + "/" + xr.Name))
	return int64(binary.BigEndian.Uint64(sum[:8]) % everyone)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// earlier takes a zero time for one that is not known.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
