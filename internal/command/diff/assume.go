package diff

import (
	"context"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// assumeResources is for an XR that has no composed resources in the files, as in a repository. It takes the resources that
// the XR composes today to exist, and returns a new first run and a new edited XR that have them. Without this, both runs
// would be of a new XR, which has nothing to rename, takes every version at once, and keeps no names.
func (c *comparer) assumeResources(
	ctx context.Context, first *pipeline.Outcome, xr, edited *fleet.XR,
) (before *pipeline.Outcome, _ *fleet.XR, isAssumed bool) {
	composer, composed := xr, first
	if c.rollsOutEdits(xr.Composition) || c.rollsOutEdits(edited.Composition) {
		// The records on the resources must name a revision, from which the XR can get its old input.
		composer = xr.OnImpliedRevision()
		composed = c.today(ctx, composer)
	}
	areReady := usesDependsOn(xr.Composition) || usesDependsOn(edited.Composition)
	resources := asDocuments(xr, composed, areReady)
	// Each round creates what waited for the round before. Otherwise neither run would have those resources.
	for round := 0; areReady && round < maxRounds; round++ {
		next := *composer
		next.Resources = resources
		more := asDocuments(xr, c.today(ctx, &next), areReady)
		if len(more) <= len(resources) {
			break
		}
		resources = more
	}
	if len(resources) == 0 {
		return first, edited, false
	}
	existing, editedExisting := *xr, *edited
	existing.Resources, editedExisting.Resources = resources, resources
	if before = c.today(ctx, &existing); before.Err != nil {
		// The pipeline needs something that only a real resource has, such as a status.
		return first, edited, false
	}
	before.Evidence.Add(first.Evidence)
	return before, &editedExisting, true
}

// maxRounds is more than any real chain of dependsOn needs. It stops logic that composes more each time.
const maxRounds = 50

func usesDependsOn(composition *fleet.Composition) bool {
	for _, step := range composition.Steps {
		for template := range step.InputField("resources").Items() {
			if template.At("dependsOn").IsSet() {
				return true
			}
		}
	}
	return false
}

// asDocuments returns the composed resources by key, or none if Crossplane could not create them.
func asDocuments(xr *fleet.XR, outcome *pipeline.Outcome, areReady bool) map[string]*manifest.Document {
	if outcome.Err != nil {
		return nil
	}
	documents := map[string]*manifest.Document{}
	for key, desired := range outcome.Desired.GetResources() {
		resource, err := xr.Composed(key, desired.GetResource())
		if err != nil {
			return nil
		}
		if areReady {
			resource.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": "True"}}}
		}
		if documents[key], err = manifest.FromObject("the resources of "+xr.Title, resource.Object); err != nil {
			return nil
		}
	}
	return documents
}
