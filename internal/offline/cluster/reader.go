package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// maxNarrowQueries is how many different names or selectors are asked for in one kind, before the whole kind is listed
// instead. One shared ConfigMap should not cost a list of all, and one for each XR should not cost a request for each.
const maxNarrowQueries = 10

// A Reader reads a cluster for one run of a command, and makes no request twice. It is safe for concurrent use.
type Reader struct {
	// Progress counts composed resources as they are read.
	Progress Progress

	client *Client
	// ctx is the command's. A request serves many XRs, so the timeout of the first to need it must not end it.
	ctx context.Context

	answers     memo[query, *answer]
	definitions memo[resource, *schema.Definition]

	mu       sync.Mutex
	narrow   map[resource]int
	problems []error
	notes    []string
	unlisted []UnlistedKind
}

// A Progress counts work as it is done.
type Progress interface {
	Expect(n int)
	Step()
}

// NewReader returns a Reader that works until ctx ends.
func (c *Client) NewReader(ctx context.Context, progress Progress) *Reader {
	return &Reader{Progress: progress, client: c, ctx: ctx, narrow: map[resource]int{}}
}

// An answer is the result of a query.
type answer struct {
	documents []*manifest.Document
	byName    map[string]*manifest.Document // By FullName.
}

func (r *Reader) ask(q query) (*answer, error) {
	return r.answers.get(q, func() (*answer, error) {
		documents, err := r.client.run(r.ctx, q)
		if err != nil {
			return &answer{}, err
		}
		return newAnswer(documents), nil
	})
}

func newAnswer(documents []*manifest.Document) *answer {
	a := &answer{documents: documents, byName: make(map[string]*manifest.Document, len(documents))}
	for _, d := range documents {
		a.byName[d.FullName()] = d
	}
	return a
}

func (a *answer) get(namespace, name string) *manifest.Document {
	return a.byName[strings.TrimPrefix(namespace+"/"+name, "/")]
}

func (r *Reader) list(apiVersion, kind, namespace, selector string) ([]*manifest.Document, error) {
	res, err := r.client.resource(r.ctx, apiVersion, kind)
	if err != nil {
		return nil, err
	}
	a, err := r.ask(query{resource: res, namespace: res.scope(namespace), selector: selector})
	return a.documents, err
}

// scope drops a namespace that the kind cannot have.
func (r resource) scope(namespace string) string {
	if !r.namespaced {
		return ""
	}
	return namespace
}

// Find implements [fleet.Source].
func (r *Reader) Find(want fleet.RequiredResource) ([]*manifest.Document, error) {
	res, err := r.client.resource(r.ctx, want.APIVersion, want.Kind)
	if err != nil {
		return nil, err
	}
	q := query{resource: res, namespace: res.scope(want.Namespace), name: want.Name}
	if q.name == "" {
		// Labels come from a function. Checking them keeps one from being read as several terms of a selector.
		selector, err := labels.ValidatedSelectorFromSet(want.MatchLabels)
		if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", res.GroupResource(), err)
		}
		q.selector = selector.String()
	} else if res.namespaced && q.namespace == "" {
		return nil, nil
	}
	if r.prefersWholeKind(q) {
		// The user may be allowed the narrow query and not this one, so an error here is not final.
		if all, err := r.ask(query{resource: res}); err == nil {
			a, err := r.answers.get(q, func() (*answer, error) { return newAnswer(all.filter(q, want.MatchLabels)), nil })
			return a.documents, err
		}
	}
	a, err := r.ask(q)
	if _, isForRegressed := want.MatchLabels[annotation.Regressed]; isForRegressed && isForbidden(err) {
		// The label is on composed resources, so the fleet already has it for each XR that the user may read.
		if !q.isSecret() {
			r.addNote(fmt.Sprintf("a halt by XRs that were not read is not seen: %v", err))
		}
		return nil, nil
	}
	return a.documents, err
}

func (r *Reader) addNote(note string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// Notes says what the Reader did without. Call it last.
func (r *Reader) Notes() []string { return slices.Sorted(slices.Values(r.notes)) }

// prefersWholeKind never lists Secrets. That would read some that no step needs.
func (r *Reader) prefersWholeKind(q query) bool {
	if r.answers.has(q) || q.isSecret() {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.narrow[q.resource]++
	return r.narrow[q.resource] > maxNarrowQueries || r.answers.has(query{resource: q.resource})
}

func (a *answer) filter(q query, matchLabels map[string]string) []*manifest.Document {
	if q.name == "" {
		return slices.DeleteFunc(slices.Clone(a.documents), func(d *manifest.Document) bool {
			return q.namespace != "" && d.Namespace != q.namespace || !d.HasLabels(matchLabels)
		})
	}
	if d := a.get(q.namespace, q.name); d != nil {
		return []*manifest.Document{d}
	}
	return nil
}

// Definition implements [fleet.Source]. It gets each CRD by name, since a cluster with providers has thousands of large ones.
// If that fails, Problems says so.
func (r *Reader) Definition(apiVersion, kind string) *schema.Definition {
	res, err := r.client.resource(r.ctx, apiVersion, kind)
	if err != nil {
		if !isNoSuchKind(err) {
			r.addProblem(fmt.Errorf("cannot read the schema of %s: %w", kind, err))
		}
		return nil
	}
	// Only Kubernetes' own kinds, which have no CRD, have a group without a dot.
	if !strings.Contains(res.Group, ".") {
		return nil
	}
	definition, _ := r.definitions.get(res, func() (*schema.Definition, error) {
		definition, err := r.readDefinition(res)
		if err != nil {
			r.addProblem(fmt.Errorf("cannot read the schemas of composed resources: %w", err))
		}
		return definition, err
	})
	return definition
}

func (r *Reader) readDefinition(of resource) (*schema.Definition, error) {
	crds, err := r.client.resource(r.ctx, "apiextensions.k8s.io/v1", "CustomResourceDefinition")
	if err != nil {
		return nil, err
	}
	a, err := r.ask(query{resource: crds, name: of.GroupResource().String()})
	if len(a.documents) == 0 {
		return nil, err
	}
	return schema.Define(a.documents[0])
}

func (r *Reader) addProblem(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.problems, func(known error) bool { return known.Error() == err.Error() }) {
		r.problems = append(r.problems, err)
	}
}

// Problems returns the schemas that were asked for and could not be read. Call it last.
func (r *Reader) Problems() []error {
	return slices.SortedFunc(slices.Values(r.problems), func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
}
