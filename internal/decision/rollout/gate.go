package rollout

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

const maxCanaries = lookup.MaxCanaries

// defaultHealthyFor gives providers time to report on a change.
const defaultHealthyFor = "15m"

// A gate holds a wave until the XRs of an earlier wave, its canaries, have stayed healthy on an edition.
type gate struct {
	watched              *wave
	labels               map[string]string
	namespace            string
	healthyFor           time.Duration
	minXRs, maxUnhealthy int64
}

// compileGate is given the indexes of the earlier waves that have the name in the gate.
func (p *Plan) compileGate(in *v1beta1.Gate, waves []v1beta1.Wave, named []int, at fieldpath.Path, problems *problem.List) *gate {
	g := &gate{namespace: in.Namespace, minXRs: 1, maxUnhealthy: in.MaxUnhealthy}
	g.healthyFor = parseDuration(cmp.Or(in.HealthyFor, defaultHealthyFor), at.Field("healthyFor"), problems)
	if in.MinXRs != nil {
		if g.minXRs = *in.MinXRs; g.minXRs < 0 || g.minXRs > maxCanaries {
			problems.Addf(at.Field("minXRs"), "%d is not from 0 to %d, which is the most XRs that a gate can watch", g.minXRs, maxCanaries)
		}
	}
	if g.maxUnhealthy < 0 {
		problems.Addf(at.Field("maxUnhealthy"), "%d is below 0", g.maxUnhealthy)
	}
	if g.namespace != "" && len(validation.IsDNS1123Label(g.namespace)) > 0 {
		problems.Addf(at.Field("namespace"), "%.100q is not a valid name for a namespace", g.namespace)
	}
	switch at := at.Field("wave"); {
	case in.Wave == "":
		problems.Addf(at, "is required: name an earlier wave")
	case len(named) == 0:
		problems.Addf(at, "no earlier wave has the name %.100q", in.Wave)
	case len(named) > 1:
		problems.Addf(at, "%d earlier waves have the name %.100q", len(named), in.Wave)
	case !choosesByLabels(waves[named[0]].Include):
		problems.Addf(at, "wave %.100q must choose its XRs by include.selector.matchLabels and have no include.names, "+
			"because Crossplane can fetch them only by their labels", in.Wave)
	default:
		g.watched, g.labels = p.waves[named[0]], waves[named[0]].Include.Selector.MatchLabels
		g.watched.watchers = append(g.watched.watchers, g)
	}
	return g
}

func choosesByLabels(f *v1beta1.Filter) bool {
	return f != nil && len(f.Names) == 0 && f.Selector != nil && len(f.Selector.MatchLabels) > 0
}

// gate returns the gate that the XR is behind, or nil. A Manual XR passes, because someone has chosen its revision.
func (x *decider) gate() *gate {
	if x.wave == nil || x.XR.IsManual() {
		return nil
	}
	return x.wave.gate
}

func holdByGate(x *decider, m Move) Hold {
	w := x.watch(x.gate())
	if w == nil {
		return Hold{}
	}
	if w.isTooLarge {
		return Hold{
			Reason: AwaitingHealth, Why: fmt.Sprintf("awaits %s, which has too many XRs to watch", w.watched.title), Revisit: gateDelay,
			Warning: fmt.Sprintf("the gate of %s stays shut, as more than %d XRs have the labels of %s: "+
				"choose fewer canaries, or set after.namespace", x.wave.title, maxCanaries, w.watched.title),
		}
	}
	// An XR that had to start on an untried edition is no worse off on the next.
	if m.Haste == FirstFix && !w.judge(x.Record.Name, w.terms()).IsOpen(x.Now) {
		return Hold{}
	}
	terms := w.terms()
	if m.Haste&Expedited != 0 {
		terms.healthyFor, terms.minXRs = 0, 0
	}
	status := w.judge(m.To.Name, terms)
	h := Hold{Reason: AwaitingHealth, Gate: &status, Revisit: gateDelay, isAboutEdition: true}
	counts := fmt.Sprintf("awaits %s, where %d of %d XRs are healthy on it and", w.watched.title, status.Healthy, len(status.Canaries))
	switch {
	case !status.IsMet:
		h.Why = fmt.Sprintf("%s %d must be", counts, status.Needed)
	case !status.IsOpen(x.Now):
		h.Why = fmt.Sprintf("%s must stay so until %s", counts, instant(status.Opens))
		h.Revisit = min(gateDelay, max(status.Opens.Sub(x.Now), minRevisit))
	case w.isShut():
		h.Why = fmt.Sprintf("awaits %s, where %d of %d XRs are unhealthy", w.watched.title, w.unhealthy, len(status.Canaries))
	default:
		return Hold{Gate: &status, open: window.Span{Start: status.Opens}}
	}
	return h
}
