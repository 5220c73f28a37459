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
// If the input has a rollout field, each XR moves to the chosen version in its
// own wave and maintenance window. It moves only after a trial run shows that
// the move deletes nothing.
//
// The dispatcher removes logicVersion, recordName and rollout from the input. It
// adds the condition LogicVersion to the response. It also annotates each desired
// resource with the version that ran. Everything else in the request and the
// response is unchanged.
package dispatch
