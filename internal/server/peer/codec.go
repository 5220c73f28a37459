package peer

import (
	"context"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"

	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A codec counts the messages of one call against the server's memory, and leaves the answer packed.
type codec struct {
	encoding.CodecV2

	meter memory.Meter
}

func newCodec(ctx context.Context) codec {
	return codec{encoding.GetCodecV2(proto.Name), memory.MeterOf(ctx)}
}

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	data, err := c.CodecV2.Marshal(v)
	if err != nil {
		return nil, err
	}
	if err := c.meter.Use(data.Len()); err != nil {
		data.Free()
		return nil, err
	}
	return data, nil
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	rsp, ok := v.(*fnv1.RunFunctionResponse)
	if !ok {
		return fmt.Errorf("cannot decode a %T", v)
	}
	if err := c.meter.Reserve(data.Len()); err != nil {
		return err
	}
	return wire.Decoder{Use: c.meter.Use}.DecodeResponse(data.Materialize(), rsp)
}
