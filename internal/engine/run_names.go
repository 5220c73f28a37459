package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"

	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A revisionLookup is the state of a request for the XR's CompositionRevision. It is empty if none is needed, or can be made.
type revisionLookup struct {
	requirements *fnv1.Requirements // Every answer must repeat them.
	pending      bool               // Crossplane has not answered yet, so it will call again.
	revisions    []*fnv1.Resource
}

// resolveNames matches the request's resources to the templates' names. While the lookup is pending, its result is only a guess.
//
// A step that has just been put before one with anonymous templates sees anonymous resources that it has no template for. So
// does a step whose anonymous templates were just given names, and it would delete them if it left them out. Only the rest of the
// pipeline tells the two apart, so this is the one case in which the engine fetches something.
func (p *program) resolveNames(ctx context.Context, req *fnv1.RunFunctionRequest) (*naming.Index, revisionLookup, error) {
	index, err := p.names.Resolve(req)
	_, unadopted := errors.AsType[*naming.UnadoptedError](err)
	if !p.rules.AllowsLaterAnonymousStep || !unadopted && !p.names.MayAdopt(req) {
		return index, revisionLookup{}, err
	}
	lookup := requireRevision(ctx, req)
	later := lookup.anonymousTemplates()
	// With no revision to read, as in some local renders, only the kinds can show that the resources are another step's.
	kindsTell := unadopted && len(lookup.revisions) == 0 && !p.names.SharesAKindWithAnonymous(req)
	if later != nil || kindsTell && !lookup.pending {
		index, err = p.names.ResolveBeforeAnonymousStep(req, later)
	}
	return index, lookup, err
}

// anonymousTemplates returns the templates of the pipeline's step whose templates have no names, or nil if it has no such step.
func (l revisionLookup) anonymousTemplates() []any {
	if len(l.revisions) == 0 {
		return nil
	}
	number := func(revision *fnv1.Resource) float64 {
		n, _ := wire.Read(revision.GetResource()).At("spec", "revision").Decode().(float64)
		return n
	}
	latest := slices.MaxFunc(l.revisions, func(a, b *fnv1.Resource) int { return cmp.Compare(number(a), number(b)) })
	for step := range wire.Read(latest.GetResource()).At("spec", "pipeline").Items() {
		resources := step.At("input", "resources")
		first := resources.Index(0)
		if step.At("input", "kind").Text() == "Resources" && first.At("base").IsSet() && first.At("name").Text() == "" {
			templates, _ := resources.Decode().([]any)
			return templates
		}
	}
	return nil
}

// requireRevision asks for the XR's CompositionRevision, and returns it if Crossplane has sent it.
//
//nolint:staticcheck // Every supported Crossplane knows the deprecated extra_resources, but 1.x knows nothing else.
func requireRevision(ctx context.Context, req *fnv1.RunFunctionRequest) revisionLookup {
	spec := wire.Read(req.GetObserved().GetComposite().GetResource()).At("spec")
	referenceTo := func(field string) string {
		return cmp.Or(spec.At("crossplane", field, "name").Text(), spec.At(field, "name").Text())
	}
	revision, composition := referenceTo("compositionRevisionRef"), referenceTo("compositionRef")
	// A caller of the v1beta1 service may take an answer that only asks as final, and delete every resource.
	if method, _ := grpc.Method(ctx); strings.Contains(method, ".v1beta1.") || revision+composition == "" {
		return revisionLookup{}
	}
	selector := &fnv1.ResourceSelector{ApiVersion: "apiextensions.crossplane.io/v1", Kind: "CompositionRevision"}
	if revision != "" {
		selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: revision}
	} else { // "crossplane render" names no revision, but makes one that has this label.
		labels := map[string]string{"crossplane.io/composition-name": composition}
		selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: labels}}
	}
	// The key holds the name, so that what was fetched for the XR's previous revision is not taken for an answer.
	key := "revision/" + cmp.Or(revision, composition)
	requirements := &fnv1.Requirements{ExtraResources: map[string]*fnv1.ResourceSelector{key: selector}}
	fetched, answered := req.GetExtraResources()[key]
	if !answered {
		fetched, answered = req.GetRequiredResources()[key]
	}
	return revisionLookup{requirements: requirements, pending: !answered, revisions: fetched.GetItems()}
}
