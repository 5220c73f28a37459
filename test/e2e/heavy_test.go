//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/prometheus/procfs"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

// A heavyCall needs far more memory than a usual one.
type heavyCall struct {
	req *fnv1.RunFunctionRequest
	// fatal is a pattern for the Fatal result that it must get, or empty if it must succeed.
	fatal string
}

// TestSoakWithHeavyCalls keeps the server full of calls that are huge, cold or cancelled. Its memory must stay within the
// documented bound, and small calls must go on being answered.
func TestSoakWithHeavyCalls(t *testing.T) {
	const heavyClients, mostMiB = 48, 400
	r, calls := startReplica(t), heavyCalls(t)
	names := slices.Sorted(maps.Keys(calls))
	ctx, cancel := context.WithTimeout(t.Context(), *soakLength)
	defer cancel()

	var clients sync.WaitGroup
	var mu sync.Mutex
	answered := map[string]int{}
	for seed := range uint64(heavyClients) {
		clients.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 0)); ctx.Err() == nil; {
				name := names[random.IntN(len(names))]
				if calls[name].send(ctx, t, r, name, random) {
					mu.Lock()
					answered[name]++
					mu.Unlock()
				}
			}
		})
	}
	var waits []float64
	for id := 0; ctx.Err() == nil; id++ {
		e, start := newExchange(t, "v2", id%40), time.Now()
		e.check(t, r)
		waits = append(waits, time.Since(start).Seconds())
		time.Sleep(soakPause)
	}
	clients.Wait()

	peak := r.peakMiB(t)
	t.Logf("peak resident memory: %.0f MiB; heavy calls answered: %v", peak, answered)
	t.Logf("%d small calls took %.3f s at the median, and %.3f s at most", len(waits), median(waits), slices.Max(waits))
	if peak > mostMiB {
		t.Errorf("the server took %.0f MiB, want at most %d", peak, mostMiB)
	}
	for _, queue := range []string{"small", "large", "growth", "alone"} {
		eventually(t, "the queue "+queue+" to empty", func() error {
			if n := r.gauge(t, `function_versioned_admission_waiting_calls\{queue="`+queue+`"\}`); n > 0 {
				return fmt.Errorf("%.0f calls are waiting", n)
			}
			return nil
		})
	}
	if n := r.gauge(t, `function_versioned_admission_wait_seconds_count\{queue="small"\}`); n > float64(heavyClients) {
		t.Errorf("small calls had to wait for memory %.0f times", n)
	}
}

// send reports whether the call was answered. It cancels some calls, and gives others an input that is not in the cache.
func (c heavyCall) send(ctx context.Context, t *testing.T, r replica, name string, random *rand.Rand) bool {
	t.Helper()
	req := wire.ShallowCopy(c.req)
	if random.IntN(2) == 0 {
		req.Input, _ = wire.With(req.GetInput(), fmt.Sprint(1+random.IntN(1e6), "s"), "ttl")
	}
	if random.IntN(4) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(random.IntN(300))*time.Millisecond)
		defer cancel()
	}
	rsp, err := r.RunFunction(ctx, req)
	if deadline, _ := ctx.Deadline(); time.Until(deadline) < 10*time.Millisecond {
		return false
	}
	fatal := versiontest.Fatal(rsp)
	if err != nil || !regexp.MustCompile(c.fatal).MatchString(fatal) || (fatal == "") != (c.fatal == "") {
		t.Errorf("%s: got the error %v and the Fatal result %.600q, want %q", name, err, fatal, c.fatal)
	}
	return true
}

func heavyCalls(t *testing.T) map[string]heavyCall {
	t.Helper()
	type fields = map[string]any
	pack := func(o fields) *structpb.Struct {
		s, err := wire.Pack(o)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	// request has one template, and an observed resource for each item of a loop named l.
	request := func(spec, template fields) *fnv1.RunFunctionRequest {
		whole := fields{"name": "l", "base": fields{"apiVersion": testAPI, "kind": "Part"}}
		maps.Copy(whole, template)
		req := &fnv1.RunFunctionRequest{
			Input: pack(fields{"logicVersion": "v2", "resources": []any{whole}}),
			Observed: &fnv1.State{
				Composite: &fnv1.Resource{Resource: pack(fields{"apiVersion": testAPI, "kind": "App", "spec": spec})},
				Resources: map[string]*fnv1.Resource{},
			},
		}
		if template["connectionDetails"] != nil {
			for i := range 1000 {
				req.Observed.Resources["l-"+strconv.Itoa(i)] = &fnv1.Resource{}
			}
		}
		return req
	}
	// An object with one short key is the largest thing in memory for its size on the wire.
	tinyObjects := func(n int) []any {
		return listOf(n, func(int) any { return fields{"a": fields{"b": fields{"c": nil}}} })
	}
	loop := fields{"expression": "lists.range(1000)"}
	copies := func(n int) []any {
		return listOf(n, func(i int) any { return fields{"fromFieldPath": "spec.a", "toFieldPath": fmt.Sprint("spec.a", i)} })
	}
	usual := versiontest.Workload(400)
	usual.Input = pack(usual.GetInput().AsMap())
	earlier := request(nil, nil)
	earlier.Desired = &fnv1.State{Resources: map[string]*fnv1.Resource{}}
	for i := range 100_000 {
		earlier.Desired.Resources[strconv.Itoa(i)] = &fnv1.Resource{}
	}
	badRollout := request(nil, fields{"patches": listOf(200_000, func(int) any { return fields{} })})
	badRollout.Input, _ = wire.With(badRollout.GetInput(), tinyObjects(20_000), "rollout", "waves")
	return map[string]heavyCall{
		"dense mistakes":         {badRollout, "invalid input"},
		"many resources":         {usual, ""},
		"many earlier resources": {earlier, "4 MiB"},
		"long text":              {request(nil, fields{"base": fields{"kind": "Part", "text": strings.Repeat("x", 3*mebibyte)}}), ""},
		"many expressions": {request(fields{"size": 1.0}, fields{"patches": listOf(1000, func(i int) any {
			return fields{"type": "FromExpression", "expression": fmt.Sprint("xr.spec.size + ", i), "toFieldPath": "spec.a"}
		})}), ""},
		"dense input": {request(nil, fields{"base": fields{"kind": "Part", "a": tinyObjects(30_000)}}), ""},
		"dense XR":    {request(fields{"a": tinyObjects(100_000)}, fields{"patches": copies(8)}), "more memory"},
		"long names":  {request(nil, fields{"name": strings.Repeat("l", mebibyte), "forEach": loop}), "4 MiB"},
		"many details": {request(nil, fields{"forEach": loop, "connectionDetails": listOf(2500, func(i int) any {
			return fields{"name": fmt.Sprint("$(key)-", i), "value": ""}
		})}), "4 MiB"},
		"deep paths": {request(fields{"a": 1.0}, fields{"forEach": loop, "patches": listOf(100, func(i int) any {
			return fields{"fromFieldPath": "spec.a", "toFieldPath": fmt.Sprint("k", i, strings.Repeat(".a", 99))}
		})}), "more memory|16 MiB of values"}, // Which limit comes first depends on the other calls.
	}
}

func listOf(n int, item func(i int) any) []any {
	items := make([]any, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func (p *process) peakMiB(t *testing.T) float64 {
	t.Helper()
	process, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	status, err := process.NewStatus()
	if err != nil {
		t.Fatal(err)
	}
	return float64(status.VmHWM) / mebibyte
}
