package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/testutil/scripted"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

// A subject is something that is frozen: a logic version, or the dispatcher.
type subject struct {
	answer func(context.Context, scripted.Setting, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
	sets   map[string]generator
}

// A generator makes the requests of one set. It runs once, when the set is recorded, and may change after that.
type generator func(context.Context) ([]scripted.Call, error)

func subjects() map[string]subject {
	logicV1, logicV2, logicV3 := v1.New(time.Minute), v2.New(time.Minute), v3.New(time.Minute)
	return map[string]subject{
		"v1": {answerOf(logicV1), map[string]generator{
			"cases":   writtenCases("v1"),
			"corners": corners,
			"appends": histories(logicV1, versiontest.WideAppends, 60),
			"seeds":   randomRequests(2000),
			"edges":   histories(logicV1, versiontest.EdgeHistory, versiontest.Edges()),
			// v2 composes these XRs' resources, so v1 meets the annotations that it finds after a rollback.
			"renames": histories(logicV2, versiontest.RenameHistory, 100),
		}},
		"v2": {answerOf(logicV2), map[string]generator{
			"cases":       writtenCases("v2"),
			"corners":     corners,
			"appends":     histories(logicV2, versiontest.WideAppends, 60),
			"seeds":       randomRequests(2000),
			"features":    histories(logicV2, versiontest.FeatureHistory, 450),
			"renames":     histories(logicV2, versiontest.RenameHistory, 220),
			"edges":       histories(logicV2, versiontest.EdgeHistory, versiontest.Edges()),
			"conflicts":   histories(logicV2, versiontest.ConflictHistory, 400),
			"expressions": histories(logicV2, versiontest.ExpressionHistory, versiontest.Expressions()),
		}},
		"v3": {answerOf(logicV3), map[string]generator{
			"cases":       writtenCases("v3"),
			"corners":     corners,
			"appends":     histories(logicV3, versiontest.WideAppends, 60),
			"seeds":       randomRequests(500),
			"order":       histories(logicV3, versiontest.OrderHistory, 250),
			"features":    histories(logicV3, versiontest.FeatureHistory, 150),
			"renames":     histories(logicV3, versiontest.RenameHistory, 80),
			"edges":       histories(logicV3, versiontest.EdgeHistory, versiontest.Edges()),
			"conflicts":   histories(logicV3, versiontest.ConflictHistory, 100),
			"expressions": histories(logicV3, versiontest.ExpressionHistory, versiontest.Expressions()),
		}},
		"dispatcher": {scripted.Answer, map[string]generator{
			"choices":      scenarios(scripted.Choices, 120),
			"rollouts":     scenarios(scripted.Rollouts, 300),
			"trials":       scenarios(scripted.Trials, 250),
			"windows":      scenarios(scripted.Windows, 250),
			"requirements": scenarios(scripted.Requirements, 130),
			"editions":     seeded(scripted.Editions, 25),
			"mistakes":     scenarios(scripted.Mistakes, scripted.MistakeCount()),
		}},
	}
}

func answerOf(v dispatch.Version) func(context.Context, scripted.Setting, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return func(ctx context.Context, _ scripted.Setting, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		return v.Function.RunFunction(ctx, req)
	}
}

func writtenCases(version string) generator {
	return func(context.Context) ([]scripted.Call, error) {
		cases, err := versiontest.ReadCases("versions/" + version + "/testdata/cases")
		var calls []scripted.Call
		for _, c := range cases {
			calls = append(calls, scripted.Call{Name: c.Name, Request: c.Request()})
		}
		return calls, err
	}
}

func corners(context.Context) ([]scripted.Call, error) {
	var calls []scripted.Call
	for _, c := range versiontest.Corners() {
		calls = append(calls, scripted.Call{Name: c.Name, Request: c.Request()})
	}
	return calls, nil
}

func randomRequests(count uint64) generator {
	return func(context.Context) ([]scripted.Call, error) {
		var calls []scripted.Call
		for seed := range count {
			calls = append(calls, scripted.Call{Name: strconv.FormatUint(seed, 10), Request: versiontest.Random(seed)})
		}
		return calls, nil
	}
}

// histories lets a version reconcile count XRs several times each, and keeps every request that it got.
func histories(v dispatch.Version, history func(seed uint64) versiontest.History, count int) generator {
	return func(ctx context.Context) ([]scripted.Call, error) {
		var calls []scripted.Call
		for seed := range uint64(count) { //nolint:gosec // A count is never negative.
			requests, err := history(seed).Play(ctx, v.Function)
			if err != nil {
				return nil, err
			}
			for i, req := range requests {
				calls = append(calls, scripted.Call{Name: fmt.Sprintf("%d/%d", seed, i+1), Request: req})
			}
		}
		return calls, nil
	}
}

func scenarios(scenario scripted.Scenario, count int) generator { return seeded(scenario.Play, count) }

func seeded(play func(context.Context, uint64) ([]scripted.Call, error), count int) generator {
	return func(ctx context.Context) ([]scripted.Call, error) {
		var all []scripted.Call
		for seed := range uint64(count) { //nolint:gosec // A count is never negative.
			calls, err := play(ctx, seed)
			if err != nil {
				return nil, err
			}
			all = append(all, calls...)
		}
		return all, nil
	}
}
