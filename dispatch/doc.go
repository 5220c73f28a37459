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
// Nothing is guessed: no choice, an unknown version or a missing revision is a
// Fatal result. With a rollout field in the input, each XR takes the chosen
// version in its own wave and maintenance window, and only after a trial shows
// that the move deletes nothing.
//
// The dispatcher takes logicVersion, recordName and rollout off the input. It
// adds the condition LogicVersion to the answer, and an annotation that records
// the version to each desired resource. All else passes through both ways.
package dispatch
