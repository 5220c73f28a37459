package v3

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	"github.com/function-versioned/function-versioned/versions/internal/successor"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// triggers says, for each change, what a request must hold for that change to matter.
var triggers = map[string]*regexp.Regexp{
	"depends-on":             regexp.MustCompile(`"dependsOn"`),
	"append":                 regexp.MustCompile(`"Append"`),
	"empty-lists":            regexp.MustCompile(`(?s)(AppendArray|appendSlice).*\[\]|\[\].*(AppendArray|appendSlice)`),
	"mixed-arithmetic":       regexp.MustCompile(`"(expression|condition)": *"[^"]*[-+*/]`),
	"optional-comparison":    regexp.MustCompile(`"(expression|condition)": *"[^"]*(\?|optional)[^"]*(==|!=| in )`),
	"observed-ready":         regexp.MustCompile(`"(expression|condition)": *"[^"]*observed`),
	"map-functions":          regexp.MustCompile(`\.merge\(|\(\w+, \w+, `),
	"held-back-base":         regexp.MustCompile(`"Required"|"dependsOn"|READY_FALSE`),
	"named-before-anonymous": regexp.MustCompile(`crossplane.io/digest`),
	"shared-object":          regexp.MustCompile(`"metadata[."]`),
	"kept-secret":            regexp.MustCompile(`-connection-secret`),
}

// generatedRequests returns requests from every generator. Most are what v2 meets over several reconciles.
func generatedRequests(t *testing.T) []*fnv1.RunFunctionRequest {
	t.Helper()
	var requests []*fnv1.RunFunctionRequest
	play := func(v dispatch.Version, history func(uint64) versiontest.History, count int) {
		for seed := range uint64(count) {
			played, err := history(seed).Play(t.Context(), v.Function)
			if err != nil {
				t.Fatal(err)
			}
			requests = append(requests, played...)
		}
	}
	old := v2.New(time.Minute)
	play(old, versiontest.FeatureHistory, 100)
	play(old, versiontest.RenameHistory, 60)
	play(old, versiontest.ConflictHistory, 100)
	play(old, versiontest.ExpressionHistory, versiontest.Expressions())
	play(New(time.Minute), versiontest.OrderHistory, 80)
	for seed := range uint64(500) {
		requests = append(requests, versiontest.Random(seed))
	}
	return requests
}

// If v2 and v3 answer differently, then v2 with only the changes that the request can trigger must give v3's answer.
// No difference may lose a resource.
func TestEveryDifferenceFromV2IsANamedChange(t *testing.T) {
	variants := map[string]dispatch.Version{}
	answer := func(req *fnv1.RunFunctionRequest, names []string) *fnv1.RunFunctionResponse {
		key := strings.Join(names, " ")
		if _, ok := variants[key]; !ok {
			d := definition()
			d.Changes = slices.DeleteFunc(d.Changes, func(c successor.Change) bool { return !slices.Contains(names, c.Name) })
			variants[key] = d.New(time.Minute)
		}
		return versiontest.Frozen(versiontest.Run(t, variants[key], req))
	}
	before, after := v2.New(time.Minute), New(time.Minute)
	requests, causes := generatedRequests(t), map[string]int{}
	for _, req := range requests {
		want := versiontest.Frozen(versiontest.Run(t, after, req))
		old := versiontest.Frozen(versiontest.Run(t, before, req))
		if proto.Equal(want, old) {
			continue
		}
		text, _ := protojson.Marshal(req)
		requireNoLoss(t, text, old, want)
		var triggered []string
		for _, c := range changes() {
			if triggers[c.Name].Match(text) {
				triggered = append(triggered, c.Name)
			}
		}
		if !proto.Equal(want, answer(req, triggered)) {
			t.Fatalf("the changes %q do not explain v3's answer to %s", triggered, text)
		}
		for i, name := range triggered {
			if !proto.Equal(want, answer(req, slices.Delete(slices.Clone(triggered), i, i+1))) {
				causes[name]++
			}
		}
	}
	t.Logf("of %d requests, these many depend on each change: %v", len(requests), causes)
	for _, c := range changes() {
		if causes[c.Name] == 0 {
			t.Errorf("no generated request shows the change %s", c.Name)
		}
	}
}

func requireNoLoss(t *testing.T, request []byte, before, after *fnv1.RunFunctionResponse) {
	t.Helper()
	// A Fatal result blocks a move. A condition that reads observed readiness gets a new value, which the trial judges.
	if response.IsFatal(before) || response.IsFatal(after) || bytes.Contains(request, []byte(".ready ==")) {
		return
	}
	for key := range before.GetDesired().GetResources() {
		if after.GetDesired().GetResources()[key] == nil {
			t.Fatalf("v3 drops %q from the answer to %s", key, request)
		}
	}
}
