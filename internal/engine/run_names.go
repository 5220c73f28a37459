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

// resolveNames matches the request's resources to the templates' names. If it returns requirements, the answer must carry
// them. If it returns no index, the answer only asks for them, and Crossplane will call again.
//
// A step that has just been put before one with anonymous templates sees anonymous resources, and none of its own. A step
// whose anonymous templates were named and edited at once sees just the same, and would delete them. Only the rest of the
// pipeline tells the two apart, so this is the one case in which the engine fetches something.
func (p *program) resolveNames(ctx context.Context, req *fnv1.RunFunctionRequest) (*naming.Index, *fnv1.Requirements, error) {
	index, err := p.names.Resolve(req)
	if _, unadopted := errors.AsType[*naming.UnadoptedError](err); !unadopted || !p.rules.AllowsLaterAnonymousStep {
		return index, nil, err
	}
	revisions, requirements, pending := requireRevision(ctx, req)
	switch {
	case pending:
		return nil, requirements, nil
	case slices.ContainsFunc(revisions, lacksAnonymousStep):
		return nil, nil, err
	case len(revisions) == 0 && p.names.SharesAKindWithAnonymous(req):
		// With no revision to read, as in some local renders, only the kinds can show that these are other templates.
		return nil, nil, err
	}
	index, err = p.names.ResolveBeforeAnonymousStep(req)
	return index, requirements, err
}

func lacksAnonymousStep(revision *fnv1.Resource) bool {
	for step := range wire.Read(revision.GetResource()).At("spec", "pipeline").Items() {
		input := step.At("input")
		first := input.At("resources").Index(0)
		if input.At("kind").Text() == "Resources" && first.At("base").IsSet() && first.At("name").Text() == "" {
			return false
		}
	}
	return true
}

// requireRevision returns the XR's CompositionRevision, the requirements that ask for it, and whether Crossplane has yet to
// answer them. It returns nothing if the revision cannot be fetched.
//
//nolint:staticcheck // Every supported Crossplane knows the deprecated extra_resources, but 1.x knows nothing else.
func requireRevision(ctx context.Context, req *fnv1.RunFunctionRequest) (_ []*fnv1.Resource, _ *fnv1.Requirements, pending bool) {
	spec := wire.Read(req.GetObserved().GetComposite().GetResource()).At("spec")
	referenceTo := func(field string) string {
		return cmp.Or(spec.At("crossplane", field, "name").Text(), spec.At(field, "name").Text())
	}
	revision, composition := referenceTo("compositionRevisionRef"), referenceTo("compositionRef")
	// A caller of the v1beta1 service may take an answer that only asks as final, and delete every resource.
	if method, _ := grpc.Method(ctx); strings.Contains(method, ".v1beta1.") || revision+composition == "" {
		return nil, nil, false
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
	return fetched.GetItems(), requirements, !answered
}
