package simulation

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// A world is a cluster, a team that keeps changing it, and what the rules remember of both.
type world struct {
	*simulated.Cluster

	tb   testing.TB
	dice *rand.Rand

	// next is the Composition as the team will next apply it.
	next      composition
	releases  []release
	revisions map[string]composition
	names     map[edition]string
	pausedBy  string // The revision that has the pause label.

	xrs           map[*simulated.XR]*xr
	created       int
	edits         int
	queues        int
	hasReshaped   bool
	outageEnds    time.Time
	failsToApply  float64 // The share of reconciles in which the API server fails.
	usesSelectors bool
	namesSteps    bool
	hasPipelines  bool // Each edition is a whole pipeline.

	diary  []string
	breach *breach
	seen   map[sight]int
}

// A release is one change to the Composition.
type release struct {
	composition

	at       time.Time
	revision string
}

// A breach is the first rule that was broken.
type breach struct {
	rule   rule
	detail string
}

func newWorld(tb testing.TB, seed uint64) *world {
	tb.Helper()
	w := &world{
		Cluster: simulated.NewCluster(time.Date(2027, time.January, 11, 0, 0, 0, 0, time.UTC)), tb: tb, dice: rand.New(rand.NewPCG(seed, 0)),
		revisions: map[string]composition{}, names: map[edition]string{}, xrs: map[*simulated.XR]*xr{}, seen: map[sight]int{},
	}
	// With a long TTL, only the dispatcher brings an XR back in time.
	const ttl = 1000 * time.Hour
	versions := []dispatch.Version{{Name: "v1", Function: logic{"v1", ttl}}, {Name: "v2", Function: logic{"v2", ttl}}}
	var err error
	w.Function, err = dispatch.New(versions, dispatch.WithClock(func() time.Time { return w.Now }))
	w.must(err)

	w.IsPacked, w.Observe, w.Reconciled, w.Rejects = true, w.judge, w.remember, w.rejects
	w.Stalls = func(r wire.Value) bool { return r.At("spec", "harm").Is(string(stalled)) }
	w.IsInvalid = func(r wire.Value) bool { return r.At("spec", "harm").Is(string(invalid)) }
	w.ProviderTime = func(x *simulated.XR) time.Duration { return w.xr(x).providerTime }
	w.Jitter = func() float64 { return 0.9 + w.dice.Float64()/5 }
	w.Races = func() bool { return w.chance(0.1) }
	w.Applies = w.applies
	return w
}

func (w *world) must(err error) {
	if err != nil {
		w.tb.Fatal(err)
	}
}

func (w *world) chance(share float64) bool { return w.dice.Float64() < share }

func pick[T any](w *world, from ...T) T { return from[w.dice.IntN(len(from))] }

func (w *world) note(format string, args ...any) {
	w.diary = append(w.diary, w.Now.Format("Mon 15:04:05 ")+fmt.Sprintf(format, args...))
}

// breaks notes that a rule is broken. What follows from that would only confuse, so the first breach ends the run.
func (w *world) breaks(r rule, x *xr, format string, args ...any) {
	if w.breach == nil {
		w.breach = &breach{r, x.Name + " " + fmt.Sprintf(format, args...)}
		w.note("BROKEN: %s", w.breach.detail)
		for _, other := range w.all() {
			for _, conditionType := range slices.Sorted(maps.Keys(other.Conditions)) {
				c := other.Conditions[conditionType]
				w.diary = append(w.diary, fmt.Sprintf("  %s %s: %s since %s: %s", other.Name, conditionType, c.Reason, c.Since.Format(time.TimeOnly), c.Message))
			}
		}
		w.diary = slices.Clip(w.diary)
		w.XRs = nil
	}
}

var editionName = regexp.MustCompile(`\S+@[0-9a-f]{12}`)

// nameOf asks the function what it calls an edition, as a user would.
func (w *world) nameOf(e edition) string {
	if w.names[e] == "" && w.hasPipelines {
		w.names[e] = w.nameOfPipeline(e)
	} else if w.names[e] == "" {
		input := e.input()
		input["rollout"] = object{}
		rsp, err := new(simulated.Core).Run(context.Background(), w.Function, &fnv1.RunFunctionRequest{Input: pack(input)}, nil)
		w.must(err)
		for _, c := range rsp.GetConditions() {
			if c.GetType() == "LogicVersion" {
				w.names[e] = editionName.FindString(c.GetMessage())
			}
		}
	}
	return w.names[e]
}

// release applies the Composition.
func (w *world) release(why string) {
	c, before := w.next.clone(), w.Latest
	if w.ApplyLabelled(object{"channel": c.channel}, w.pipeline(c)...); w.Latest != before {
		w.revisions[w.Latest] = c
		w.releases = append(w.releases, release{c, w.Now, w.Latest})
		w.note("%s: %s %s %v", why, w.Latest, c.channel, c.steps)
		w.noteReverts()
	}
}

// add creates an XR.
func (w *world) add(stage string, spec object) *xr {
	w.created++
	x := w.xr(w.Add(&simulated.XR{
		Name: fmt.Sprint(stage, "-", w.created), Namespace: "shop", HasClaim: w.chance(0.3), Labels: object{"stage": stage}, Spec: spec,
	}))
	if cores := simulated.Cores(); w.chance(0.3) {
		x.Core = cores[pick(w, slices.Sorted(maps.Keys(cores))...)]
	}
	w.note("%s is created: %v", x.Name, spec)
	return x
}

// all returns the XRs, the nested ones too.
func (w *world) all() []*xr {
	all := make([]*xr, len(w.XRs))
	for i, x := range w.XRs {
		all[i] = w.xr(x)
	}
	return all
}

// How long a late fault takes to show, and how long each half of a flap lasts.
const lateAfter, flapTime = soak + 3*time.Minute, 3 * time.Minute

// rejects is the provider's verdict on a resource.
func (w *world) rejects(r wire.Value) bool {
	i := slices.IndexFunc(w.XRs, func(x *simulated.XR) bool { return r.At("spec", "owner").Is(x.Name) })
	if i < 0 {
		return false
	}
	x, isFaulty := w.xr(w.XRs[i]), false
	age := x.ageOf(r.At("spec", "edition").Text(), w.Now)
	switch harm(r.At("spec", "harm").Text()) {
	case rejected:
		isFaulty = true
	case late:
		isFaulty = age >= lateAfter
		x.wakeAt(w.Now.Add(lateAfter-age), w.Now)
	case flapping:
		isFaulty = age/flapTime%2 == 1
		x.wakeAt(w.Now.Add(flapTime-age%flapTime), w.Now)
	default:
	}
	return isFaulty || x.isIll && r.At("kind").Is("Database")
}

// applies says how many resources the API server takes before it fails.
func (w *world) applies(x *simulated.XR, resources int) int {
	desired := x.Answer.GetDesired().GetResources()
	for i, key := range slices.Sorted(maps.Keys(desired)) {
		if wire.Read(desired[key].GetResource()).At("spec", "harm").Is(string(unknown)) {
			return i
		}
	}
	if resources > 0 && w.chance(w.failsToApply) {
		return w.dice.IntN(resources)
	}
	return resources
}

// wait lets time pass.
func (w *world) wait(d time.Duration) {
	end := w.Now.Add(d)
	if w.IsDown && w.outageEnds.Before(end) {
		w.runUntil(w.outageEnds)
		w.IsDown = false
		w.note("the outage ends")
	}
	w.runUntil(end)
}

func (w *world) runUntil(end time.Time) {
	if err := w.RunUntil(context.Background(), end); err != nil && w.breach == nil {
		w.breaks(ruleSixCalls, w.all()[0], "or another: %v", err)
	}
}
