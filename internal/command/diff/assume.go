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
	composed := first
	if c.rollsOutEdits(xr.Composition) {
		// The records on the resources must name a revision, from which the XR can get its old input.
		composed = c.today(ctx, xr.OnImpliedRevision())
	}
	resources := asDocuments(xr, composed)
	if composed.Err != nil || len(resources) == 0 {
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

// asDocuments returns the composed resources by key, or none if Crossplane could not create them.
func asDocuments(xr *fleet.XR, outcome *pipeline.Outcome) map[string]*manifest.Document {
	documents := map[string]*manifest.Document{}
	for key, desired := range outcome.Desired.GetResources() {
		resource, err := xr.Composed(key, desired.GetResource())
		if err != nil {
			return nil
		}
		if documents[key], err = manifest.FromObject("the resources of "+xr.Title, resource.Object); err != nil {
			return nil
		}
	}
	return documents
}
