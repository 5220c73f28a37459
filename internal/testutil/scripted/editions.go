package scripted

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// An editedFleet is a few XRs whose Composition rolls out its edits.
type editedFleet struct {
	*world // Only for its random choices.
	*simulated.Cluster

	rollout  object
	contents []object // The inputs so far, without the dispatcher's fields.
	versions []string
}

// Editions edits a Composition several times, and returns the calls of each reconcile in which an XR's answer changed.
func Editions(ctx context.Context, seed uint64) ([]Call, error) {
	f := &editedFleet{
		world:   &world{Rand: rand.New(rand.NewPCG(seed, 11))}, //nolint:gosec // The same seed must give the same numbers.
		Cluster: simulated.NewCluster(time.Date(2025, time.January, 15, 12, 0, 0, 0, time.UTC)),
	}
	var kept, recent []Call
	f.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		recent = append(recent, Call{Name: fmt.Sprintf("%d/%d", seed, len(kept)+len(recent)), Setting: Setting{Now: f.Now}, Request: req})
		return Answer(ctx, Setting{Now: f.Now}, req)
	})
	said := map[*simulated.XR][]string{}
	f.Observe = func(x *simulated.XR, rsp *fnv1.RunFunctionResponse) {
		says := []string{fmt.Sprint(len(rsp.GetResults()))}
		for _, c := range rsp.GetConditions() {
			says = append(says, c.GetReason(), string(edition.Leading(c.GetMessage())))
		}
		if !slices.Equal(says, said[x]) {
			kept = append(kept, recent...)
		}
		said[x], recent = says, nil
	}
	f.Rejects = func(r wire.Value) bool { return r.At("metadata", "labels", "quality").Text() == "bad" }
	f.Applies = func(_ *simulated.XR, all int) int {
		return pick(f.world, all, all, all, all, all, all, all, all, all, all/2)
	}

	f.chooseRollout()
	f.edit()
	for range 3 {
		f.create()
	}
	for range 7 {
		if err := f.RunUntil(ctx, f.Now.Add(pick(f.world, time.Minute, 10*time.Minute, 70*time.Minute))); err != nil {
			return nil, err
		}
		pick(f.world, f.edit, f.edit, f.edit, f.revert, f.revert, f.create, f.tamper, f.steer)()
	}
	return kept, f.RunUntil(ctx, f.Now.Add(2*time.Hour))
}

func (f *editedFleet) chooseRollout() {
	canary := object{"name": "canary", "include": object{"selector": object{"matchLabels": object{"stage": "dev"}}}, "skipWindow": f.chance(70)}
	after := object{"wave": "canary", "healthyFor": pick(f.world, "0s", "5m", "30m")}
	f.maybe(25, after, "minXRs", 0, 2)
	f.maybe(25, after, "maxUnhealthy", 1)
	f.maybe(20, after, "namespace", "shop", "lab")
	rest := object{"after": after}
	f.maybe(40, rest, "spread", "10m", "5h")
	f.maybe(15, rest, "minAge", "20m")
	f.rollout = object{"edits": true, "waves": list{canary, rest}}
	f.maybe(80, f.rollout, "window", object{"fromFieldPaths": list{"spec.window"}, "cron": "20 * * * 0-7", "duration": "30m"})
	f.maybe(25, f.rollout, "from", "v1")
	f.maybe(25, f.rollout, "allowDeletions", list{"b"})
}

func (f *editedFleet) create() {
	x := f.Add(&simulated.XR{
		Name: fmt.Sprint("xr-", len(f.XRs)), Namespace: "shop", HasClaim: f.chance(30), Spec: object{}, Machinery: object{},
		Labels: object{"stage": "prod"},
	})
	if len(f.XRs) == 1 || f.chance(15) {
		x.Labels["stage"] = "dev"
	}
	x.Core = simulated.Cores()[pick(f.world, "Crossplane1.20", "Crossplane2.4", "Crossplane2.4")]
	f.maybe(30, x.Spec, "window", "wed:12:30-wed:15:00", "13:00-14:00", object{"weekOfMonth": 3, "dayOfWeek": "wednesday", "timeOfDay": "13:00"})
	f.maybe(10, x.Machinery, "compositionUpdatePolicy", "Manual")
	f.maybe(10, x.Machinery, "compositionRevisionSelector", object{"matchLabels": object{"channel": "stable"}})
}

func (f *editedFleet) edit() {
	thing := object{
		"kind": "Thing", "metadata": object{"labels": object{"edit": fmt.Sprint(len(f.contents)), "quality": pick(f.world, "ok", "ok", "bad")}},
	}
	s := object{"ttl": "1h", "resources": pick(f.world, object{"a": thing, "b": thing}, object{"a": thing, "b": thing}, object{"a": thing})}
	f.maybe(10, s, "failure", "fatal")
	f.maybe(15, s, "requires", list{object{"key": "k", "name": "config", "field": "extraResources"}})
	f.publish(pick(f.world, "v1", "v1", "v2"), object{"scripts": object{"v1": s, "v2": s}})
}

func (f *editedFleet) revert() {
	i := max(len(f.contents)-2, 0)
	f.publish(f.versions[i], f.contents[i])
}

func (f *editedFleet) publish(version string, content object) {
	f.versions, f.contents = append(f.versions, version), append(f.contents, content)
	input := maps.Clone(content)
	input["logicVersion"], input["rollout"] = version, f.rollout
	f.Apply(simulated.Step{Name: pick(f.world, "main", "main", "main", "renamed"), Input: toStruct(input)})
}

func (f *editedFleet) someEdition() string {
	i := max(len(f.contents)-1-f.IntN(2), 0)
	return string(edition.Of(f.versions[i], toStruct(f.contents[i])))
}

// steer does what an operator might in the middle of a rollout.
func (f *editedFleet) steer() {
	pick(f.world,
		func() {
			pick(f.world, f.XRs...).Annotations = object{pinKey: pick(f.world, f.someEdition(), f.someEdition(), "v1")}
		},
		func() { f.SetOnRevision(f.Latest, "true", "metadata", "labels", prefix+"paused") },
		func() { f.rollout["expedite"] = f.someEdition() },
		func() { f.rollout["paused"] = true },
		func() { f.rollout["exclude"] = object{"names": list{"xr-0"}} },
		func() { f.rollout = nil },
	)()
	f.publish(f.versions[len(f.versions)-1], f.contents[len(f.contents)-1])
	if f.rollout == nil {
		f.chooseRollout()
	}
}

// tamper edits the input, and loses an XR's old revision or its records.
func (f *editedFleet) tamper() {
	x, old := pick(f.world, f.XRs...), f.Latest
	if f.edit(); f.chance(50) && !slices.ContainsFunc(f.XRs, func(x *simulated.XR) bool {
		return x.Machinery["compositionUpdatePolicy"] != nil
	}) {
		delete(f.Revisions, old)
		return
	}
	for key, r := range x.Resources {
		x.Resources[key], _ = wire.With(r, "", "metadata", "annotations", prefix+"edition")
	}
}
