package wire

import (
	"unicode/utf8"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The standard encoder uses reflection on every map, even an empty one, and each resource has two. So this file writes
// the desired state of a response itself, and leaves the rest to that encoder.

// The numbers of fields in run_function.proto. See also codec.go.
const (
	responseDesired = 2
	resourceReady   = 3
)

// EncodeResponse encodes a response, whose Structs may be packed.
func EncodeResponse(rsp *fnv1.RunFunctionResponse) ([]byte, error) {
	return EncodeResponseIn(rsp, func(size int) []byte { return make([]byte, size) })
}

// EncodeResponseIn is like EncodeResponse, but may ask for a buffer to write to.
func EncodeResponseIn(rsp *fnv1.RunFunctionResponse, buffer func(size int) []byte) ([]byte, error) {
	// Crossplane calls again until the requirements stop changing. An old Crossplane compares fields that it does not
	// know as bytes, so their map entries must be in the same order each time.
	options := proto.MarshalOptions{Deterministic: len(rsp.GetRequirements().GetResources())+len(rsp.GetRequirements().GetSchemas()) > 0}
	parts, isPlain := splitResponse(rsp)
	if !isPlain {
		return options.Marshal(rsp)
	}
	// splitResponse has just measured this message.
	options.UseCachedSize = true
	b, err := options.MarshalAppend(buffer(parts.size)[:0], parts.others)
	if err != nil {
		return nil, err
	}
	b = appendHead(b, responseDesired, parts.desiredSize)
	if xr := rsp.GetDesired().GetComposite(); xr != nil {
		b = appendResource(appendHead(b, stateComposite, resourceSize(xr)), xr)
	}
	for key, r := range rsp.GetDesired().GetResources() {
		b = appendResource(appendEntryHead(b, stateResources, key, resourceSize(r)), r)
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

// responseParts are what is known of a response before it is written.
type responseParts struct {
	others            *fnv1.RunFunctionResponse // For the standard encoder. It has no desired state.
	size, desiredSize int
}

// splitResponse returns false unless appendResource can write all of the desired state.
func splitResponse(rsp *fnv1.RunFunctionResponse) (parts responseParts, isPlain bool) {
	desired := rsp.GetDesired()
	// A newer SDK may have added a field that this file does not know.
	if desired == nil || hasUnknownFields(desired) || countFields(desired) != 2 || countFields(desired.GetComposite()) != 3 {
		return parts, false
	}
	if xr := desired.GetComposite(); xr != nil {
		if !isPlainResource(xr) {
			return parts, false
		}
		parts.desiredSize = fieldSize(resourceSize(xr))
	}
	for key, r := range desired.GetResources() {
		if !isPlainResource(r) || !utf8.ValidString(key) {
			return parts, false
		}
		parts.desiredSize += fieldSize(entrySize(key, resourceSize(r)))
	}
	parts.others = ShallowCopy(rsp)
	parts.others.Desired = nil
	parts.size = proto.Size(parts.others) + fieldSize(parts.desiredSize)
	return parts, true
}

func countFields(m proto.Message) int { return m.ProtoReflect().Descriptor().Fields().Len() }

func hasUnknownFields(m proto.Message) bool { return len(m.ProtoReflect().GetUnknown()) > 0 }

func isPlainResource(r *fnv1.Resource) bool {
	for name := range r.GetConnectionDetails() {
		if !utf8.ValidString(name) {
			return false
		}
	}
	return packedBytes(r.GetResource()) != nil && !hasUnknownFields(r)
}

func appendResource(b []byte, r *fnv1.Resource) []byte {
	object := packedBytes(r.GetResource())
	b = append(appendHead(b, resourceObject, len(object)), object...)
	for name, detail := range r.GetConnectionDetails() {
		b = append(appendEntryHead(b, resourceDetails, name, len(detail)), detail...)
	}
	if r.GetReady() != fnv1.Ready_READY_UNSPECIFIED {
		b = protowire.AppendVarint(protowire.AppendTag(b, resourceReady, protowire.VarintType), encodeReady(r.GetReady()))
	}
	return b
}

func resourceSize(r *fnv1.Resource) int {
	size := fieldSize(len(packedBytes(r.GetResource())))
	for name, detail := range r.GetConnectionDetails() {
		size += fieldSize(entrySize(name, len(detail)))
	}
	if r.GetReady() != fnv1.Ready_READY_UNSPECIFIED {
		size += 1 + protowire.SizeVarint(encodeReady(r.GetReady()))
	}
	return size
}

// appendEntryHead writes an entry of a map, up to the content of its value.
func appendEntryHead(b []byte, number protowire.Number, key string, valueSize int) []byte {
	b = protowire.AppendString(append(appendHead(b, number, entrySize(key, valueSize)), tagKey), key)
	return protowire.AppendVarint(append(b, tagValue), uint64(valueSize)) //nolint:gosec // A size is not negative.
}

func entrySize(key string, valueSize int) int { return fieldSize(len(key)) + fieldSize(valueSize) }

func encodeReady(ready fnv1.Ready) uint64 { return uint64(ready) } //nolint:gosec // Protobuf encodes a negative enum so too.

// fieldSize returns the size of a field with a one-byte tag and this much content.
func fieldSize(content int) int { return 1 + protowire.SizeBytes(content) }

func appendHead(b []byte, number protowire.Number, size int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.BytesType), uint64(size)) //nolint:gosec // It is not negative.
}
