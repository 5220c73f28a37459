//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package requirement

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// ErrUnsettled means that Crossplane would give up on a version.
var ErrUnsettled = errors.New("its requirements do not settle")

// maxRounds is how often Crossplane fetches requirements for one step.
const maxRounds = 5

// A Runner runs one version once.
type Runner func(*fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse

// A Trial lets two versions have their requirements answered in one step.
//
// Crossplane's loop has one context and one set of keys, so on each call a
// Trial replays that loop for each version from its start, as far as the
// request has the answers. Each version thus sees only its own context and its
// own answers. What they required on the way only ever grows, so it settles even
// if one of them turns Fatal and stops asking.
type Trial struct {
	request  *fnv1.RunFunctionRequest
	rounds   int
	required fnv1.Requirements
	used     map[string]bool // The keys that the present version asked under.
}

// NewTrial starts a trial for a request as Crossplane sent it. Fetching the
// revision, if that is required too, takes one of Crossplane's rounds.
func NewTrial(req *fnv1.RunFunctionRequest, revision Revision) *Trial {
	t := &Trial{request: req, rounds: maxRounds, used: map[string]bool{}}
	if revision.Requirements != nil {
		t.rounds--
	}
	return t
}

// Requirements returns what the answer to Crossplane must require. While either
// version is pending, that answer must also hold the request's own context.
func (t *Trial) Requirements() *fnv1.Requirements {
	// Empty requirements are not equal to none, and would cost another call.
	if isEmpty(&t.required) {
		return nil
	}
	return &t.required
}

// Present runs the present version until its requirements settle. It returns
// the last answer with ErrPending or ErrUnsettled if they have not.
func (t *Trial) Present(version string, run Runner) (*fnv1.RunFunctionResponse, error) {
	return t.replay(version, ForVersion(t.request), run, t.used)
}

// Candidate is like Present, and must follow it.
func (t *Trial) Candidate(version string, run Runner) (*fnv1.RunFunctionResponse, error) {
	// What comes ahead under a key of the present version is either left from
	// its last reconcile or declared by the Composition for all. The candidate
	// must not take the first for its own, nor go without the second.
	all, asked, withheld := ForVersion(t.request), map[string]bool{}, map[string]bool{}
	for key := range all.GetRequiredResources() {
		if t.used[key] {
			withheld[key] = true
		}
	}
	replay := func() (*fnv1.RunFunctionResponse, error) {
		first := renameAnswers(all, func(key string) (string, bool) { return key, !withheld[key] })
		return t.replay(version, first, run, asked)
	}
	rsp, err := replay()
	before := len(withheld)
	maps.DeleteFunc(withheld, func(key string, _ bool) bool { return !asked[key] })
	if len(withheld) < before && !errors.Is(err, ErrPending) {
		return replay()
	}
	return rsp, err
}

func (t *Trial) replay(version string, first *fnv1.RunFunctionRequest, run Runner, asked map[string]bool) (*fnv1.RunFunctionResponse, error) {
	req, previous := first, (*fnv1.Requirements)(nil)
	for round := 0; ; round++ {
		rsp := run(req)
		wants := rsp.GetRequirements()
		if isEmpty(wants) && (isEmpty(previous) || response.IsFatal(rsp)) || proto.Equal(wants, previous) {
			return rsp, nil
		}
		if round == t.rounds {
			return rsp, ErrUnsettled
		}
		for key := range union(wants.GetResources(), wants.GetExtraResources()) {
			asked[key] = true
		}
		req, previous = wire.ShallowCopy(first), wants
		req.Context = rsp.GetContext()
		if !t.answer(req, version, wants) {
			return rsp, ErrPending
		}
	}
}

// answer requires what a version wants, adds to req what has been fetched of
// it, and reports whether that is all that this core will ever fetch.
func (t *Trial) answer(req *fnv1.RunFunctionRequest, version string, wants *fnv1.Requirements) bool {
	req.ExtraResources, req.RequiredResources, req.RequiredSchemas = maps.Clone(req.GetExtraResources()), maps.Clone(req.GetRequiredResources()), maps.Clone(req.GetRequiredSchemas())
	complete := true
	for own, selector := range wants.GetExtraResources() {
		key := trialKey(version, own, selector)
		put(&t.required.ExtraResources, key, selector)
		complete = relay(t.request.GetExtraResources(), key, &req.ExtraResources, own) && complete
	}
	for own, selector := range wants.GetResources() {
		key := trialKey(version, own, selector)
		put(&t.required.Resources, key, selector)
		answered := relay(t.request.GetRequiredResources(), key, &req.RequiredResources, own)
		if !can(t.request, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES) {
			// 1.x ignores this spelling, and 2.0 does not say that it knows it. An
			// answer in the old spelling shows that the core has had its turn.
			put(&t.required.ExtraResources, key, selector)
			_, hadTurn := t.request.GetExtraResources()[key]
			answered = answered || hadTurn
		}
		complete = answered && complete
	}
	for own, selector := range wants.GetSchemas() {
		key := trialKey(version, own, selector)
		put(&t.required.Schemas, key, selector)
		answered := relay(t.request.GetRequiredSchemas(), key, &req.RequiredSchemas, own)
		complete = (answered || !can(t.request, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS)) && complete
	}
	return complete
}

func relay[V any](from map[string]V, key string, to *map[string]V, own string) bool {
	v, ok := from[key]
	if ok {
		put(to, own, v)
	}
	return ok
}

// trialKey holds a digest of the selector, so that what is found under it was
// fetched for this very question, not in an earlier round or reconcile.
func trialKey(version, own string, selector proto.Message) string {
	// A selector that cannot be encoded fails the call when the answer is sent.
	b, _ := proto.MarshalOptions{Deterministic: true}.Marshal(selector)
	sum := sha256.Sum256(b)
	return fmt.Sprintf("%s%s/%x/%s", trialPrefix, version, sum[:8], own)
}
