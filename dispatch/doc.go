// Package dispatch serves several versions of a composition function's logic as
// one function, and chooses a version for each composite resource (XR).
//
// A version is any RunFunction implementation, with any input type. The first
// of these rules that applies chooses it:
//
//  1. The input's logicVersion field.
//  2. The label versioned.fn.crossplane.io/logic-version on the XR's
//     CompositionRevision, which Crossplane copies from the Composition.
//  3. The default, if [WithDefault] gave one.
//
// The dispatcher never guesses. If no rule chooses a version, the version is not
// bundled, or the revision is not found, the result is Fatal.
//
// A version together with an input is an edition. If the input has a rollout
// field, each XR moves to a new edition in its own wave and maintenance window.
// It moves only after a trial run shows that the move deletes nothing.
//
// The dispatcher removes logicVersion, recordName and rollout from the input. It
// adds conditions to the response, annotates each desired resource with the
// edition that ran, and keeps a note for its later steps in the context.
package dispatch
