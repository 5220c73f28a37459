package wire

import (
	"bytes"
	"unicode/utf8"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// DecodeRequest decodes b into req, and packs its Structs. req keeps referring to b, so b must not change afterwards.
// If b is laid out in any unusual way, the standard decoder decodes it instead, or reports the error.
func DecodeRequest(b []byte, req *fnv1.RunFunctionRequest) error {
	return Decoder{Use: func(int) error { return nil }}.DecodeRequest(b, req)
}

// A Decoder decodes requests within a budget of memory.
type Decoder struct {
	// Use is told roughly how many bytes are about to be needed. If it fails, so does the Decoder.
	Use func(bytes int) error
}

const (
	// resourceBytes is about what one resource takes on its way through a call, beside its own bytes.
	resourceBytes = 1 << 10
	// Expansion is about how many times larger than its encoding an ordinary message is.
	Expansion = 16
)

// DecodeRequest is like the function of that name.
func (d Decoder) DecodeRequest(b []byte, req *fnv1.RunFunctionRequest) error {
	req.Reset()
	if d.readRequest(b, req) {
		return nil
	}
	req.Reset()
	if err := d.Use(Expansion * len(b)); err != nil {
		return err
	}
	return proto.Unmarshal(b, req)
}

// The numbers of the fields that this file reads, in run_function.proto.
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
	resourceDetails = 2
	resourcesItem   = 1
)

// A fieldResult is the outcome of trying to read one field of a message.
type fieldResult uint8

const (
	fieldUnusual fieldResult = iota // The standard decoder must decode the whole request.
	fieldRead                       // The field has been read.
	fieldSkipped                    // It holds no Struct, so the standard decoder can decode this field alone.
)

func resultOf(ok bool) fieldResult {
	if ok {
		return fieldRead
	}
	return fieldUnusual
}

// readMessage calls read for each length-delimited field of b. The standard decoder merges the other fields into m, and
// those that read skips. It returns false if any field is unusual.
func (d Decoder) readMessage(b []byte, m proto.Message, read func(protowire.Number, []byte) fieldResult) bool {
	for len(b) > 0 {
		number, kind, n := protowire.ConsumeField(b)
		if n < 0 {
			return false
		}
		got := fieldSkipped
		if kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(b)
			content, _ := protowire.ConsumeBytes(b[tag:])
			got = read(number, content)
		} else if r, ok := m.(*fnv1.Resource); ok && number == resourceReady && kind == protowire.VarintType && n == 2 {
			// Each ready resource of an earlier step has this field, and the standard decoder is slow to start.
			r.Ready, got = fnv1.Ready(b[1]), fieldRead
		}
		if got == fieldSkipped {
			got = resultOf(d.Use(Expansion*n) == nil && (proto.UnmarshalOptions{Merge: true}).Unmarshal(b[:n], m) == nil)
		}
		if got == fieldUnusual {
			return false
		}
		b = b[n:]
	}
	return true
}

func (d Decoder) readRequest(b []byte, req *fnv1.RunFunctionRequest) bool {
	return d.readMessage(b, req, func(number protowire.Number, b []byte) fieldResult {
		switch number {
		case requestObserved:
			return readOnce(b, &req.Observed, d.readState)
		case requestDesired:
			return readOnce(b, &req.Desired, d.readState)
		case requestInput:
			return readOnce(b, &req.Input, readStruct)
		case requestContext:
			return readOnce(b, &req.Context, readStruct)
		case requestExtra:
			return readEntry(b, &req.ExtraResources, d.readResources) //nolint:staticcheck // Crossplane 1.x sends nothing else.
		case requestRequired:
			return readEntry(b, &req.RequiredResources, d.readResources)
		}
		return fieldSkipped
	})
}

// readOnce reads a field that should occur once. Protobuf would merge a second occurrence, so that counts as unusual.
func readOnce[M any](b []byte, field **M, read func([]byte) (*M, bool)) fieldResult {
	if *field != nil {
		return fieldUnusual
	}
	var ok bool
	*field, ok = read(b)
	return resultOf(ok)
}

func readEntry[V any](b []byte, field *map[string]V, read func([]byte) (V, bool)) fieldResult {
	key, b, ok := cutChecked(b, tagKey)
	if !ok || !utf8.Valid(key) {
		return fieldUnusual
	}
	value, b, ok := cutChecked(b, tagValue)
	if !ok || len(b) > 0 {
		return fieldUnusual
	}
	if *field == nil {
		*field = map[string]V{}
	}
	(*field)[string(key)], ok = read(value)
	return resultOf(ok)
}

func (d Decoder) readState(b []byte) (*fnv1.State, bool) {
	s := &fnv1.State{}
	return s, d.readMessage(b, s, func(number protowire.Number, b []byte) fieldResult {
		switch number {
		case stateComposite:
			return readOnce(b, &s.Composite, d.readResource)
		case stateResources:
			return readEntry(b, &s.Resources, d.readResource)
		}
		return fieldSkipped
	})
}

func (d Decoder) readResources(b []byte) (*fnv1.Resources, bool) {
	list := &fnv1.Resources{}
	return list, d.readMessage(b, list, func(number protowire.Number, b []byte) fieldResult {
		if number != resourcesItem {
			return fieldSkipped
		}
		item, ok := d.readResource(b)
		list.Items = append(list.Items, item)
		return resultOf(ok)
	})
}

func (d Decoder) readResource(b []byte) (*fnv1.Resource, bool) {
	if d.Use(resourceBytes) != nil {
		return nil, false
	}
	r := &fnv1.Resource{}
	return r, d.readMessage(b, r, func(number protowire.Number, b []byte) fieldResult {
		switch number {
		case resourceObject:
			return readOnce(b, &r.Resource, readStruct)
		case resourceDetails:
			return readEntry(b, &r.ConnectionDetails, d.readDetail)
		}
		return fieldSkipped
	})
}

func (d Decoder) readDetail(b []byte) ([]byte, bool) {
	const entryBytes = 128
	if d.Use(entryBytes+len(b)) != nil {
		return nil, false
	}
	return bytes.Clone(b), true
}

func readStruct(b []byte) (*structpb.Struct, bool) {
	return pack(b), isWellFormed(b)
}
