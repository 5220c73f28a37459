package wire

import (
	"unicode/utf8"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// Codec is gRPC's protobuf codec, except that it packs the Structs of a
// RunFunctionRequest.
type Codec struct{}

// Name implements encoding.CodecV2.
func (Codec) Name() string { return grpcproto.Name }

// Marshal implements encoding.CodecV2.
func (Codec) Marshal(v any) (mem.BufferSlice, error) {
	if rsp, ok := v.(*fnv1.RunFunctionResponse); ok && len(rsp.GetRequirements().GetResources())+len(rsp.GetRequirements().GetSchemas()) > 0 {
		// An old Crossplane compares the requirements that it does not know as
		// bytes, so they settle only if their order does.
		b, err := proto.MarshalOptions{Deterministic: true}.Marshal(rsp)
		return mem.BufferSlice{mem.SliceBuffer(b)}, err
	}
	return encoding.GetCodecV2(grpcproto.Name).Marshal(v)
}

// Unmarshal implements encoding.CodecV2.
func (Codec) Unmarshal(data mem.BufferSlice, v any) error {
	req, ok := v.(*fnv1.RunFunctionRequest)
	if !ok {
		return encoding.GetCodecV2(grpcproto.Name).Unmarshal(data, v)
	}
	// Materialize copies, as it must: gRPC reuses data once this returns.
	return DecodeRequest(data.Materialize(), req)
}

// DecodeRequest fills req from b, which it keeps: b must not change. Bytes that
// are not regular go to the stock decoder, which alone decides what they mean
// or why they are wrong.
func DecodeRequest(b []byte, req *fnv1.RunFunctionRequest) error {
	req.Reset()
	if readRequest(b, req) {
		return nil
	}
	return proto.Unmarshal(b, req)
}

// The numbers of the fields that lead to Structs, in run_function.proto.
const (
	requestObserved = 2
	requestDesired  = 3
	requestInput    = 4
	requestContext  = 5
	requestExtra    = 6
	requestRequired = 8
	stateComposite  = 1
	stateResources  = 2
	resourceObject  = 1
	resourcesItem   = 1
)

// A reading is what became of one field.
type reading uint8

const (
	irregular reading = iota
	taken
	left // To the stock decoder.
)

func takenIf(regular bool) reading {
	if regular {
		return taken
	}
	return irregular
}

// readMessage offers take each field of b that has a length, merges the others
// into m, and reports whether all was regular.
func readMessage(b []byte, m proto.Message, take func(protowire.Number, []byte) reading) bool {
	for len(b) > 0 {
		number, kind, n := protowire.ConsumeField(b)
		if n < 0 {
			return false
		}
		got := left
		if kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(b)
			content, _ := protowire.ConsumeBytes(b[tag:])
			got = take(number, content)
		}
		if got == irregular || got == left && (proto.UnmarshalOptions{Merge: true}).Unmarshal(b[:n], m) != nil {
			return false
		}
		b = b[n:]
	}
	return true
}

func readRequest(b []byte, req *fnv1.RunFunctionRequest) bool {
	return readMessage(b, req, func(number protowire.Number, b []byte) reading {
		switch number {
		case requestObserved:
			return readOnce(b, &req.Observed, readState)
		case requestDesired:
			return readOnce(b, &req.Desired, readState)
		case requestInput:
			return readOnce(b, &req.Input, readStruct)
		case requestContext:
			return readOnce(b, &req.Context, readStruct)
		case requestExtra:
			return readEntry(b, &req.ExtraResources, readResources) //nolint:staticcheck // Crossplane 1.x sends nothing else.
		case requestRequired:
			return readEntry(b, &req.RequiredResources, readResources)
		}
		return left
	})
}

// readOnce finds a second occurrence irregular, as it would have to be merged.
func readOnce[M any](b []byte, field **M, read func([]byte) (*M, bool)) reading {
	if *field != nil {
		return irregular
	}
	var ok bool
	*field, ok = read(b)
	return takenIf(ok)
}

func readEntry[M any](b []byte, field *map[string]*M, read func([]byte) (*M, bool)) reading {
	key, b, ok := expect(b, tagKey)
	if !ok || !utf8.Valid(key) {
		return irregular
	}
	value, b, ok := expect(b, tagValue)
	if !ok || len(b) > 0 {
		return irregular
	}
	if *field == nil {
		*field = map[string]*M{}
	}
	(*field)[string(key)], ok = read(value)
	return takenIf(ok)
}

func readState(b []byte) (*fnv1.State, bool) {
	s := &fnv1.State{}
	return s, readMessage(b, s, func(number protowire.Number, b []byte) reading {
		switch number {
		case stateComposite:
			return readOnce(b, &s.Composite, readResource)
		case stateResources:
			return readEntry(b, &s.Resources, readResource)
		}
		return left
	})
}

func readResources(b []byte) (*fnv1.Resources, bool) {
	list := &fnv1.Resources{}
	return list, readMessage(b, list, func(number protowire.Number, b []byte) reading {
		if number != resourcesItem {
			return left
		}
		item, ok := readResource(b)
		list.Items = append(list.Items, item)
		return takenIf(ok)
	})
}

func readResource(b []byte) (*fnv1.Resource, bool) {
	r := &fnv1.Resource{}
	return r, readMessage(b, r, func(number protowire.Number, b []byte) reading {
		if number != resourceObject {
			return left
		}
		return readOnce(b, &r.Resource, readStruct)
	})
}

func readStruct(b []byte) (*structpb.Struct, bool) {
	return pack(b), regularObject(b, 0)
}
