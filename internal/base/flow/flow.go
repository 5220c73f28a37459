// Package flow decides which fields of a pipeline hold secrets. It is the only place where that is decided: the engine asks it what
// a message may quote, and the commands ask it what to mask.
//
// It works from where values are read and written, not from what they look like, so no transform can disguise a secret. A field
// holds a secret if:
//
//   - it is a Secret's data or a connection detail;
//   - its value is on its way to one of those, such as an XR's spec.password that a patch copies to the environment and a later step
//     copies into a Secret; or
//   - a patch fills it from a field that holds a secret.
//
// Conditions are not followed. A patch counts whether or not it applies today, and a field that only a condition reads stays public.
package flow

import (
	"slices"

	fncontext "github.com/crossplane/function-sdk-go/context"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Location is a field in the pipeline's state. Its first segments say which object it is in. It may hold wildcards and $(key).
//
// The observed and the desired form of an object share their locations, because what is desired now is observed in the next reconcile.
type Location = fieldpath.Path

// Composite returns the location of the XR.
func Composite() Location { return fieldpath.At("composite") }

// Resources returns the location whose keys are the names of the composed resources.
func Resources() Location { return fieldpath.At("resources") }

// Resource returns the location of the composed resource with a name.
func Resource(name string) Location { return Resources().Field(name) }

// ResourceName returns the location of a resource's name itself, which a loop makes from an item's key.
func ResourceName(name string) Location { return fieldpath.At("names", name) }

// Context returns the location of the pipeline's context.
func Context() Location { return fieldpath.At("context") }

// Environment returns the location of the environment, which is part of the context.
func Environment() Location { return Context().Field(fncontext.KeyEnvironment) }

// ConnectionDetails returns the location that stands for every connection detail. It always holds secrets.
func ConnectionDetails() Location { return fieldpath.At("connectionDetails") }

// IsSecretData reports whether a Secret keeps its values under this key.
func IsSecretData(key string) bool { return key == "data" || key == "stringData" }

// A Flow says that the value at To is made from the values at From.
type Flow struct {
	From []Location
	To   Location
	// Computed is true if transforms or an expression make the value. They can turn a secret into a key of a map.
	Computed bool
}

// A Graph is the flows of one or more steps, and the places where they meet Secrets.
type Graph struct {
	Flows []Flow
	// SecretData is where Secrets keep their data. What is read there is secret, and so is what is on its way there.
	SecretData []Location
	// Copies are other locations that are known to hold a secret. Only what is read there is secret.
	Copies []Location
}

// Add adds another graph, such as that of the next step.
func (g *Graph) Add(other Graph) {
	g.Flows = append(g.Flows, other.Flows...)
	g.SecretData = append(g.SecretData, other.SecretData...)
	g.Copies = append(g.Copies, other.Copies...)
}

// maxPasses bounds the time that Secrets takes. A pass follows a whole chain of patches if they are written in order, so only a
// contrived input needs more. For such an input, everything counts as secret.
const maxPasses = 32

// Secrets returns the locations that hold secrets.
func (g *Graph) Secrets() *Set {
	secrets := &Set{}
	secrets.add(ConnectionDetails(), Values)
	for _, at := range g.SecretData {
		secrets.add(at, Values)
	}
	// Backwards comes first. If it came second, every value that a patch combines with a secret would become a secret too.
	g.repeat(secrets, g.followBackwards)
	for _, at := range g.Copies {
		if !isIdentity(at) {
			secrets.add(at, Values)
		}
	}
	g.repeat(secrets, g.followForwards)
	return secrets
}

func (g *Graph) repeat(secrets *Set, pass func(*Set) (changed bool)) {
	for range maxPasses {
		if !pass(secrets) {
			return
		}
	}
	secrets.add(nil, KeysAndValues)
}

func (g *Graph) followBackwards(secrets *Set) (changed bool) {
	for _, f := range slices.Backward(g.Flows) {
		if secrets.Touching(f.To) == Nothing {
			continue
		}
		for _, from := range f.From {
			changed = !isIdentity(from) && secrets.add(from, Values) || changed
		}
	}
	return changed
}

func (g *Graph) followForwards(secrets *Set) (changed bool) {
	for _, f := range g.Flows {
		level := secrets.Touching(f.From...)
		if level != Nothing && f.Computed {
			level = KeysAndValues
		}
		changed = level != Nothing && secrets.add(f.To, level) || changed
	}
	return changed
}

// isIdentity reports whether a location is the XR's name, namespace or labels. These are often written into a Secret, for example as
// a user name, but anyone who can list XRs sees them.
func isIdentity(at Location) bool {
	return len(at) > 2 && at[0] == Composite()[0] && at[1].Key == "metadata" &&
		(at[2].Key == "name" || at[2].Key == "namespace" || at[2].Key == "labels")
}

// SecretDataIn returns where the Secrets in a JSON value keep their data, or would if they had any. It finds embedded Secrets too.
func SecretDataIn(v any, at Location) []Location { return appendSecretData(nil, v, slices.Clone(at)) }

// appendSecretData appends to at, so the caller must own its array.
func appendSecretData(found []Location, v any, at Location) []Location {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			found = appendSecretData(found, item, append(at, fieldpath.Item(i)))
		}
	case map[string]any:
		if v["kind"] == "Secret" {
			found = append(found, at.Field("data"), at.Field("stringData"))
		}
		for key, below := range v {
			found = appendSecretData(found, below, append(at, fieldpath.Segment{Key: key}))
		}
	}
	return found
}
