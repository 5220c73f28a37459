// Package lookup lets a decision read objects from the cluster, such as the XR's CompositionRevision.
//
// A function has no client of its own. It names what it needs in its response's requirements, and Crossplane calls it
// again with those objects. So a Query is either answered by the request already, or pending.
//
//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package lookup

import (
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const keyPrefix = annotation.Prefix + "lookup/"

// A Query asks Crossplane for some objects.
type Query struct {
	// Key is the query's key in the requirements. It differs for different selectors, because Crossplane 2.4 starts a
	// reconcile with what the step required in the last one. Under one fixed key, the answer to an old question would
	// be taken for the answer to a new one.
	Key      string
	Selector *fnv1.ResourceSelector
}

// Known is what Crossplane has fetched for one request.
type Known struct {
	Request *fnv1.RunFunctionRequest
}

// Find returns the objects that answer q, and false if Crossplane has not fetched them yet.
func (k Known) Find(q Query) ([]wire.Value, bool) {
	if objects, ok := q.findIn(k.Request.GetRequiredResources()); ok {
		return objects, true
	}
	return q.findIn(k.Request.GetExtraResources())
}

func (q Query) findIn(fetched map[string]*fnv1.Resources) ([]wire.Value, bool) {
	answer, answered := fetched[q.Key]
	if name := q.Selector.GetMatchName(); name != "" {
		if revision := revisionNamed(fetched, name); revision.Exists() {
			return []wire.Value{revision}, true
		}
		// Some other revision under this key is no answer.
		return nil, answered && len(answer.GetItems()) == 0
	}
	objects := make([]wire.Value, len(answer.GetItems()))
	for i, item := range answer.GetItems() {
		objects[i] = wire.Read(item.GetResource())
	}
	return objects, answered
}

// Requirements returns the requirements that ask for the queries, or nil if there are none. A response must repeat
// those that are answered too. Otherwise the next call would lack them.
func (l *Log) Requirements() *fnv1.Requirements {
	var all *fnv1.Requirements
	for _, q := range l.Queries {
		selectors := map[string]*fnv1.ResourceSelector{q.Key: q.Selector}
		if l.usesExtraResources(q) {
			all = requirement.Merge(all, &fnv1.Requirements{ExtraResources: selectors})
		} else {
			all = requirement.Merge(all, &fnv1.Requirements{Resources: selectors})
		}
	}
	return all
}

// usesExtraResources chooses between the old and the new field for a requirement. Asking in the field that was answered
// keeps the requirements stable. Otherwise the old field is the safe choice, unless Crossplane says that it knows the new.
func (k Known) usesExtraResources(q Query) bool {
	if _, ok := q.findIn(k.Request.GetRequiredResources()); ok {
		return false
	}
	_, ok := q.findIn(k.Request.GetExtraResources())
	return ok || !requirement.Supports(k.Request, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES)
}

// A Log answers a decision's queries, and lists them.
type Log struct {
	Known

	Queries []Query
	// Pending is whether some query is not answered yet. The decision is then of no use: ask, and decide again.
	Pending bool
}

// Rounds returns how often Crossplane may have to fetch for the queries. Which revisions of other XRs' editions are
// needed is known only once those XRs have been fetched.
func (l *Log) Rounds() int {
	if slices.ContainsFunc(l.Queries, func(q Query) bool { return !strings.HasPrefix(q.Key, revisionPrefix) }) {
		return 2
	}
	return min(len(l.Queries), 1)
}

// Find is Known.Find, and adds q to the log.
func (l *Log) Find(q Query) ([]wire.Value, bool) {
	if !slices.ContainsFunc(l.Queries, func(made Query) bool { return made.Key == q.Key }) {
		l.Queries = append(l.Queries, q)
	}
	objects, ok := l.Known.Find(q)
	l.Pending = l.Pending || !ok
	return objects, ok
}
