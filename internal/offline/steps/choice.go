package steps

import (
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Choice is what one of our steps asks for, as the dispatcher reads it with no XR at hand.
type Choice struct {
	Directives directive.Directives
	Target     decision.Target
	// Problems are the mistakes in the dispatcher's fields. The other fields are filled as far as they can be, so that
	// lint can go on to find more. They may name versions that the build lacks.
	Problems problem.List

	revision wire.Value
}

// Choice returns what one of our steps asks for.
func (r *Resolver) Choice(composition *fleet.Composition, step *fleet.Step) Choice {
	bundle := r.DispatcherOf(step).Bundle()
	c := Choice{revision: wire.Read(composition.Revision)}
	c.Directives, c.Problems = bundle.Read(step.Input, "")
	c.Target = bundle.Choose(c.Directives, c.revision)
	return c
}

// Edition returns the name of the edition that the step asks for.
func (c Choice) Edition() edition.Name {
	if c.Directives.IsPipeline {
		return edition.OfPipeline(c.revision).Name
	}
	return c.Directives.Edition(c.Target.Version)
}

// OtherVersions returns the versions that the step's rollout names, less the target.
func (c Choice) OtherVersions() []string {
	if from := c.Directives.Rollout.From(); from != "" && from != c.Target.Version {
		return []string{from}
	}
	return nil
}
