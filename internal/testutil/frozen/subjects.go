package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
	v4 "github.com/function-versioned/function-versioned/versions/v4"
)

// A subject is a logic version, with the sets of requests that are recorded for it.
type subject struct {
	function dispatch.Function
	sets     map[string]generator
}

type namedRequest struct {
	Name    string
	Request *fnv1.RunFunctionRequest
}

// A generator makes the requests of one set. It runs once, when the set is recorded, and may change after that.
type generator func(context.Context) ([]namedRequest, error)

func subjects() map[string]subject {
	logicV1, logicV2 := v1.New(time.Minute), v2.New(time.Minute)
	return map[string]subject{
		"v1": {logicV1.Function, map[string]generator{
			"cases":   writtenCases("v1"),
			"corners": corners,
			"appends": histories(logicV1, versiontest.WideAppends, 60),
			"seeds":   randomRequests(2000),
			"edges":   histories(logicV1, versiontest.EdgeHistory, versiontest.Edges()),
			// v2 composes these XRs' resources, so v1 meets the annotations that it finds after a rollback.
			"renames": histories(logicV2, versiontest.RenameHistory, 100),
		}},
		"v2": {logicV2.Function, map[string]generator{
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
		"v3": laterSubject(v3.New(time.Minute)),
		"v4": laterSubject(v4.New(time.Minute)),
	}
}

// laterSubject has the sets of every version from v3 on.
func laterSubject(v dispatch.Version) subject {
	return subject{v.Function, map[string]generator{
		"cases":       writtenCases(v.Name),
		"corners":     corners,
		"appends":     histories(v, versiontest.WideAppends, 60),
		"seeds":       randomRequests(500),
		"order":       histories(v, versiontest.OrderHistory, 250),
		"features":    histories(v, versiontest.FeatureHistory, 150),
		"renames":     histories(v, versiontest.RenameHistory, 80),
		"edges":       histories(v, versiontest.EdgeHistory, versiontest.Edges()),
		"conflicts":   histories(v, versiontest.ConflictHistory, 100),
		"expressions": histories(v, versiontest.ExpressionHistory, versiontest.Expressions()),
	}}
}

func writtenCases(version string) generator {
	return func(context.Context) ([]namedRequest, error) {
		cases, err := versiontest.ReadCases("versions/" + version + "/testdata/cases")
		var calls []namedRequest
		for _, c := range cases {
			calls = append(calls, namedRequest{Name: c.Name, Request: c.Request()})
		}
		return calls, err
	}
}

func corners(context.Context) ([]namedRequest, error) {
	var calls []namedRequest
	for _, c := range versiontest.Corners() {
		calls = append(calls, namedRequest{Name: c.Name, Request: c.Request()})
	}
	return calls, nil
}

func randomRequests(count uint64) generator {
	return func(context.Context) ([]namedRequest, error) {
		var calls []namedRequest
		for seed := range count {
			calls = append(calls, namedRequest{Name: strconv.FormatUint(seed, 10), Request: versiontest.Random(seed)})
		}
		return calls, nil
	}
}

// histories lets a version reconcile count XRs several times each, and keeps every request that it got.
func histories(v dispatch.Version, history func(seed uint64) versiontest.History, count int) generator {
	return func(ctx context.Context) ([]namedRequest, error) {
		var calls []namedRequest
		for seed := range uint64(count) { //nolint:gosec // A count is never negative.
			requests, err := history(seed).Play(ctx, v.Function)
			if err != nil {
				return nil, err
			}
			for i, req := range requests {
				calls = append(calls, namedRequest{Name: fmt.Sprintf("%d/%d", seed, i+1), Request: req})
			}
		}
		return calls, nil
	}
}
