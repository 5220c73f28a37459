package wire

import (
	"unicode/utf8"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The standard encoder uses reflection on every map, even an empty one, and each composed resource has three. So this file writes
// the composed resources of a response itself, and leaves the rest to that encoder.

// The numbers of fields in run_function.proto. See also codec.go.
const (
	responseDesired = 2
	resourceReady   = 3
)

// EncodeResponse encodes a response, whose Structs may be packed.
func EncodeResponse(rsp *fnv1.RunFunctionResponse) ([]byte, error) {
	// Crossplane calls again until the requirements stop changing. An old Crossplane compares fields that it does not
	// know as bytes, so their map entries must be in the same order each time.
	options := proto.MarshalOptions{Deterministic: len(rsp.GetRequirements().GetResources())+len(rsp.GetRequirements().GetSchemas()) > 0}
	parts, isPlain := splitResponse(rsp)
	if !isPlain {
		return options.Marshal(rsp)
	}
	// splitResponse has just measured these messages.
	options.UseCachedSize = true
	b, err := options.MarshalAppend(make([]byte, 0, parts.size), parts.others)
	if err != nil {
		return nil, err
	}
	if b, err = options.MarshalAppend(appendHead(b, responseDesired, parts.desiredSize), parts.state); err != nil {
		return nil, err
	}
	for key, r := range rsp.GetDesired().GetResources() {
		b = appendResource(b, key, r)
	}
	return b, nil
}

// ResponseSize returns the length of a response's encoding.
func ResponseSize(rsp *fnv1.RunFunctionResponse) int {
	if parts, isPlain := splitResponse(rsp); isPlain {
		return parts.size
	}
	return proto.Size(rsp)
}

// responseParts are what the standard encoder is to write of a response.
type responseParts struct {
	others            *fnv1.RunFunctionResponse // It has no desired state.
	state             *fnv1.State               // It has no composed resources.
	size, desiredSize int                       // These count the composed resources too.
}

// splitResponse returns false unless there are composed resources, and each is only a packed Struct and its readiness.
func splitResponse(rsp *fnv1.RunFunctionResponse) (parts responseParts, isPlain bool) {
	for key, r := range rsp.GetDesired().GetResources() {
		object := packedBytes(r.GetResource())
		if object == nil || len(r.GetConnectionDetails())+len(r.ProtoReflect().GetUnknown()) > 0 || !utf8.ValidString(key) {
			return parts, false
		}
		parts.desiredSize += fieldSize(fieldSize(len(key)) + fieldSize(resourceSize(object, r.GetReady())))
	}
	// A newer SDK may have added a field that appendResource does not know.
	const resourceFields = 3
	if parts.desiredSize == 0 || (*fnv1.Resource)(nil).ProtoReflect().Descriptor().Fields().Len() != resourceFields {
		return parts, false
	}
	parts.others, parts.state = ShallowCopy(rsp), ShallowCopy(rsp.GetDesired())
	parts.others.Desired, parts.state.Resources = nil, nil
	parts.desiredSize += proto.Size(parts.state)
	parts.size = proto.Size(parts.others) + fieldSize(parts.desiredSize)
	return parts, true
}

func appendResource(b []byte, key string, r *fnv1.Resource) []byte {
	object := packedBytes(r.GetResource())
	size := resourceSize(object, r.GetReady())
	b = appendHead(b, stateResources, fieldSize(len(key))+fieldSize(size))
	b = protowire.AppendString(append(b, tagKey), key)
	b = protowire.AppendVarint(append(b, tagValue), uint64(size)) //nolint:gosec // A size is not negative.
	b = append(appendHead(b, resourceObject, len(object)), object...)
	if r.GetReady() != fnv1.Ready_READY_UNSPECIFIED {
		b = protowire.AppendVarint(protowire.AppendTag(b, resourceReady, protowire.VarintType), encodeReady(r.GetReady()))
	}
	return b
}

func resourceSize(object []byte, ready fnv1.Ready) int {
	if ready == fnv1.Ready_READY_UNSPECIFIED {
		return fieldSize(len(object))
	}
	return fieldSize(len(object)) + 1 + protowire.SizeVarint(encodeReady(ready))
}

func encodeReady(ready fnv1.Ready) uint64 { return uint64(ready) } //nolint:gosec // Protobuf encodes a negative enum so too.

// fieldSize returns the size of a field with a one-byte tag and this much content.
func fieldSize(content int) int { return 1 + protowire.SizeBytes(content) }

func appendHead(b []byte, number protowire.Number, size int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.BytesType), uint64(size)) //nolint:gosec // It is not negative.
}
