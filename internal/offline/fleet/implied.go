package fleet

import (
	"cmp"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Under a rollout of edits, an XR goes on running the input of the revision that it was on before the edit. If the files have
// only the Composition, that revision is implied: it is made from the Composition as it was.

// OnImpliedRevision returns the XR as it is once Crossplane has put it on a revision. It returns x if that names one already.
func (x *XR) OnImpliedRevision() *XR {
	if x.revisionName() != "" {
		return x
	}
	placed := *x
	placed.beforeEdit = x
	placed.Stored, placed.Err = wire.With(x.Stored, x.impliedRevisionName(), x.CrossplaneField("compositionRevisionRef", "name")...)
	return &placed
}

func (x *XR) impliedRevisionName() string {
	return cmp.Or(x.revisionName(), x.Composition.CompositionName()+"-present")
}

// ImpliedRevision returns the revision that the XR was on before an edit, or nil if that is not what a function asks for.
func (x *XR) ImpliedRevision(want RequiredResource) *structpb.Struct {
	was := x.beforeEdit
	if was == nil || want.Name != was.impliedRevisionName() ||
		newGroupKind(want.APIVersion, want.Kind) != (groupKind{crossplaneGroup, revisionKind}) {
		return nil
	}
	revision, _ := wire.With(was.Composition.Revision, want.Name, "metadata", "name") // A revision's metadata is an object.
	return revision
}
