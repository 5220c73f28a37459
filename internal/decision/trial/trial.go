// Package trial runs several editions in one pipeline step, and gets each one's requirements answered.
//
// Crossplane's requirements loop has one context and one set of keys, which editions cannot share. So on each call from
// Crossplane, a Trial replays that loop for each edition from its start, for as far as the request has the answers. Each
// edition sees only its own context and its own answers. The Trial requires everything that any of them asked for on the
// way. That set only grows, so Crossplane's loop ends even if an edition turns Fatal and stops asking.
//
//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package trial

import (
	"errors"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
)

// ErrPending means that Crossplane must call again with the Trial's requirements.
var ErrPending = errors.New("requirements have not been answered yet")

const keyPrefix = annotation.Prefix + "trial/"

// A Runner runs one version once.
type Runner func(*fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse

// A Trial runs editions for one request.
type Trial struct {
	request  *fnv1.RunFunctionRequest
	required fnv1.Requirements
	asked    map[string]bool // The keys that the editions so far have asked under.
	rounds   int             // How often Fetch has required something new.
}

// New starts a trial for a request as Crossplane sent it.
func New(req *fnv1.RunFunctionRequest) *Trial {
	return &Trial{request: req, asked: map[string]bool{}}
}

// Requirements returns what the response to Crossplane must require. While any edition is pending, that response must
// also hold the request's own context.
func (t *Trial) Requirements() *fnv1.Requirements {
	// Crossplane does not take empty requirements for none, and would call once more.
	if requirement.IsEmpty(&t.required) {
		return nil
	}
	return &t.required
}

// Run runs one edition, starting with req, until its requirements settle. Crossplane fetches only a few times for a step,
// so it may ask at most rounds times. If it has not settled, Run returns the last response with ErrPending or
// exchange.ErrUnsettled.
func (t *Trial) Run(req *fnv1.RunFunctionRequest, rounds int, run Runner) (*fnv1.RunFunctionResponse, error) {
	// The request may already hold resources under a key that an earlier edition uses. Either they are left from its last
	// reconcile, or the Composition declares them for the step. This edition must not see the first kind, and must see the
	// second. So they are withheld at first, and given after all if it does not ask for them itself.
	all, asked, withheld := requirement.ForVersion(req), map[string]bool{}, map[string]bool{}
	defer maps.Copy(t.asked, asked)
	for key := range all.GetRequiredResources() {
		if t.asked[key] {
			withheld[key] = true
		}
	}
	rsp, err := t.replay(requirement.Without(all, withheld), rounds, run, asked)
	before := len(withheld)
	maps.DeleteFunc(withheld, func(key string, _ bool) bool { return !asked[key] })
	if len(withheld) < before && !errors.Is(err, ErrPending) {
		return t.replay(requirement.Without(all, withheld), rounds, run, asked)
	}
	return rsp, err
}

// replay runs the requirements loop for one edition, and adds the keys that it asks under to asked.
func (t *Trial) replay(first *fnv1.RunFunctionRequest, rounds int, run Runner, asked map[string]bool) (*fnv1.RunFunctionResponse, error) {
	return exchange.Loop{
		Call: func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) { return run(req), nil },
		Fetch: func(next *fnv1.RunFunctionRequest, wanted *fnv1.Requirements) error {
			for _, selectors := range []map[string]*fnv1.ResourceSelector{wanted.GetResources(), wanted.GetExtraResources()} {
				for key := range selectors {
					asked[key] = true
				}
			}
			if !t.relayAll(next, wanted) {
				return ErrPending
			}
			return nil
		},
		Fetches: rounds,
	}.Run(first)
}

// relayAll requires what a version wants, and adds to next whatever has been fetched of it. It reports whether that is
// all that this release of Crossplane will ever fetch.
func (t *Trial) relayAll(next *fnv1.RunFunctionRequest, wanted *fnv1.Requirements) bool {
	next.ExtraResources = maps.Clone(next.GetExtraResources())
	next.RequiredResources = maps.Clone(next.GetRequiredResources())
	next.RequiredSchemas = maps.Clone(next.GetRequiredSchemas())
	complete := true
	for own, selector := range wanted.GetExtraResources() {
		key := keyFor(own, selector)
		put(&t.required.ExtraResources, key, selector)
		complete = relay(t.request.GetExtraResources(), key, &next.ExtraResources, own) && complete
	}
	for own, selector := range wanted.GetResources() {
		key := keyFor(own, selector)
		put(&t.required.Resources, key, selector)
		answered := relay(t.request.GetRequiredResources(), key, &next.RequiredResources, own)
		if !requirement.Supports(t.request, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES) {
			// Crossplane 1.x ignores this field, and 2.0 does not say that it knows it. So ask in the old field too: an
			// answer there shows that Crossplane has fetched all that it can.
			put(&t.required.ExtraResources, key, selector)
			_, hasFetched := t.request.GetExtraResources()[key]
			answered = answered || hasFetched
		}
		complete = answered && complete
	}
	for own, selector := range wanted.GetSchemas() {
		key := keyFor(own, selector)
		put(&t.required.Schemas, key, selector)
		answered := relay(t.request.GetRequiredSchemas(), key, &next.RequiredSchemas, own)
		complete = (answered || !requirement.Supports(t.request, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS)) && complete
	}
	return complete
}

// relay copies an answer from under the trial's key to the version's own key, if there is one.
func relay[V any](from map[string]V, key string, to *map[string]V, own string) bool {
	v, ok := from[key]
	if ok {
		put(to, own, v)
	}
	return ok
}

func put[V any](m *map[string]V, key string, v V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = v
}

// keyFor puts a digest of the selector in the key. Whatever is found under the key was then fetched for this very
// selector, and not for that of an earlier call or reconcile. Editions that ask for the same thing share one fetch.
func keyFor(own string, selector proto.Message) string {
	return keyPrefix + requirement.Digest(selector) + "/" + own
}
