package wire

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The number of a field in run_function.proto. See also codec.go.
const responseContext = 4

// DecodeResponse is like DecodeRequest, for another function's answer.
func (d Decoder) DecodeResponse(b []byte, rsp *fnv1.RunFunctionResponse) error {
	rsp.Reset()
	isUsual := d.readMessage(b, rsp, func(number protowire.Number, b []byte) fieldResult {
		switch number {
		case responseDesired:
			return readOnce(b, &rsp.Desired, d.readState)
		case responseContext:
			return readOnce(b, &rsp.Context, readStruct)
		}
		return fieldSkipped
	})
	if isUsual {
		return nil
	}
	if err := d.Use(Expansion * len(b)); err != nil {
		return err
	}
	return proto.Unmarshal(b, rsp)
}
