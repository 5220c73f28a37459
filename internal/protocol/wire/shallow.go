package wire

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// ShallowCopy returns a new message that shares every field of m, including unknown ones. The caller can then
// replace a field without changing m or paying for a deep clone. For nil it returns an empty message.
func ShallowCopy[M proto.Message](m M) M {
	from := m.ProtoReflect()
	to, fields := copyDirectly(m)
	// A newer SDK may have added a field that copyDirectly does not know.
	if to == nil || fields != from.Descriptor().Fields().Len() {
		to = copyByReflection(from)
	}
	if unknown := from.GetUnknown(); len(unknown) > 0 {
		to.ProtoReflect().SetUnknown(unknown)
	}
	return to.(M) //nolint:forcetypeassert // Both ways keep the type.
}

// copyDirectly copies the messages that every call copies, several times faster than reflection does. It also returns how
// many fields it has copied. For any other message it returns nil.
func copyDirectly(m proto.Message) (copied proto.Message, fields int) {
	switch m := m.(type) {
	case *fnv1.Resource:
		return &fnv1.Resource{Resource: m.GetResource(), ConnectionDetails: m.GetConnectionDetails(), Ready: m.GetReady()}, 3
	case *fnv1.State:
		return &fnv1.State{Composite: m.GetComposite(), Resources: m.GetResources()}, 2
	case *fnv1.RunFunctionRequest:
		return &fnv1.RunFunctionRequest{
			Meta: m.GetMeta(), Observed: m.GetObserved(), Desired: m.GetDesired(), Input: m.GetInput(), Context: m.GetContext(),
			Credentials: m.GetCredentials(), RequiredResources: m.GetRequiredResources(), RequiredSchemas: m.GetRequiredSchemas(),
			ExtraResources: m.GetExtraResources(), //nolint:staticcheck // Crossplane 1.x sends nothing else.
		}, 9
	case *fnv1.RunFunctionResponse:
		return &fnv1.RunFunctionResponse{
			Meta: m.GetMeta(), Desired: m.GetDesired(), Results: m.GetResults(), Context: m.GetContext(),
			Requirements: m.GetRequirements(), Conditions: m.GetConditions(), Output: m.GetOutput(),
		}, 7
	}
	return nil, 0
}

func copyByReflection(from protoreflect.Message) proto.Message {
	to := from.New()
	from.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		to.Set(field, value)
		return true
	})
	return to.Interface()
}
