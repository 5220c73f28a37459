// Package shallow copies the top level of protobuf messages, so that a field
// can be replaced without changing, or paying to clone, someone else's message.
package shallow

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Copy returns a new message that shares every field of m, those that this
// build does not know included. For nil it returns an empty message.
func Copy[M proto.Message](m M) M {
	from := m.ProtoReflect()
	to := from.New()
	from.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		to.Set(field, value)
		return true
	})
	to.SetUnknown(from.GetUnknown())
	return to.Interface().(M) //nolint:forcetypeassert // New keeps the type.
}
