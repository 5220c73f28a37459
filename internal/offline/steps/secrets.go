package steps

import (
	"bytes"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// NeedsConnectionDetails reports whether the connection Secrets of a Composition's XRs should be read from a cluster.
//
// The built-in logic uses them only if its input says so. Other logic may use them whatever its input says. With
// decisionsOnly, the caller wants to know only what would run, so they are read only if other logic might fail without them.
func (r *Resolver) NeedsConnectionDetails(composition *fleet.Composition, decisionsOnly bool) bool {
	isOtherLogic := len(r.Steps(composition, Remote)) > 0 || !r.hasBuiltInLogic || len(r.Bundles.ByFunction) > 0
	if decisionsOnly {
		return isOtherLogic && r.mentionsConnectionDetails(composition)
	}
	return isOtherLogic || r.mentionsConnectionDetails(composition)
}

// mentionsConnectionDetails also looks at the Composition's other revisions, since a waiting XR runs the input of an older one.
func (r *Resolver) mentionsConnectionDetails(composition *fleet.Composition) bool {
	if cached, ok := r.connectionDetails.Load(composition); ok {
		return cached == true
	}
	mentions := func(step *fleet.Step) bool {
		return bytes.Contains(bytes.ToLower(wire.Read(step.Input).AppendCanonical(nil)), []byte("connectiondetails"))
	}
	anyMentions := func(c *fleet.Composition) bool { return slices.ContainsFunc(c.Steps, mentions) }
	name := composition.CompositionName()
	inHistory, ok := r.connectionDetails.Load(name)
	if !ok {
		inHistory, _ = r.connectionDetails.LoadOrStore(name, slices.ContainsFunc(r.Fleet.History(name), anyMentions))
	}
	found := inHistory == true || anyMentions(composition)
	r.connectionDetails.Store(composition, found)
	return found
}
