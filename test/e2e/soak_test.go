//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"
)

var soakLength = flag.Duration("soak", 20*time.Second, "how long TestSoak calls the function")

const (
	soakClients = 4
	soakPause   = 10 * time.Millisecond // Between one client's calls.
	soakSecret  = "correct-horse-battery-staple"
	mebibyte    = 1 << 20
)

// An exchange is a request and the outcome that it must have.
type exchange struct {
	req  *fnv1.RunFunctionRequest
	want string
	code codes.Code
}

// TestSoak mixes versions, rollouts, inputs that are never seen again, bad
// requests and abandoned calls. Each answer is checked, and memory must level off.
func TestSoak(t *testing.T) {
	r := startReplica(t)
	fillCaches(t, r)

	ctx, cancel := context.WithTimeout(t.Context(), *soakLength)
	defer cancel()
	var samples [4][]float64 // Resident memory in each quarter of the soak.
	t.Run("Clients", func(t *testing.T) {
		var clients sync.WaitGroup
		for seed := range uint64(soakClients) {
			clients.Go(func() { t.Run(fmt.Sprint(seed), func(t *testing.T) { keepCalling(ctx, t, r, seed) }) })
		}
		for i := range 40 {
			time.Sleep(*soakLength / 40)
			samples[i/10] = append(samples[i/10], r.gauge(t, "process_resident_memory_bytes")/mebibyte)
		}
		clients.Wait()
	})

	t.Logf("median resident MiB by quarter: %.0f, %.0f, %.0f, %.0f",
		median(samples[0]), median(samples[1]), median(samples[2]), median(samples[3]))
	if early, late := slices.Max(slices.Concat(samples[0], samples[1])), median(samples[3]); late > 1.1*early+16 {
		t.Errorf("resident memory grew from at most %.0f MiB to %.0f MiB", early, late)
	}
	eventually(t, "the calls' goroutines to end", func() error {
		if n := r.gauge(t, "go_goroutines"); n > float64(50+runtime.NumCPU()) {
			return fmt.Errorf("%.0f are left", n)
		}
		return nil
	})
	if strings.Contains(r.output(t), soakSecret) {
		t.Error("a secret was logged")
	}
}

// fillCaches sends more input than the caches hold, so that later growth is a leak.
func fillCaches(t *testing.T, r replica) {
	t.Helper()
	for i := range 1200 {
		e := newExchange(t, "v"+strconv.Itoa(1+i%2), i)
		e.req.GetInput().GetFields()["resources"].GetListValue().GetValues()[0].GetStructValue().GetFields()["base"].
			GetStructValue().GetFields()["padding"] = structpb.NewStringValue(strconv.Itoa(i) + strings.Repeat("x", mebibyte/8))
		e.check(t, r)
	}
}

func keepCalling(ctx context.Context, t *testing.T, r replica, seed uint64) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	kinds := []string{
		"v1", "v2", "v1", "v2", "moves", "waits",
		"unknown version", "unknown field", "bad patch", "no input", "bad bytes", "abandoned",
	}
	calls := 0
	for ; ctx.Err() == nil; calls++ {
		// Half of the inputs recur, and half are new.
		id := random.IntN(20)
		if random.IntN(2) == 0 {
			id = random.Int()
		}
		kind := kinds[random.IntN(len(kinds))]
		if e := newExchange(t, kind, id); kind == "abandoned" {
			brief, cancel := context.WithTimeout(ctx, time.Duration(random.IntN(500))*time.Microsecond)
			_, _ = r.RunFunction(brief, e.req)
			cancel()
		} else {
			e.check(t, r)
		}
		time.Sleep(soakPause)
	}
	t.Logf("%d calls", calls)
}

func newExchange(t *testing.T, kind string, id int) exchange {
	t.Helper()
	mark, size := strconv.Itoa(id), 1+id%500
	v1, v2 := fmt.Sprintf("%s %%!d(float64=%d)Gi", mark, size), fmt.Sprintf("%s %dGi", mark, size)
	c := map[string]struct{ rest, want string }{
		"v1":              {"logicVersion: v1", v1},
		"v2":              {"logicVersion: v2", v2},
		"abandoned":       {"logicVersion: v2", v2},
		"moves":           {"logicVersion: v2\nrollout: {from: v1}", v2},
		"waits":           {"logicVersion: v2\nrollout: {from: v1, paused: true}", v1},
		"unknown version": {"logicVersion: v" + mark + "x", "Fatal"},
		"unknown field":   {"logicVersion: v2\nresource" + mark + ": []", "Fatal"},
		"bad patch":       {"  - {fromFieldPath: spec, toFieldPath: spec.n, transforms: [{type: math, math: {multiply: 2}}]}", "Fatal"},
		"no input":        {"", "Fatal"},
		"bad bytes":       {"", ""},
	}[kind]

	e := exchange{req: newRequest(t, diskInput(t, mark, c.rest), "app-"+mark, map[string]any{"size": size}), want: c.want}
	e.req.Observed.Resources["db"].ConnectionDetails = map[string][]byte{"password": []byte(soakSecret)}
	switch kind {
	case "no input":
		e.req.Input = nil
	case "bad bytes":
		e.req.GetInput().ProtoReflect().SetUnknown([]byte{0x0a, 0x7f}) // A field that is longer than its message.
		e.code = codes.Internal
	}
	return e
}

func (e exchange) check(t *testing.T, r replica) {
	t.Helper()
	rsp, err := r.RunFunction(t.Context(), e.req)
	if status.Code(err) != e.code || outcome(rsp) != e.want {
		t.Fatalf("%s: want %q and %v, got %q and error %v, with results %v",
			e.req.GetMeta().GetTag(), e.want, e.code, outcome(rsp), err, rsp.GetResults())
	}
}

func (r replica) gauge(t *testing.T, name string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindStringSubmatch(r.scrape(t))
	if match == nil {
		t.Fatalf("the metrics lack %s", name)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
