// Package changetest has the tests that the named changes of any version must pass.
package changetest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

// Requests returns requests from every generator. Most are what the version meets over several reconciles.
func Requests(t *testing.T, v dispatch.Version) []*fnv1.RunFunctionRequest {
	t.Helper()
	requests := slices.Concat(
		Play(t, v, versiontest.FeatureHistory, 100), Play(t, v, versiontest.RenameHistory, 60), Play(t, v, versiontest.ConflictHistory, 100),
		Play(t, v, versiontest.ExpressionHistory, versiontest.Expressions()))
	for seed := range uint64(500) {
		requests = append(requests, versiontest.Random(seed))
	}
	return requests
}

// Play returns the requests that a version gets in some histories.
func Play(t *testing.T, v dispatch.Version, history func(seed uint64) versiontest.History, count int) []*fnv1.RunFunctionRequest {
	t.Helper()
	var requests []*fnv1.RunFunctionRequest
	for seed := range uint64(count) { //nolint:gosec // A count is never negative.
		played, err := history(seed).Play(t.Context(), v.Function)
		if err != nil {
			t.Fatal(err)
		}
		requests = append(requests, played...)
	}
	return requests
}

// Differences describes how a version may differ from its predecessor.
type Differences struct {
	Version dispatch.Version
	// With returns the predecessor with only the named changes.
	With func(names []string) dispatch.Version
	// Triggers has, for each change, a pattern that a request's JSON must match for that change to matter.
	Triggers map[string]string
	// MayLoseResources matches the requests for which the version may leave out a resource that exists. It may be nil.
	MayLoseResources *regexp.Regexp
}

// Check requires that the predecessor, with only the changes that a request can trigger, gives the version's answer. Each change must
// matter to some request, and no difference may lose a resource.
func (d Differences) Check(t *testing.T, requests []*fnv1.RunFunctionRequest) {
	t.Helper()
	var all []string
	triggers, causes, answer := map[string]*regexp.Regexp{}, map[string]int{}, d.answerer(t)
	for _, c := range d.Version.Changes {
		all, triggers[c.Name] = append(all, c.Name), regexp.MustCompile(d.Triggers[c.Name])
	}
	for _, req := range requests {
		old, want := answer(req, nil), answer(req, all)
		if proto.Equal(want, old) {
			continue
		}
		text, _ := protojson.Marshal(req)
		// A Fatal result blocks a move.
		if !response.IsFatal(want) && !response.IsFatal(old) && (d.MayLoseResources == nil || !d.MayLoseResources.Match(text)) {
			requireNoLoss(t, req, old, want)
		}
		triggered := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !triggers[name].Match(text) })
		if !proto.Equal(want, answer(req, triggered)) {
			t.Fatalf("the changes %q do not explain the answer to %s", triggered, text)
		}
		for i, name := range triggered {
			if !proto.Equal(want, answer(req, slices.Delete(slices.Clone(triggered), i, i+1))) {
				causes[name]++
			}
		}
	}
	t.Logf("of %d requests, these many depend on each change: %v", len(requests), causes)
	for _, name := range all {
		if causes[name] == 0 || d.Triggers[name] == "" {
			t.Errorf("the change %s needs a trigger, and a request that shows it", name)
		}
	}
}

// answerer returns a function that gives the answer of the predecessor with only the named changes.
func (d Differences) answerer(t *testing.T) func(*fnv1.RunFunctionRequest, []string) *fnv1.RunFunctionResponse {
	t.Helper()
	variants := map[string]dispatch.Version{}
	return func(req *fnv1.RunFunctionRequest, names []string) *fnv1.RunFunctionResponse {
		key := strings.Join(names, " ")
		if _, ok := variants[key]; !ok {
			variants[key] = d.With(names)
		}
		return versiontest.Frozen(versiontest.Run(t, variants[key], req))
	}
}

func requireNoLoss(t *testing.T, req *fnv1.RunFunctionRequest, before, after *fnv1.RunFunctionResponse) {
	t.Helper()
	for key := range before.GetDesired().GetResources() {
		if after.GetDesired().GetResources()[key] == nil && req.GetObserved().GetResources()[key] != nil {
			t.Fatalf("%q is dropped from the answer to %v", key, req)
		}
	}
}

// Warnings returns the names of the changes that lint would warn an older version's input of.
func Warnings(t *testing.T, v dispatch.Version, input string, around inputcheck.Surroundings) []string {
	t.Helper()
	finder, ok := v.Function.(inputcheck.Successor)
	if !ok {
		t.Fatalf("%s cannot find old behaviours", v.Name)
	}
	var names []string
	for _, p := range finder.FindOldBehaviours(versiontest.Parse(t, "input: {"+input+"}").Input, around) {
		if names = append(names, p.Kind); !strings.HasSuffix(p.Message, v.Name+" differs ("+p.Kind+")") {
			t.Errorf("this warning does not name its change: %s", p)
		}
	}
	return names
}
