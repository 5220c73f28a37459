package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/client"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// TestPipelines holds a step of kind Pipeline to the same rules. To them it is one step, and each of its editions is a pipeline
// of other Functions: a version is the name of a Function, and every other edit adds a step or removes it.
func TestPipelines(t *testing.T) {
	from, count := *first, max(*seeds/2, 1)
	if *onlySeed != 0 {
		from, count = *onlySeed, 1
	}
	for seed := from; seed < from+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, seed)
			w.usePipelines()
			if pipelineTeam(w); *onlySeed != 0 {
				fmt.Fprintln(t.Output(), strings.Join(w.diary, "\n"))
			}
			report(t, w)
		})
	}
}

// pipelineTeam is busyTeam, less what has no meaning for a whole pipeline.
func pipelineTeam(w *world) {
	good, bad := (*world).goodEdit, (*world).badEditOfPipeline
	events := []event{good, good, bad, (*world).revert}
	for range 3 {
		events = append(events, pick[event](w, bad, (*world).reshape, (*world).outage, (*world).hotfix, (*world).fallIll, (*world).comeOrGo,
			(*world).resize, (*world).toggleRollout, (*world).approve, (*world).withdraw, (*world).freeze, (*world).pause, (*world).pinOrUnpin))
	}
	w.next.policy.hasWindow, w.next.policy.rollBackAfter = w.chance(0.4), pick(w, 0, 0, 2*time.Minute)
	w.setUp(w.anyWaves(), mainStep)
	w.next.steps[0].isNamed = false
	w.populate()
	w.wait(2 * soak)
	w.failsToApply = pick(w, 0, 0, 0, 0.02)
	pace := pick(w, soak/2, soak, 2*soak)
	for i := 0; i < 16 && w.breach == nil; i++ {
		pick(w, events...)(w)
		w.wait(time.Second + time.Duration(w.dice.Int64N(int64(2*pace))))
	}
	if w.breach == nil {
		w.fix()
	}
}

// badEditOfPipeline makes no step Fatal. Crossplane runs the new steps first, so no later step could hold that back.
func (w *world) badEditOfPipeline() {
	w.editStep(w.anyStep(), func(e *edition) {
		if e.harm, e.harmsLarge = pick(w, rejected, late, flapping, stalled, invalid), w.chance(0.5); e.harm == stalled {
			w.queues++
			e.queues = w.queues
		}
	})
	w.release("a bad edit")
}

// usePipelines installs the Functions. Each one's endpoint is its name.
func (w *world) usePipelines() {
	w.hasPipelines = true
	for _, name := range []string{"v1", "v2", "ready", "idle"} {
		w.Others = append(w.Others, pack(object{
			"apiVersion": "pkg.crossplane.io/v1", "kind": "FunctionRevision", "spec": object{"desiredState": "Active"},
			"metadata": object{"name": name, "labels": object{"pkg.crossplane.io/package": name}}, "status": object{"endpoint": name},
		}))
	}
	ours := w.Function
	w.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		if function := wire.Read(req.GetInput()).At("logicVersion").Text(); function != "" {
			return functions{}.Call(ctx, function, function, req)
		}
		return ours.RunFunction(client.WithPeers(ctx, functions{}), req)
	})
}

// functions are the other Functions of the cluster. An input's logicVersion says which of them it is for.
type functions struct{}

func (functions) Check() error { return nil }

func (functions) Call(ctx context.Context, _, endpoint string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	const ttl = 1000 * time.Hour
	switch {
	case !wire.Read(req.GetInput()).At("logicVersion").Is(endpoint):
		return nil, errors.New("the input is for another Function")
	case endpoint == "idle":
		return response.To(req, ttl), nil
	case endpoint != "ready":
		return logic{endpoint, ttl}.RunPacked(ctx, req)
	}
	rsp := response.To(req, ttl)
	rsp.Desired = &fnv1.State{Composite: req.GetDesired().GetComposite(), Resources: maps.Clone(req.GetDesired().GetResources())}
	for key, r := range rsp.GetDesired().GetResources() {
		if wire.Read(req.GetObserved().GetResources()[key].GetResource()).Condition("Ready").At("status").Is("True") {
			rsp.Desired.Resources[key] = &fnv1.Resource{Resource: r.GetResource(), Ready: fnv1.Ready_READY_TRUE}
		}
	}
	return rsp, nil
}

// stepsOf returns the pipeline that is an edition. A nil rollout is none.
func (w *world) stepsOf(e edition, rollout object) []simulated.Step {
	var steps []simulated.Step
	add := func(function string, input object) {
		encoded, err := structpb.NewStruct(input)
		w.must(err)
		steps = append(steps, simulated.Step{Name: function, Function: function, Input: encoded})
	}
	if e.number%2 == 1 {
		add("idle", object{"logicVersion": "idle"})
	}
	add(e.version, e.input())
	add("ready", object{"logicVersion": "ready"})
	last := object{"apiVersion": "versioned.fn.crossplane.io/v1beta1", "kind": "Pipeline"}
	if rollout != nil {
		last["rollout"] = rollout
	}
	add("function-versioned", last)
	return steps
}

func (w *world) wholePipeline(c composition) []simulated.Step {
	if s := c.steps[0]; s.hasRollout {
		return w.stepsOf(s.edition, w.rollout(c.policy, s.step))
	}
	return w.stepsOf(c.steps[0].edition, nil)
}

// nameOfPipeline tries an edition in a cluster of its own, and reads its name there.
func (w *world) nameOfPipeline(e edition) string {
	c := simulated.NewCluster(w.Now)
	c.Function = w.Function
	c.Apply(w.stepsOf(e, object{})...)
	x := c.Add(&simulated.XR{Name: "trial", Namespace: "shop"})
	w.must(c.Reconcile(context.Background(), x))
	return editionName.FindString(x.Conditions["LogicVersion"].Message)
}
