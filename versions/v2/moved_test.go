package v2_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

type resources = map[string]*fnv1.Resource

// reconcile returns what exists once Crossplane has applied the answer, and the answer's Fatal result.
func reconcile(t *testing.T, v dispatch.Version, observed resources, input map[string]any) (resources, string) {
	t.Helper()
	req := versiontest.Case{Input: input}.Request()
	req.Observed.Resources = observed
	rsp := versiontest.Run(t, v, req)
	if fatal := versiontest.Fatal(rsp); fatal != "" {
		return observed, fatal
	}
	return rsp.GetDesired().GetResources(), ""
}

func idsByKey(rs resources) map[string]any {
	ids := map[string]any{}
	for key, r := range rs {
		ids[key] = r.GetResource().AsMap()["spec"].(map[string]any)["id"]
	}
	return ids
}

// An XR is created at any point of a history of moves. It then goes forwards or back
// one input at a time, or straight to any input that it has run before.
func TestMovesNeverDeleteAResource(t *testing.T) {
	const seeds, steps = 150, 20
	version := v2.New(time.Minute)
	for name, tc := range map[string]struct {
		reuse bool
		// mayBeFatal matches the Fatal results that the manual lists for such histories.
		mayBeFatal string
	}{
		"NewNames":    {mayBeFatal: "is the key of the resource|the loop has no such item"},
		"ReusedNames": {reuse: true, mayBeFatal: "is the key of the resource|the loop has no such item|both exist|each other's names"},
	} {
		t.Run(name, func(t *testing.T) {
			var fatals []string
			for seed := range uint64(seeds) {
				fatals = append(fatals, walk(t, version, seed, steps, tc.reuse)...)
			}
			allowed := regexp.MustCompile(tc.mayBeFatal)
			if i := slices.IndexFunc(fatals, func(fatal string) bool { return !allowed.MatchString(fatal) }); i >= 0 {
				t.Errorf("unexpected Fatal result: %s", fatals[i])
			}
			t.Logf("%d of %d steps were Fatal", len(fatals), seeds*steps)
			if len(fatals) > seeds*steps/10 {
				t.Error("so many Fatal results could hide deletions")
			}
		})
	}
}

// walk takes one XR through one history, and returns the Fatal results on the way.
func walk(t *testing.T, version dispatch.Version, seed uint64, steps int, reuse bool) (fatals []string) {
	t.Helper()
	const length = 8
	r := rand.New(rand.NewPCG(seed, 0))
	history, at := newHistory(r, length, reuse), r.IntN(length)
	existing, fatal := reconcile(t, version, nil, history[at].input())
	want, visited := idsByKey(existing), []int{at}
	if len(want) != len(history[at].ids()) {
		t.Fatalf("seed %d: a new XR gets %v from %+v: %s", seed, want, history[at], fatal)
	}
	for range steps {
		next := min(max(at+2*r.IntN(2)-1, 0), length-1)
		if r.IntN(4) == 0 {
			next = visited[r.IntN(len(visited))]
		}
		if existing, fatal = reconcile(t, version, existing, history[next].input()); fatal != "" {
			fatals = append(fatals, fmt.Sprintf("seed %d: %s", seed, fatal))
			continue
		}
		if diff := cmp.Diff(want, idsByKey(existing)); diff != "" {
			t.Fatalf("seed %d: after the inputs %v, going from\n%+v\nto\n%+v\nchanges the resources (-want +got):\n%s",
				seed, visited, history[at], history[next], diff)
		}
		again, fatal := reconcile(t, version, existing, history[next].input())
		if fatal != "" || !proto.Equal(&fnv1.State{Resources: existing}, &fnv1.State{Resources: again}) {
			t.Fatalf("seed %d: a second reconcile of %+v differs: %s\nfirst: %v\nsecond: %v", seed, history[next], fatal, existing, again)
		}
		at, visited = next, append(visited, next)
	}
	return fatals
}

func TestAliasesSurviveALaterStep(t *testing.T) {
	version := v2.New(time.Minute)
	for name, template := range map[string]string{
		"Patches":  "{name: main, patches: [{type: FromValue, value: {}, toFieldPath: metadata.annotations}]}",
		"Replaces": "{name: main, base: {kind: Thing}}",
	} {
		t.Run(name, func(t *testing.T) {
			c := versiontest.Parse(t, `
earlier: {main: {metadata: {annotations: &aliases {versioned.fn.crossplane.io/aliases: '["db"]'}}}}
want: {main.metadata.annotations: *aliases}
input: {resources: [`+template+`]}`)
			c.Check(t, versiontest.Run(t, version, c.Request()))
		})
	}
}

func TestAMoveIntoALoopThatIsSwitchedOff(t *testing.T) {
	const item = "{old-a: {metadata: {annotations: {versioned.fn.crossplane.io/loop: old}}}}"
	for name, tc := range map[string]struct {
		observed, spec, to, fatal string
	}{
		"Misspelt":     {"{old: {}}", "{zones: [a]}", "db-mian", "the loop has no such item"},
		"SourceNotSet": {"{old: {}}", "{}", "db-mian", "the loop has no such item"},
		"WholeLoop":    {item, "{zones: [a]}", "db-mian", "has no place for the resource"},
		"NoBase":       {"{old: {}}", "{zones: [a]}", "db-tags", "that template has no base"},
		"RealItem":     {"{old: {}}", "{zones: [a]}", "db-a", ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := versiontest.Parse(t, fmt.Sprintf(`
xr: {spec: %s}
observed: %s
input:
  moved: [{from: old, to: %s}]
  resources:
  - {name: db, condition: "false", forEach: {fromFieldPath: spec.zones}, base: {kind: Thing}}
  - {name: db-main, base: {kind: Thing}}
  - {name: db-tags}`, tc.spec, tc.observed, tc.to))
			if c.Keys = []string{"db-main"}; tc.fatal != "" {
				c.Keys, c.Fatal = nil, []string{tc.fatal}
			}
			c.Check(t, versiontest.Run(t, v2.New(time.Minute), c.Request()))
		})
	}
}
