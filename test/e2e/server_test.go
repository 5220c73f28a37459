//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/testing/protocmp"
)

func TestSIGTERMFinishesCallsInFlight(t *testing.T) {
	r := startReplica(t)
	req := newRequest(t, diskInput(t, "", "logicVersion: v2"), "shop", map[string]any{"size": 20})

	// A call is in flight once the server has read its headers. An answer to a later call on the same connection proves
	// that it has.
	call, err := r.conn.NewStream(t.Context(), &grpc.StreamDesc{}, fnv1.FunctionRunnerService_RunFunction_FullMethodName)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.RunFunction(t.Context(), req); err != nil {
		t.Fatal(err)
	}

	if err := r.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	eventually(t, "new connections to be refused", func() error {
		if reach(r.address) == nil {
			return errors.New("one was accepted")
		}
		return nil
	})

	rsp := &fnv1.RunFunctionResponse{}
	if err := errors.Join(call.SendMsg(req), call.RecvMsg(rsp)); err != nil || outcome(rsp) != disk["v2"] {
		t.Errorf("the call in flight: error %v, answer %v", err, rsp)
	}
	if err := r.wait(); err != nil {
		t.Errorf("want exit status 0, got %v", err)
	}
}

// The replicas are in different time zones, and are called for the XRs in opposite orders.
func TestReplicasDecideAlike(t *testing.T) {
	input := diskInput(t, "", `logicVersion: v2
rollout:
  from: v1
  exclude: {names: [app-7]}
  waves: [{name: half, percent: 50}, {name: later, percent: 80, notBefore: "2999-01-01T00:00:00Z"}]
  window: {fromFieldPaths: [spec.maintenance], duration: 3h}`)
	windows := []map[string]any{windowAt(time.Now().Add(-time.Hour)), windowAt(time.Now().Add(6 * time.Hour)), {"timeOfDay": "noon"}}
	requests := make([]*fnv1.RunFunctionRequest, 300)
	for i := range requests {
		requests[i] = newRequest(t, input, fmt.Sprint("app-", i), map[string]any{"size": 20, "maintenance": windows[i%len(windows)]})
	}
	ask := func(r replica, i int) *fnv1.RunFunctionResponse {
		rsp, err := r.RunFunction(t.Context(), requests[i])
		if err != nil {
			t.Fatal(err)
		}
		return rsp
	}

	east, west := startReplica(t, "TZ=Pacific/Auckland"), startReplica(t, "TZ=America/Los_Angeles")
	answers := make([]*fnv1.RunFunctionResponse, len(requests))
	for i := range requests {
		answers[i] = ask(east, i)
	}
	// A record has the time of the move, and the replicas are called one after the other.
	since := regexp.MustCompile(`"since":"[^"]*Z"`)
	atAnyTime := cmp.Comparer(func(a, b string) bool { return since.ReplaceAllString(a, "") == since.ReplaceAllString(b, "") })
	reasons := map[string]int{}
	for i, answer := range slices.Backward(answers) {
		if diff := cmp.Diff(answer, ask(west, i), protocmp.Transform(), atAnyTime); diff != "" {
			t.Fatalf("app-%d: -east +west:\n%s", i, diff)
		}
		for _, c := range answer.GetConditions() {
			reasons[c.GetReason()]++
		}
	}
	for _, reason := range []string{"RolledOut", "Excluded", "AwaitingWave", "AwaitingWindow"} {
		if reasons[reason] == 0 {
			t.Errorf("no XR was %s, so the test shows too little: %v", reason, reasons)
		}
	}
}
