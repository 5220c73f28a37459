package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

type object = map[string]any

// comparePipeline prints the rows for a step of kind Pipeline, after one step of function-patch-and-transform.
func (c measureCommand) comparePipeline(ctx context.Context, resources int) error {
	req := versiontest.Workload(resources)
	return program{"function-patch-and-transform", []string{c.Incumbent}, req}.serve(ctx,
		func(_ int, incumbent *grpc.ClientConn, composed *fnv1.RunFunctionResponse) error {
			xr := newPipelineXR(req, composed, incumbent.Target())
			for _, state := range []struct {
				title, revision string
				reason          rollout.Reason
			}{{"on the target", "first", rollout.RolledOut}, {"waiting", "edited", rollout.AwaitingWindow}} {
				p := program{"`kind: Pipeline`, " + state.title, []string{c.Function, "--metrics-address="}, versiontest.Workload(1)}
				answer, err := xr.settle(ctx, &p, state.revision, state.reason)
				if err == nil {
					err = c.printRows(ctx, resources, []program{p}, answer)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
}

// A pipelineXR is an XR as Crossplane 2.4 sends it to the last step.
type pipelineXR struct {
	request *fnv1.RunFunctionRequest
	cluster []*structpb.Struct
	core    simulated.Core
}

func newPipelineXR(first *fnv1.RunFunctionRequest, composed *fnv1.RunFunctionResponse, endpoint string) *pipelineXR {
	shut := object{"timeOfDay": time.Now().UTC().Add(12 * time.Hour).Format("15:04"), "duration": "1h"}
	input := object{"apiVersion": v1beta1.APIVersion, "kind": v1beta1.KindPipeline, "rollout": object{"window": shut}}
	x := &pipelineXR{core: simulated.Cores()["Crossplane2.4"], request: &fnv1.RunFunctionRequest{
		Observed: first.GetObserved(), Desired: composed.GetDesired(), Context: composed.GetContext(), Input: versiontest.Struct(input),
	}}
	for _, name := range []string{"first", "edited"} {
		step := object{"step": name, "functionRef": object{"name": "patches"}, "input": wire.Read(first.GetInput()).DecodeObject()}
		x.cluster = append(x.cluster, versiontest.Struct(object{
			"apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositionRevision",
			"metadata": object{"name": name, "uid": name, "resourceVersion": "1", "labels": object{"crossplane.io/composition-name": "app"}},
			"spec":     object{"pipeline": []any{step, object{"step": "rollout", "functionRef": object{"name": "ours"}, "input": input}}},
		}))
	}
	x.cluster = append(x.cluster, versiontest.Struct(object{
		"apiVersion": "pkg.crossplane.io/v1", "kind": "FunctionRevision", "spec": object{"desiredState": "Active"},
		"metadata": object{"labels": object{"pkg.crossplane.io/package": "patches"}}, "status": object{"endpoint": endpoint},
	}))
	return x
}

// settle reconciles the XR on a revision until it is at rest. It gives p the last request, and returns the answer to that.
func (x *pipelineXR) settle(ctx context.Context, p *program, revision string, want rollout.Reason) (answer *fnv1.RunFunctionResponse, err error) {
	const reconciles = 3
	xr := x.request.GetObserved().GetComposite()
	refs := object{"compositionRef": object{"name": "app"}, "compositionRevisionRef": object{"name": revision}}
	if xr.Resource, err = wire.With(xr.GetResource(), refs, "spec", "crossplane"); err != nil {
		return nil, err
	}
	err = p.serve(ctx, func(_ int, conn *grpc.ClientConn, _ *fnv1.RunFunctionResponse) (err error) {
		call := dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			p.request = req
			return fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(ctx, req)
		})
		for i := 0; i < reconciles && err == nil; i++ {
			if answer, err = x.core.Run(ctx, call, x.request, x.cluster); err == nil {
				err = x.apply(answer)
			}
		}
		return err
	})
	if got := wire.Read(xr.GetResource()).Condition(record.ReasonCondition).At("reason").Text(); err == nil && got != string(want) {
		err = fmt.Errorf("the XR is %s, and not %s: %v", got, want, answer.GetResults())
	}
	return answer, err
}

// apply stores an answer's annotations and conditions.
func (x *pipelineXR) apply(answer *fnv1.RunFunctionResponse) error {
	var errs []error
	set := func(r *fnv1.Resource, value any, keys ...string) {
		var err error
		r.Resource, err = wire.With(r.GetResource(), value, keys...)
		errs = append(errs, err)
	}
	for key, desired := range answer.GetDesired().GetResources() {
		if live := x.request.GetObserved().GetResources()[key]; live != nil {
			set(live, wire.Read(desired.GetResource()).At("metadata", "annotations").Decode(), "metadata", "annotations")
		}
	}
	var conditions []any
	for _, c := range answer.GetConditions() {
		status := map[bool]string{true: "True", false: "False"}[c.GetStatus() == fnv1.Status_STATUS_CONDITION_TRUE]
		conditions = append(conditions, object{
			"type": c.GetType(), "status": status, "reason": c.GetReason(), "message": c.GetMessage(), "lastTransitionTime": "2026-03-04T05:06:07Z",
		})
	}
	set(x.request.GetObserved().GetComposite(), conditions, "status", "conditions")
	return errors.Join(errs...)
}
